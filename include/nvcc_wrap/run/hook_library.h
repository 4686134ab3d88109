#pragma once

#include "nvcc_wrap/base/process.h"

namespace nvcc_wrap {

/// Puts the hook where programs can load it, and makes those that we start do so. Throws Error.
void install_hook();

/// It is set for what nvcc-wrap starts, to tell that from an nvcc which escaped.
inline constexpr const char* kUnhookedVariable = "NVCC_WRAP_INTERNAL_UNHOOKED";
/// From now on, nothing that this process starts is caught.
void unhook();
/// Undoes that.
void rehook();

/// Lets a program that was caught go on. What it starts is still caught.
[[noreturn]] void resume(ProcessSpec program);

}  // namespace nvcc_wrap
