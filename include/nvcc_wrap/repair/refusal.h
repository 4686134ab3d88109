#pragma once

#include "nvcc_wrap/cuda/facts.h"
#include "nvcc_wrap/repair/reason.h"

namespace nvcc_wrap {

struct Refusal {
  enum class Kind {
    blocked,  ///< A bug, or a failure that no change of targets may get round.
    nothing_builds,
    stub,            ///< `gpu` would get `kernel` dead, from `substitute`.
    named_gpu,       ///< `gpu` was listed and cannot have native code.
    local_gpu,       ///< `gpu` is in this machine and would lose its code.
    driver_too_old,  ///< `gpu` would be left with PTX that its driver cannot compile.
    other_meaning,   ///< `gpu` would get `substitute`, which fails the check in `detail`.
    wrong_result,    ///< The program would compute wrongly for any targets, as `detail` says.
  };
  Kind kind = Kind::blocked;
  std::optional<Target> target;
  Reason reason;
  Gpu gpu;
  std::string kernel;
  std::optional<Target> substitute;
  std::optional<CudaVersion> driver;  ///< For a GPU of this machine.
  bool local_may_build = false;       ///< gpus=local could change the outcome.
  std::string detail;

  bool operator==(const Refusal&) const = default;
};

}  // namespace nvcc_wrap
