#pragma once

#include "nvcc_wrap/nvcc/step_filter.h"

namespace nvcc_wrap {

/// Every filter that `filter-steps` can be asked for.
FilterDefinitions all_filters();

}  // namespace nvcc_wrap
