#pragma once

#include "nvcc_wrap/repair/plan.h"

namespace nvcc_wrap {

struct LocalGpuCheck {
  std::optional<Refusal> veto;
  /// GPUs that cannot run the result, and could not have run what was asked either.
  std::vector<Gpu> never_reached;
};

/// Judges `plan` by the GPUs in this machine.
LocalGpuCheck check_local_gpus(const Request& request, const Plan& plan, const Machine& machine);

/// The plan to follow: make_plan()'s, judged by this machine's GPUs where the evidence has them,
/// and with a last-resort remedy where it would otherwise be refused or keep nothing.
Plan choose_plan(const Request& request, const Evidence& evidence);

/// Whether this machine's GPUs have a say in `plan`.
bool local_gpus_matter(const Request& request, const Evidence& evidence, const Plan& plan);

}  // namespace nvcc_wrap
