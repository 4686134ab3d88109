#pragma once

#include "nvcc_wrap/base/strings.h"

namespace nvcc_wrap {

/// What GCC's driver asks of cc1 or cc1plus, the programs that compile C and C++ for it.
struct GccStep {
  /// Nothing for text that is preprocessed already, comes from stdin, or is nvcc's own.
  std::optional<std::string> source;
  Words user_folders;    ///< -I and -iquote
  Words system_folders;  ///< -isystem and -idirafter
  Words pre_includes;
  Words depfiles;
  std::optional<std::string> output;  ///< Nothing for stdout.
  bool is_c = false;
  bool hides_errors = false;  ///< Its flags cut the list of errors short, or fold their lines.
  /// The arguments for a run that writes nothing, and shows every name that is missing as an error.
  Words trial;
};

/// `command` starts with the program, and has no response files left.
GccStep read_gcc_step(const Words& command);

/// `words` with the words of each @file in its place, as GCC reads them.
Words with_response_files(Words words);

}  // namespace nvcc_wrap
