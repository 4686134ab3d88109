#pragma once

#include <functional>

#include "nvcc_wrap/cuda/preprocessed.h"
#include "nvcc_wrap/cuda/user_sources.h"
#include "nvcc_wrap/repair/dead_kernels/life.h"
#include "nvcc_wrap/repair/reason.h"

namespace nvcc_wrap {

/// A kernel that works in the code that was meant, and is dead in the code that a GPU would get.
struct DeadKernel {
  /// What we know of its part in the failure of the target that was meant.
  enum class Part { none, cause, unknown };

  std::string symbol;
  bool is_loud = false;  ///< It stops the program, where another would do nothing unnoticed.
  Part part = Part::none;
};

/// What becomes of a call's kernels when one virtual architecture stands in for another.
struct KernelLosses {
  std::vector<DeadKernel> dead;
  // These are found only for a handover.
  bool source_differs = false;
  std::optional<std::string> failed_check;  ///< One of those in meaning/checks.h.
  bool host_reads_capability = false;

  void add(const KernelLosses& more) {
    append(dead, more.dead);
    source_differs |= more.source_differs;
    if (!failed_check) failed_check = more.failed_check;
    host_reads_capability |= more.host_reads_capability;
  }
};

/// Whether a kernel is dead that could be alive elsewhere.
bool has_dead_kernel(const Lives& lives);

/// How many kernels work in `after`, and are dead in `before`.
std::size_t count_revived(const Lives& before, const Lives& after);

/// Whether `pass` defines a kernel, or a template for one, of which `lives` has nothing.
bool defines_other_kernels(const Preprocessed& pass, const Lives& lives);

/// `failure` is why `meant` cannot be assembled, if that is the trouble.
KernelLosses losses_between(const PtxSyntax& meant, const Lives& substitute, const Reason* failure);

/// Code that was meant and does not compile, so that only its source can speak for it.
struct UncompiledSource {
  const Preprocessed& pass;
  std::vector<Place> errors;
  /// An #error may stand where the body would. There the other targets show what is meant.
  std::function<bool(const std::string& stable_name)> works_elsewhere;
};

KernelLosses losses_by_source(const UncompiledSource& meant, const Preprocessed& substitute_pass,
                              const Lives& substitute);

}  // namespace nvcc_wrap
