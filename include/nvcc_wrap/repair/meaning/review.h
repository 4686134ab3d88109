#pragma once

#include "nvcc_wrap/repair/plan.h"
#include "nvcc_wrap/repair/source_views.h"

namespace nvcc_wrap {

// Some old code builds, and is wrong on today's GPUs whatever its targets. A repair must not turn
// nvcc's error into such a program.

/// Whether a source includes the toolkit's Thrust or CUB when it is compiled for `arch`.
bool includes_thrust(const Request& request, Arch arch, SourceViews& views);
/// The same by the user's text alone, which costs no run of nvcc.
bool seems_to_include_thrust(const Request& request, SourceViews& views);

/// Why the build, which has code for `arch`, is sure to compute wrongly, if it is.
std::optional<Refusal> find_wrong_result(const Request& request, Arch arch, SourceViews& views);

}  // namespace nvcc_wrap
