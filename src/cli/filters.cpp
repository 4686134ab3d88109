#include "nvcc_wrap/cli/filters.h"

#include <array>

#include "nvcc_wrap/nvcc/ptx_marks.h"
#include "nvcc_wrap/nvcc/step_reuse.h"
#include "nvcc_wrap/repair/dynamic_shared/dynamic_shared.h"
#include "nvcc_wrap/repair/omit_kernels/omit_kernels.h"
#include "nvcc_wrap/repair/stand_ins/filters.h"

namespace nvcc_wrap {

FilterDefinitions all_filters() {
  static constexpr auto kFilters = std::to_array<const FilterDefinition*>({
      &kHookLaunchesFilter,
      &kMarkPtx,
      &kMoveArraysFilter,
      &kOmitFilter,
      &kReuseSteps,
  });
  return kFilters;
}

}  // namespace nvcc_wrap
