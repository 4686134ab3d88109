#include "nvcc_wrap/run/host_link.h"

#include <fmt/format.h>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/toolkits.h"
#include "nvcc_wrap/repair/old_api/headers.h"
#include "nvcc_wrap/run/gcc_step.h"
#include "nvcc_wrap/run/host_call.h"

namespace nvcc_wrap {
namespace {

/// Whether `word` is the runtime, or a library that is gone.
bool brings_in_cuda(std::string_view word) {
  return contains(word, "-lcudart") || contains(word, "libcudart") ||
         (consume(word, "-l") && find_removed(word));
}

std::string linked_file(const Words& link) {
  const auto option = std::ranges::find(link, "-o");
  return link.end() - option > 1 ? option[1] : "a.out";
}

bool links_configure_check(const std::string& output) {
  // A link no longer shows its source, so we add the names that a check would have given it.
  const Words sources{output + ".c", parent_of(output) + "/testfile.c"};
  return classify_trial(parse_command({sources}, read_file), working_directory()) != Trial::none;
}

/// The user reads the linker in their own language, and we in English.
std::vector<RemovedUse> missed_by(const Words& link, const ProcessResult& result) {
  if (result.status.code != 1) return {};
  const bool may_be_translated =
      any_of(Words{"LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"}, [](const std::string& name) {
        const std::string locale = environment_value(name);
        return !locale.empty() && !locale.starts_with('C') && !locale.starts_with("en");
      });
  if (!may_be_translated) return removed_uses_in_link(result.err);
  return removed_uses_in_link(
      run_process({.command = link, .variables = {{"LC_ALL", "C"}, {"LANGUAGE", ""}}}).err);
}

Words with_link_supply(Words link, const Supply& supply, ScratchFolder& scratch) {
  const std::string folder = store_folder_in_cache(link_files(supply));
  if (supply.has(RemovedApi::Kind::name)) {
    const std::string object = scratch.new_folder() + "/linked_functions.o";
    // If this fails, the compiler says why and the link then misses the object.
    run_in_foreground({environment_value("COLLECT_GCC"), "-fPIC", "-c",
                       fmt::format("{}/{}", folder, kLinkSource), "-o", object},
                      {});
    const auto needs_it = [](const std::string& word) {
      return any_of(with_response_files({word}), brings_in_cuda);
    };
    link.insert(std::ranges::find_if(link, needs_it), object);
  }
  if (supply.has(RemovedApi::Kind::library)) link.push_back("-L" + folder);
  return link;
}

}  // namespace

ExitStatus run_host_link(const Words& link) {
  const Words words = with_response_files(link);
  const std::string output = linked_file(words);
  if (!any_of(words, brings_in_cuda) || links_configure_check(output))
    exec_process({.command = link});

  ProcessResult result = run_held({.command = link});
  std::vector<RemovedUse> missed = missed_by(link, result);
  if (result.status.succeeded()) report_host_link(output);
  if (missed.empty()) return show(result);
  HostCall call{.command = parse_command({{"-o", output}}, read_file)};
  call.toolkit = query_toolkit(find_nvcc(call.settings).path).version;
  call.supply = choose_link_supply(missed, call.toolkit);

  // A library that is gone ends the link before any function is missed, so it can take two rounds.
  ScratchFolder scratch;
  Words ran = link;
  for (std::size_t given = 0; call.is_treated() && call.supply.names.size() > given;) {
    given = call.supply.names.size();
    ran = with_link_supply(link, call.supply, scratch);
    result = run_held({.command = ran});
    append(missed, missed_by(ran, result));
    call.supply = choose_link_supply(missed, call.toolkit);
  }
  show(result);
  report_host_call(call, ran, result.status);
  return result.status;
}

}  // namespace nvcc_wrap
