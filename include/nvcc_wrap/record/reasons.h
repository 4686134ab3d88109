#pragma once

#include "nvcc_wrap/cuda/facts.h"
#include "nvcc_wrap/repair/reason.h"

namespace nvcc_wrap {

/// " (a.cu, line 3)", and not "a.cu:3:", which an IDE would take for a problem.
std::string place_in_words(const Reason& reason);

/// Why `targets` cannot be built, as lines without indentation or line ends.
Words describe_reason(const Reason& reason, const Targets& targets, CudaVersion toolkit);

/// What to change in the source so that `targets` can be built.
Words describe_remedy(const Reason& reason, const Targets& targets);

/// Targets that went, or came, for the same reason.
struct ReasonGroup {
  Reason reason;
  Targets targets;
};

/// In the order of the changes. All that the toolkit rejects is one group.
std::vector<ReasonGroup> group_by_reason(const std::vector<Change>& changes);

}  // namespace nvcc_wrap
