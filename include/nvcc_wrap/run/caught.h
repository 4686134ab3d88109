#pragma once

#include "nvcc_wrap/base/process.h"

namespace nvcc_wrap {

/// Takes nvcc's arguments, after any cache and the real nvcc.
using NvccCaller = ExitStatus (*)(const Words& arguments);

/// Does what is due for a program that the hook has caught. `arguments` are as hook_protocol.h
/// says. May become that program instead of returning.
ExitStatus serve_caught_program(const Words& arguments, NvccCaller call);

}  // namespace nvcc_wrap
