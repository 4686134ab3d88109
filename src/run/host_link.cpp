#include "nvcc_wrap/run/host_link.h"

#include <fmt/format.h>
#include <unistd.h>

#include "nvcc_wrap/base/descriptor.h"
#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/base/signals.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/toolkits.h"
#include "nvcc_wrap/repair/old_api/headers.h"
#include "nvcc_wrap/run/host_call.h"

namespace nvcc_wrap {
namespace {

/// Whether `word`, or the response file that it names, has the runtime or a library that is gone.
bool brings_in_cuda(const std::string& word) {
  const std::string text = word.starts_with('@') ? read_file(word.substr(1)).value_or("") : word;
  return any_of(split(text, "\n"), [](std::string_view each) {
    return contains(each, "-lcudart") || contains(each, "libcudart") ||
           (consume(each, "-l") && find_removed(each));
  });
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

void show_link_output(const ProcessResult& result) {
  result.out.for_each_chunk([](std::string_view chunk) { write_all(STDOUT_FILENO, chunk); });
  result.err.for_each_chunk([](std::string_view chunk) { write_all(STDERR_FILENO, chunk); });
}

Words with_link_supply(Words link, const Supply& supply, ScratchFolder& scratch) {
  const std::string folder = store_folder_in_cache(link_files(supply));
  if (supply.has(RemovedApi::Kind::name)) {
    const std::string object = scratch.new_folder() + "/linked_functions.o";
    // If this fails, the compiler says why and the link then misses the object.
    run_in_foreground({environment_value("COLLECT_GCC"), "-fPIC", "-c",
                       fmt::format("{}/{}", folder, kLinkSource), "-o", object},
                      {});
    link.insert(std::ranges::find_if(link, brings_in_cuda), object);
  }
  if (supply.has(RemovedApi::Kind::library)) link.push_back("-L" + folder);
  return link;
}

}  // namespace

ExitStatus run_host_link(const Words& link) {
  const std::string output = linked_file(link);
  if (!any_of(link, brings_in_cuda) || links_configure_check(output))
    exec_process({.command = link});

  catch_signals();
  ProcessResult result = run_process({.command = link, .mirror_streams = true});
  std::vector<RemovedUse> missed;
  if (!result.status.succeeded()) missed = removed_uses_in_link(result.err);
  if (missed.empty()) {
    if (result.status.succeeded()) report_host_link(output);
    show_link_output(result);
    return result.status;
  }
  HostCall call{.command = parse_command({{"-o", output}}, read_file)};
  call.toolkit = query_toolkit(find_nvcc(call.settings).path).version;
  call.supply = choose_link_supply(missed, call.toolkit);

  // A library that is gone ends the link before any function is missed, so it can take two rounds.
  ScratchFolder scratch;
  Words ran = link;
  for (std::size_t given = 0; call.is_treated() && call.supply.names.size() > given;) {
    given = call.supply.names.size();
    ran = with_link_supply(link, call.supply, scratch);
    result = run_process({.command = ran, .mirror_streams = true});
    append(missed, removed_uses_in_link(result.err));
    call.supply = choose_link_supply(missed, call.toolkit);
  }
  show_link_output(result);
  report_host_call(call, ran, result.status);
  return result.status;
}

}  // namespace nvcc_wrap
