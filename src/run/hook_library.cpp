#include "nvcc_wrap/run/hook_library.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/names.h"
#include "nvcc_wrap/run/hook_protocol.h"

#define EMBED_LIBRARY(name, path)                                           \
  asm(".pushsection .rodata\n" #name "_start: .incbin \"" path "\"\n" #name \
      "_end:\n"                                                             \
      ".popsection");                                                       \
  extern "C" __attribute__((visibility("hidden"))) const char name##_start[], name##_end[]

EMBED_LIBRARY(hook, NVCC_WRAP_HOOK);
#ifdef NVCC_WRAP_HOOK_32
EMBED_LIBRARY(hook_32, NVCC_WRAP_HOOK_32);
#endif

namespace nvcc_wrap {
namespace {

const std::string_view kHook(hook_start, hook_end);

// The loader complains of a library of the wrong word size. So on x86 the path ends in $PLATFORM,
// which it replaces with one of these names.
#ifdef NVCC_WRAP_HOOK_32
const std::string_view kHook32(hook_32_start, hook_32_end);
constexpr const char* kNameForLoader = "$PLATFORM";
const std::initializer_list<std::pair<const char*, std::string_view>> kHookFiles{
    {"x86_64", kHook},
    {"haswell", kHook},
    {"xeon_phi", kHook},
    {"i686", kHook32},
    {"i586", kHook32}};
#else
constexpr const char* kNameForLoader = "native";
const std::initializer_list<std::pair<const char*, std::string_view>> kHookFiles{{"native", kHook}};
#endif

/// The files stay, since a daemon that the build starts goes on loading them. Anyone may read
/// them, since a program in the build may change its user.
std::optional<std::string> store_hook_under(const std::string& parent) try {
  struct statvfs disk {};
  if (!parent.starts_with('/') || !is_plain_path(parent) || statvfs(parent.c_str(), &disk) != 0 ||
      (disk.f_flag & ST_NOEXEC))
    return std::nullopt;
  const std::string folder = fmt::format("{}/nvcc-wrap-hook-{}", parent, geteuid());
  if (mkdir(folder.c_str(), 0755) == 0) chmod(folder.c_str(), 0755);
  if (!is_own_folder(folder, S_IWGRP | S_IWOTH)) return std::nullopt;
  // A sanitized program that has default options of its own accepts the hook only by this name.
  const std::string stem = fmt::format("{}/{}.before-libasan.so.", folder, content_name(kHook));
  for (const auto& [name, library] : kHookFiles) {
    if (read_file(stem + name) != library) replace_file(stem + name, library, 0644);
  }
  return stem + kNameForLoader;
} catch (const Error&) {
  return std::nullopt;
}

/// Not in the cache, nor by choice in TMPDIR: builds empty those.
std::string store_hook() {
  for (const std::string& parent : {std::string("/tmp"), temporary_directory()}) {
    if (const auto path = store_hook_under(parent)) return *path;
  }
  return store_in_memory(kHook);
}

/// The loader's list as it was before unhook().
std::string hooked_list;

}  // namespace

void install_hook() {
  const std::string program = own_path();
  if (program.empty()) throw Error("cannot find this program's own path: /proc is not mounted");
  const std::string library = store_hook();
  const std::string users = environment_value(hook::kLoaderVariable);
  hooked_list = users.empty() ? library : users + ":" + library;
  setenv(hook::kLibraryVariable, library.c_str(), 1);
  setenv(hook::kProgramVariable, program.c_str(), 1);
  rehook();
}

void unhook() {
  const std::string library = environment_value(hook::kLibraryVariable);
  if (library.empty()) return;
  setenv(kUnhookedVariable, "1", 1);
  hooked_list = environment_value(hook::kLoaderVariable);
  const std::string users = replace_all(replace_all(hooked_list, ":" + library, ""), library, "");
  unsetenv(hook::kLoaderVariable);
  if (!users.empty()) setenv(hook::kLoaderVariable, users.c_str(), 1);
}

void rehook() {
  unsetenv(kUnhookedVariable);
  setenv(hook::kLoaderVariable, hooked_list.c_str(), 1);
}

void resume(ProcessSpec program) {
  rehook();
  program.variables[hook::kPassVariable] = "1";
  exec_process(program);
}

}  // namespace nvcc_wrap
