#pragma once

#include "nvcc_wrap/cuda/carriers.h"
#include "nvcc_wrap/nvcc/recipe.h"
#include "nvcc_wrap/nvcc/rewrite.h"

namespace nvcc_wrap {

// How nvcc is made to build a retired architecture's meaning under a carrier (see cuda/carriers.h).
// It takes two things:
//
//  - A header that the host compiler reads before the toolkit's own. It gives __CUDA_ARCH__ and
//    __CUDA_ARCH_LIST__ their old values.
//  - A filter on cicc that marks its PTX as the old architecture's (see nvcc/ptx_marks.h).

/// The nvcc command for a recipe's targets.
struct Spelling {
  Carried carried;
  /// The text of the header; empty if the source sees the right macros without one.
  std::string header;
  std::optional<StepFilter> filter;
  /// Link-time optimisation makes its code from another form than PTX, which cannot be marked. So
  /// ordinary relocatable code is built in its place.
  bool replaces_lto = false;
};

/// A recipe with no targets of its own has none in the result.
Spelling spell(const Command& command, const Toolkit& toolkit, const Recipe& recipe);

/// Asks for the targets of `spelling`, and leaves its header and filter to the caller.
Edit ask_for(const Command& command, const Spelling& spelling);

}  // namespace nvcc_wrap
