#include "nvcc_wrap/nvcc/find_nvcc.h"

#include <fmt/format.h>

#include <filesystem>
#include <functional>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"

namespace nvcc_wrap {
namespace {

/// Wrappers that have been tried and led back to us, one path per line.
constexpr const char* kTriedVariable = "NVCC_WRAP_INTERNAL_TRIED";

bool was_tried(const std::string& path) {
  const std::string tried = environment_value(kTriedVariable);
  return any_of(split(tried, "\n"),
                [&](std::string_view other) { return is_same_file(path, std::string(other)); });
}

std::string find_program(const std::string& name, std::string_view setting) {
  const Words candidates = contains(name, "/") ? Words{name} : programs_on_path(name);
  const std::string* found = find_first(candidates, std::not_fn(is_nvcc_wrap));
  if (found && is_executable(*found)) return *found;
  const char* fault = candidates.empty()        ? "is not on PATH"
                      : !found                  ? "is nvcc-wrap itself"
                      : real_path(name).empty() ? "does not exist"
                                                : "is not an executable file";
  throw Error(fmt::format("the {} setting names '{}', which {}", setting, name, fault));
}

void search(NvccProgram& program) {
  Words candidates = programs_on_path("nvcc");
  for (const std::string& root : {environment_value("CUDA_HOME"), environment_value("CUDA_PATH"),
                                  std::string("/usr/local/cuda"), std::string("/opt/cuda")}) {
    if (!root.empty()) candidates.push_back(root + "/bin/nvcc");
  }
  for (const std::string& found : candidates) {
    const std::string candidate = behind_stand_in(found);
    if (!is_executable(candidate) || was_tried(candidate)) continue;
    if (is_nvcc_wrap(candidate)) {
      program.launcher.clear();  // A cache that stands before us has had its turn.
    } else if (is_compiler_cache(candidate)) {
      // Left to search PATH itself, it could find us again.
      program.launcher = real_path(candidate);
    } else {
      program.path = candidate;
      return;
    }
  }
  throw Error(
      "cannot find the real nvcc on PATH, in CUDA_HOME, in CUDA_PATH or in /usr/local/cuda; name "
      "it with NVCC_WRAP_NVCC");
}

}  // namespace

NvccProgram find_nvcc(const Settings& settings) {
  NvccProgram program;
  if (!settings.nvcc.empty() && !is_nested_call()) {
    program.path = behind_stand_in(find_program(settings.nvcc, "nvcc"));
  } else {
    search(program);
  }
  if (!settings.launcher.empty()) program.launcher = find_program(settings.launcher, "launcher");
  if (is_nested_call()) program.launcher.clear();

  // nvcc finds its toolkit beside the path that it was started by, and that path shows in -M
  // output. So a link is followed only where nvcc would find nothing. Any other program may be a
  // wrapper that goes by its name, and may look for the next nvcc just as we do.
  if (const std::string resolved = real_path(program.path); !is_toolkit_nvcc(resolved)) {
    mark_as_tried(program.path, program.variables);
  } else if (!is_toolkit_nvcc(program.path)) {
    program.path = resolved;
  }
  return program;
}

bool is_toolkit_nvcc(const std::string& path) {
  return is_regular_file(parent_of(path) + "/nvcc.profile");
}

std::string behind_stand_in(const std::string& path) {
  const std::filesystem::path resolved = real_path(path);
  if (resolved.filename() != "nvcc") return path;
  std::error_code no_stand_in;
  const std::filesystem::path real =
      std::filesystem::read_symlink(resolved.parent_path() / ".nvcc-wrap/real", no_stand_in);
  return no_stand_in ? path : real.native();
}

void mark_as_tried(const std::string& nvcc, std::map<std::string, std::string>& variables) {
  variables[kTriedVariable] = environment_value(kTriedVariable) + nvcc + "\n";
}

bool is_nested_call() {
  return !environment_value(kTriedVariable).empty();
}

bool is_compiler_cache(const std::string& path) {
  return has(Words{"ccache", "sccache"}, base_name(real_path(path)));
}

bool is_nvcc_wrap(const std::string& path) {
  return is_same_file(path, own_path()) || base_name(real_path(path)) == "nvcc-wrap";
}

}  // namespace nvcc_wrap
