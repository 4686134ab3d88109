#pragma once

#include "nvcc_wrap/base/strings.h"

namespace nvcc_wrap {

/// What an argument of nvcc means to us. Most mean nothing and pass as they came.
enum class Role {
  other,
  input,
  gencode,
  arch,
  code,
  options_file,
  // The phase at which nvcc stops.
  preprocess,
  dependencies_only,
  ptx,  ///< -ptx and the other single intermediate forms
  cubin,
  fatbin,
  compile,
  compile_relocatable,
  library_output,
  device_link,
  link,
  run,
  // Files that nvcc writes.
  output,
  output_directory,
  dependencies,
  dependency_file,
  dependency_target,
  dependency_detail,
  side_output,
  time,
  // The rest.
  informational,  ///< --help and the like: nvcc builds nothing
  run_arguments,
  show_steps,
  dry_run,
  threads,
  language,
  relocatable,
  link_time_optimization,
  no_device_link,
  device_debug,
  fast_compile,
  language_standard,
  host_compiler,
  host_options,
  ptxas_options,
  nvlink_options,
  resource_usage,
  library,
  library_path,
  include_path,
  pre_include,
};

struct OptionMatch {
  Role role = Role::other;
  std::string_view value;  ///< Given after `=`, or glued on as in -lfoo.
  bool value_follows = false;
};

/// Classifies one word that is not another option's value.
OptionMatch match_option(std::string_view word);

/// The items of an option's value, as nvcc reads a list: split at commas, trimmed, and none empty.
/// Commas between a pair of `marks` do not split, and the marks are taken out.
Words list_items(std::string_view value, std::string_view marks = "\"");

/// How many of `words` come before the first --wrap- flag that is not some option's value.
std::size_t count_nvcc_words(const Words& words);

}  // namespace nvcc_wrap
