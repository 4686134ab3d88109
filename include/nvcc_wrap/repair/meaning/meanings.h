#pragma once

#include "nvcc_wrap/cuda/carriers.h"
#include "nvcc_wrap/repair/plan.h"

namespace nvcc_wrap {

// Which meaning each GPU is to get. docs/repairs.md gives these rules in words.

/// The asked target that `gpu` would have run, or else the nearest one, from below if there is any.
std::optional<Target> meant_for(const Request& request, Capability gpu);

/// The virtual architecture from which `code` keeps the meaning of `asked`, as far as it can.
Arch kept_meaning(const Request& request, Arch asked, Arch code);

/// The meanings above that of `target` that its code can have, nearest first.
std::vector<Arch> later_meanings(const Request& request, const Target& target);

/// The meanings of `plan` from 7.0 on that serve GPUs for which an older one was meant.
std::set<Arch> meanings_needing_lockstep(const Request& request, const Plan& plan);

}  // namespace nvcc_wrap
