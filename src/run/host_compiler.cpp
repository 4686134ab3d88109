#include "nvcc_wrap/run/host_compiler.h"

#include <fmt/format.h>

#include <cstdlib>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/depfiles.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/parser.h"
#include "nvcc_wrap/repair/old_api/headers.h"
#include "nvcc_wrap/repair/old_api/remedy.h"
#include "nvcc_wrap/run/gcc_step.h"
#include "nvcc_wrap/run/host_call.h"
#include "nvcc_wrap/run/host_link.h"

namespace nvcc_wrap {
namespace {

Words others_on_gcc_path() {
  Words folders;
  const std::string path = environment_value(kGccPathVariable);
  for (const std::string_view folder : split(path, ":")) {
    if (!contains(folder, kShadowFolder)) folders.emplace_back(folder);
  }
  return folders;
}

/// What the driver that started us would have run in our place.
std::string real_gcc_step(const std::string& program) {
  Words folders = others_on_gcc_path();
  folders.emplace_back("/dev/null");  // An empty list would mean the working folder.
  const auto locate = [](const std::string& name) {
    const Words found = contains(name, "/") ? Words{name} : programs_on_path(name);
    if (found.empty()) throw Error(fmt::format("cannot find '{}', on which GCC depends", name));
    return found.front();
  };
  const ProcessResult answer = run_process(
      {.command = {locate(environment_value("COLLECT_GCC")), "-print-prog-name=" + program},
       .variables = {{kGccPathVariable, join(folders, ":")}}});
  return locate(std::string(trim(answer.out.text())));
}

/// The toolkit whose headers a step can include.
struct HeadersInReach {
  CudaVersion release;
  /// Where CUB and Thrust now are, if the step does not look there.
  std::optional<std::string> moved_folder;
};

std::optional<HeadersInReach> headers_in_reach(const GccStep& step) {
  Words folders = step.user_folders;
  append(folders, step.system_folders);
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string path = environment_value(variable);
    for (const std::string_view folder : split(path, ":")) folders.emplace_back(folder);
  }
  folders.emplace_back("/usr/include");
  const auto has_thrust = [](const std::string& folder) {
    return is_regular_file(folder + "/thrust/version.h");
  };
  for (const std::string& folder : folders) {
    constexpr Bytes kPastTheLicence = 32768;
    const std::string header =
        read_file(folder + "/cuda_runtime_api.h", kPastTheLicence).value_or("");
    const auto number = leading_number(trim(after(header, "#define CUDART_VERSION")));
    if (!number) continue;
    HeadersInReach headers{
        {static_cast<int>(*number / 1000), static_cast<int>(*number % 1000 / 10)}};
    if (has_thrust(folder + "/cccl") && !any_of(folders, has_thrust))
      headers.moved_folder = folder + "/cccl";
    return headers;
  }
  return std::nullopt;
}

OldApiText read_host_source(const GccStep& step) {
  const SourceReader read_users_file = [](const std::string& path) {
    auto text = read_file(path);
    if (text && is_regular_file(parent_of(path) + "/cuda_runtime.h")) text->clear();
    return text;
  };
  Words roots = step.pre_includes;
  roots.push_back(step.source.value());
  OldApiText text;
  Words folders = step.user_folders;
  append(folders, step.system_folders);
  read_old_api(UserSources(roots, folders, read_users_file), text);
  return text;
}

Words with_supply(Words command, const Supply& supply, const HeadersInReach& headers) {
  const std::string folder = store_folder_in_cache(supplied_files(supply));
  Words first{"-include", store_in_cache(leading_header(supply), ".h")};
  if (supply.has(RemovedApi::Kind::member))
    first.insert(first.begin(), {"-include", fmt::format("{}/{}", folder, kEarlyHeader)});
  command.insert(command.begin() + 1, first.begin(), first.end());
  append(command, {"-isystem", folder});
  if (headers.moved_folder) append(command, {"-isystem", *headers.moved_folder});
  return command;
}

bool may_miss_something(const OldApiEvidence& evidence) {
  return any_of(evidence.text.mentions, [&](const Mention& mention) {
    const RemovedApi& api = *mention.use.api;
    return api.removed_in <= evidence.toolkit && api.kind != RemovedApi::Kind::warp_function &&
           (api.kind != RemovedApi::Kind::moved_folder || evidence.lacks_moved_folders);
  });
}

/// Chooses the supply from what the real compiler says. A header that is gone ends the compile at
/// once, so then it is asked again.
Supply try_out(const Words& trial, const HeadersInReach& headers, OldApiEvidence evidence) {
  Supply supply;
  std::size_t known = 0;
  do {
    known = supply.names.size();
    const ProcessResult result =
        run_process({.command = known == 0 ? trial : with_supply(trial, supply, headers),
                     .variables = {{"LC_ALL", "C"}}});
    append(evidence.errors, parse_output(result.err.text()).errors());
    supply = choose_supply(evidence);
  } while (supply.names.size() > known && any_of(supply.names, is_whole_file));
  return supply;
}

/// Nothing for nearly every step, and that is known from the text without running the compiler.
std::optional<HostCall> examine_gcc_step(const GccStep& step, const HeadersInReach& headers,
                                         const std::string& real) {
  const std::string& source = step.source.value();
  const Command command = parse_command({{"-c", source}}, read_file);
  if (classify_trial(command, working_directory()) != Trial::none) return std::nullopt;
  const OldApiEvidence evidence{.toolkit = headers.release,
                                .text = read_host_source(step),
                                .sources = {source},
                                .lacks_moved_folders = headers.moved_folder.has_value()};
  if (!may_miss_something(evidence)) return std::nullopt;
  Words trial = step.trial;
  trial.insert(trial.begin(), real);
  const Supply supply = try_out(trial, headers, evidence);
  if (supply.names.empty() && supply.withheld.empty()) return std::nullopt;
  return HostCall{command, headers.release, supply};
}

ExitStatus run_host_compile(Words command, const GccStep& step) {
  const auto headers = step.source ? headers_in_reach(step) : std::nullopt;
  const auto call = headers ? examine_gcc_step(step, *headers, command.front()) : std::nullopt;
  if (!headers || !call || call->settings.mode == Mode::off) exec_process({.command = command});

  if (call->is_treated()) command = with_supply(command, call->supply, *headers);
  const ExitStatus status = run_in_foreground(command, {});
  if (status.signal != 0) return status;
  if (call->is_treated()) {
    hide_from_depfiles(step.depfiles, store_in_cache(leading_header(call->supply), ".h"));
    hide_from_depfiles(step.depfiles, store_folder_in_cache(supplied_files(call->supply)));
  }
  report_host_call(*call, command, status);
  return status;
}

}  // namespace

bool is_gcc_step(std::string_view program) {
  return has(kGccSteps, program);
}

std::string gcc_path(const std::string& our_folder, const Settings& settings) {
  Words folders{our_folder};
  // ccache hashes this variable, so entries that lead nowhere keep objects that were made with the
  // remedy, or for certain GPUs, apart from the others.
  if (has(allowed_remedies(settings), &kOldApi) && settings.mode == Mode::repair)
    folders.push_back(fmt::format("{}/{}", our_folder, kOldApi.name));
  if (settings.gpus.kind == GpuChoice::Kind::local) folders.push_back(our_folder + "/local");
  for (const Capability gpu : settings.gpus.listed)
    folders.push_back(fmt::format("{}/{}", our_folder, to_string(gpu)));
  if (settings.only) folders.push_back(our_folder + "/only");
  if (const std::string others = environment_value(kGccPathVariable); !others.empty())
    folders.push_back(others);
  return join(folders, ":");
}

void restore_gcc_path() {
  if (!contains(environment_value(kGccPathVariable), kShadowFolder)) return;
  if (const Words others = others_on_gcc_path(); others.empty()) {
    unsetenv(kGccPathVariable);
  } else {
    setenv(kGccPathVariable, join(others, ":").c_str(), 1);
  }
}

ExitStatus run_gcc_step(const std::string& program, const Words& arguments) {
  Words command{real_gcc_step(program)};
  append(command, arguments);
  return program == "collect2" ? run_host_link(command)
                               : run_host_compile(command, read_gcc_step(program, arguments));
}

}  // namespace nvcc_wrap
