#pragma once

#include "nvcc_wrap/base/process.h"

namespace nvcc_wrap {

/// `make` with the offers that suit its Makefiles.
ProcessSpec prepared_make(ProcessSpec make);

/// `cmake` such that a folder which it configures remembers us: see runtime/cmake/remember.cmake.
ProcessSpec prepared_cmake(ProcessSpec cmake);

/// For a build that failed: adds to the last words any missing nvcc that `command` names, also in a
/// script.
void look_for_missing_nvcc(const Words& command);

}  // namespace nvcc_wrap
