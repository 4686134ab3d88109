#include "nvcc_wrap/nvcc/toolkits.h"

#include <sys/stat.h>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/base/process.h"
#include "nvcc_wrap/nvcc/command.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/steps.h"

namespace nvcc_wrap {
namespace {

ProcessSpec question(const std::string& program, const Words& arguments) {
  // A stale architecture in these would make nvcc refuse even to answer.
  ProcessSpec spec{.command = {program},
                   .variables = {{kPrependVariable, ""}, {kAppendVariable, ""}},
                   .input = "/dev/null"};
  append(spec.command, arguments);
  mark_as_tried(program, spec.variables);
  return spec;
}

std::string plain_dry_run(const std::string& nvcc, Words arguments = {}) {
  append(arguments, {"--dryrun", "-c", "-x", "cu", "/dev/null"});
  return run_process(question(nvcc, arguments)).err.text();
}

/// Every file that may be a toolkit's nvcc.
Words possible_nvccs(const std::string& nvcc_in_use) {
  Words found = programs_on_path("nvcc");
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (!environment_value(variable).empty())
      found.push_back(environment_value(variable) + "/bin/nvcc");
  }
  found.push_back(nvcc_in_use);
  std::set<std::string> beside;
  const auto look_in = [&](const std::string& folder, std::string_view name_start) {
    for (const auto& entry : entries_in(folder)) {
      if (base_name(entry.path().native()).starts_with(name_start))
        beside.insert(entry.path() / "bin/nvcc");
    }
  };
  // Toolkits tend to stand side by side, as in /opt/cuda/12.9 and /opt/cuda/13.0. Only folders that
  // the user already runs an nvcc from are trusted with that, and never a shared one such as /tmp.
  for (const std::string& nvcc : found) {
    const std::string shelf = parent_of(parent_of(parent_of(behind_stand_in(nvcc))));
    struct stat info {};
    if (stat(shelf.c_str(), &info) == 0 && !(info.st_mode & S_IWOTH) && shelf != "/home" &&
        shelf != "/")
      look_in(shelf, "");
  }
  for (const char* folder : {"/usr/local", "/opt"}) look_in(folder, "cuda");
  found.insert(found.end(), beside.begin(), beside.end());
  return found;
}

}  // namespace

Toolkit query_toolkit(const std::string& nvcc) {
  // Only --help lists the suffixed architectures, and old toolkits have nothing else.
  const auto answers = run_processes({question(nvcc, {"--version"}), question(nvcc, {"--help"})});
  // Half an answer would pass for a toolkit with fewer architectures.
  if (any_of(answers, [](const ProcessResult& answer) { return answer.status.tells_of_signal(); }))
    throw Error(nvcc + " was killed when asked what it supports");
  Toolkit toolkit{nvcc, parse_release(answers[0].out.text()).value_or(CudaVersion{}),
                  parse_supported_archs(answers[1].out.text())};
  if (toolkit.archs.empty())
    toolkit.archs =
        parse_supported_archs(run_process(question(nvcc, {"--list-gpu-code"})).out.text());
  return toolkit;
}

std::vector<Toolkit> installed_toolkits(const std::string& nvcc_in_use) {
  std::vector<Toolkit> toolkits;
  std::set<std::string> seen;
  for (const std::string& candidate : possible_nvccs(nvcc_in_use)) {
    const std::string path = real_path(behind_stand_in(candidate));
    if (base_name(path) != "nvcc" || is_nvcc_wrap(path) || !seen.insert(path).second) continue;
    try {
      if (Toolkit toolkit = query_toolkit(path); !toolkit.archs.empty())
        toolkits.push_back(toolkit);
    } catch (const Error&) {
      continue;  // One that cannot be run is no use to anyone.
    }
  }
  std::ranges::stable_sort(toolkits, std::greater(), &Toolkit::version);
  return toolkits;
}

std::string toolkit_root(const std::string& nvcc) {
  // Spelt as nvcc spells it, this follows a link such as /usr/local/cuda wherever that later leads.
  if (is_toolkit_nvcc(nvcc)) {
    const std::string above = parent_of(nvcc) + "/..";
    const std::string plain = parent_of(parent_of(nvcc));
    return is_same_file(plain, above) ? plain : real_path(above);
  }
  std::string root = parent_of(parent_of(real_path(nvcc)));
  if (is_regular_file(root + "/include/cuda_runtime.h")) return root;
  // A site's script can stand anywhere, but the nvcc behind it says where it is.
  const std::string steps = plain_dry_run(nvcc);
  const std::string here = real_path(std::string(between(steps, "#$ _HERE_=", "\n")));
  return here.empty() ? root : parent_of(here);
}

std::optional<Arch> query_default_arch(const std::string& nvcc, const std::string& host_compiler) {
  const Words flags = host_compiler.empty() ? Words() : Words{"-ccbin", host_compiler};
  for (const Step& step : parse_dry_run(plain_dry_run(nvcc, flags))) {
    if (step.code) return step.code->arch;
  }
  return std::nullopt;
}

Words installed_host_compilers() {
  const std::string path = environment_value("PATH");
  Words folders;
  for (const std::string_view folder : split(path, ":")) folders.emplace_back(folder);
  for (const auto& toolset : entries_in("/opt/rh"))
    folders.push_back(toolset.path() / "root/usr/bin");
  Words programs;
  for (const std::string& folder : folders) {
    for (const auto& entry : entries_in(folder)) {
      const auto is_listed = [&](const std::string& other) {
        return base_name(other) == entry.path().filename() && is_same_file(other, entry.path());
      };
      if (contains(entry.path().filename().native(), "++") && is_executable(entry.path()) &&
          !any_of(programs, is_listed))
        programs.push_back(entry.path());
    }
  }
  return programs;
}

bool accepts_host_compiler(const std::string& nvcc, const std::optional<std::string>& compiler) {
  Words arguments{"-E", "-x", "cu", "/dev/null"};
  if (compiler) append(arguments, {"-ccbin", *compiler});
  return run_process(question(nvcc, arguments)).status.succeeded();
}

std::optional<Assembler> query_assembler(const std::string& nvcc) {
  // nvcc looks for its tools on a PATH that its profile sets, and --dryrun shows.
  const std::string steps = plain_dry_run(nvcc);
  const std::string path = contains(steps, "#$ PATH=")
                               ? std::string(between(steps, "#$ PATH=", "\n"))
                               : environment_value("PATH");
  for (const std::string_view folder : split(path, ":")) {
    const std::string ptxas = std::string(folder) + "/ptxas";
    if (!is_executable(ptxas)) continue;
    return Assembler{real_path(ptxas),
                     parse_release(run_process(question(ptxas, {"--version"})).out.text())
                         .value_or(CudaVersion{})};
  }
  return std::nullopt;
}

}  // namespace nvcc_wrap
