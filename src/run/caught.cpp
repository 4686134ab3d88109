#include "nvcc_wrap/run/caught.h"

#include <fmt/format.h>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/run/build_environment.h"
#include "nvcc_wrap/run/build_tools.h"
#include "nvcc_wrap/run/cache_in_front.h"
#include "nvcc_wrap/run/hook_library.h"
#include "nvcc_wrap/run/hook_protocol.h"
#include "nvcc_wrap/run/host_compiler.h"
#include "nvcc_wrap/run/host_link.h"
#include "nvcc_wrap/run/last_words.h"

namespace nvcc_wrap {
namespace {

bool names_nvcc(const std::string& path) {
  const std::string_view name = base_name(path);
  return is_one_of(name, {"nvcc", "nvcc-wrap"}) ||
         (name.starts_with("nvcc") && is_toolkit_nvcc(path));
}

/// Such a script is left to run, and what it starts is caught.
bool leads_to_us_or_a_cache(const std::string& nvcc) {
  const std::string start = read_file(nvcc, 4096).value_or("");
  return start.starts_with("#!") && contains_any(start, {"nvcc-wrap", "ccache"}) &&
         behind_stand_in(nvcc) == nvcc;
}

/// `call` starts with the nvcc that the build named, which the nvcc setting overrules.
Words with_chosen_nvcc(Words call) {
  const std::string chosen = environment_value(variable_name("nvcc"));
  std::string& named = call.front();
  named = without_mark(named);
  if (chosen.empty() || !contains(named, "/")) return call;
  const std::string real = behind_stand_in(named);
  if (const std::string overruled = environment_value(kOverruledVariable); !overruled.empty()) {
    if (!is_same_file(real, overruled)) return call;
  } else if (!is_same_file(real, chosen) && !is_nvcc_wrap(real)) {
    add_last_words(Said::unless_quiet, fmt::format("the nvcc setting took the place of {}.", real));
  }
  named = "nvcc";
  return call;
}

ExitStatus serve_nvcc(ProcessSpec nvcc, NvccCaller call) {
  std::string& path = nvcc.command.front();
  if (!contains(path, "/")) path = "./" + path;
  if (!names_nvcc(path) || leads_to_us_or_a_cache(path)) resume(nvcc);
  // Its server runs nvcc's steps itself, so nothing that we did here would hold.
  if (const auto cache = cache_above(); cache && base_name(cache->program) == "sccache") {
    tell_of_uncaught(
        path, fmt::format("{} is linked statically, or runs it through a script", cache->program),
        "take that out of the build's commands, and give --wrap-launcher=sccache");
    exec_process(nvcc);
  }
  return call(with_chosen_nvcc(nvcc.command));
}

ExitStatus serve_host_cache(const ProcessSpec& cache) {
  if (environment_value(hook::kHostVariable).empty() || !treats_host_code(load_settings({})))
    resume(cache);
  return run_cached_host_compile(cache);
}

bool is_script_for_nvcc(const std::string& name) {
  constexpr Bytes kMostRead = 1 << 16;
  const Words paths = contains(name, "/") ? Words{name} : programs_on_path(name);
  const std::string text = paths.empty() ? "" : read_file(paths.front(), kMostRead).value_or("");
  return text.starts_with("#!") && contains(lowercase(text), "nvcc");
}

ExitStatus serve_cache(ProcessSpec cache, NvccCaller call) {
  Words compile = cache.command;
  compile.front() = base_name(cache.called_as.value());  // It may pose as the compiler.
  while (!compile.empty() && is_one_of(base_name(compile.front()), {"ccache", "sccache"}))
    compile.erase(compile.begin());
  if (compile.empty() || compile.front().starts_with('-')) exec_process(cache);
  if (contains(base_name(compile.front()), "=") || leads_to_us_or_a_cache(compile.front())) {
    // We cannot pass on ccache's own KEY=VALUE words, or see into the script.
    cache.variables["CCACHE_DISABLE"] = "1";
    resume(cache);
  }
  if (!names_nvcc(compile.front())) {
    if (is_script_for_nvcc(compile.front())) {
      setenv(variable_name("launcher").c_str(), cache.command.front().c_str(), 1);
      rehook();
      exec_process({.command = compile});
    }
    // It may still lead to nvcc. So it must not hit what was stored without us, and has to
    // preprocess, which is when move_cache_behind() takes over.
    setenv("CCACHE_NAMESPACE", (environment_value("CCACHE_NAMESPACE") + "nvcc-wrap").c_str(), 1);
    unsetenv("CCACHE_DEPEND");
    setenv("CCACHE_NODEPEND", "1", 1);
    return serve_host_cache(cache);
  }
  compile = with_chosen_nvcc(compile);
  compile.insert(compile.begin(), cache.command.front());
  return call(compile);
}

}  // namespace

ExitStatus serve_caught_program(const Words& arguments, NvccCaller call) {
  const std::string kind = arguments.size() >= 4 ? arguments[1] : "";
  if (!kind.empty()) {
    ProcessSpec program{.command = {arguments.begin() + 3, arguments.end()},
                        .called_as = arguments[3]};
    program.command.front() = arguments[2];
    if (kind == hook::kNvcc) return serve_nvcc(program, call);
    if (kind == hook::kCache) return serve_cache(program, call);
    if (kind == hook::kHostCache) return serve_host_cache(program);
    if (kind == hook::kMake) resume(prepared_make(program));
    if (kind == hook::kCmake) resume(prepared_cmake(program));
    if (kind == hook::kCompile) return run_host_compile(program);
    if (kind == hook::kFailedCompile) return look_at_failed_compile(program);
    if (kind == hook::kLink) return run_host_link(program.command);
  }
  throw Error(fmt::format("'{}' is only for the use of `nvcc-wrap run`", hook::kCommand));
}

}  // namespace nvcc_wrap
