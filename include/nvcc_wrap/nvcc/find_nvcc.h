#pragma once

#include <map>

#include "nvcc_wrap/settings/settings.h"

namespace nvcc_wrap {

/// How to start the real nvcc.
struct NvccProgram {
  std::string path;
  std::string launcher;                          ///< A path, or empty.
  std::map<std::string, std::string> variables;  ///< For its environment.
};

/// Never finds this program, and sees through a stand-in. Throws Error, saying where it
/// looked.
NvccProgram find_nvcc(const Settings& settings);

/// Whether `path` is NVIDIA's own nvcc in its toolkit, and not a script or link elsewhere.
bool is_toolkit_nvcc(const std::string& path);

/// A build folder remembers us through a stand-in: a script called nvcc, beside which the link
/// .nvcc-wrap/real leads to the real one. Returns that if `path` is a stand-in; otherwise `path`.
std::string behind_stand_in(const std::string& path);

/// Tells any nvcc-wrap that `nvcc` goes on to start not to pick `nvcc` again.
void mark_as_tried(const std::string& nvcc, std::map<std::string, std::string>& variables);

/// True when another nvcc-wrap started us through some wrapper script, and is doing the work.
bool is_nested_call();

/// Whether `path` is ccache or sccache, under any name.
bool is_compiler_cache(const std::string& path);

/// Whether `path` is this program or another copy of it.
bool is_nvcc_wrap(const std::string& path);

}  // namespace nvcc_wrap
