#pragma once

#include "nvcc_wrap/repair/request.h"

namespace nvcc_wrap {

/// What the only setting makes of the asked list: the native code that each listed GPU would have
/// run from it, so that the GPU still gets exactly what the author meant. A GPU that the list has
/// no such code for is left out.
Targets narrowed_targets(const Request& request);

}  // namespace nvcc_wrap
