#pragma once

#include "nvcc_wrap/cuda/ptx_syntax.h"

namespace nvcc_wrap {

// On 1.x, every write to shared memory was made at once. So the threads of a warp could pass each
// other values there with no barrier and no `volatile`. Every compiler for later GPUs keeps such
// values in registers, and the result is wrong even where the warp stays together.

/// The symbols of the kernels that do so.
Words kernels_with_unguarded_exchange(const PtxSyntax& module);

}  // namespace nvcc_wrap
