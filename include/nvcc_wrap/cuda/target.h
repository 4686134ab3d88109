#pragma once

#include <vector>

#include "nvcc_wrap/cuda/arch.h"

namespace nvcc_wrap {

/// One image to build: `-gencode arch=<arch>,code=<code>` with a single code.
struct Target {
  /// The virtual architecture, which sets __CUDA_ARCH__. In a repair it can be one that the toolkit
  /// has retired: see cuda/carriers.h.
  Arch arch;
  Code code;

  bool is_ptx() const { return code.kind == CodeKind::ptx; }
  bool is_cubin() const { return code.kind == CodeKind::cubin; }
  auto operator<=>(const Target&) const = default;
};

using Targets = std::vector<Target>;

/// There is no compute_21; every other architecture is its own virtual architecture.
Arch virtual_arch_of(Arch real);
Target cubin_target(Arch arch);
Target ptx_target(Arch arch);
/// The cubin whose compile shows that `target` is sound. nvcc does not assemble PTX-only targets.
Target proof_of(const Target& target);

/// The value of __CUDA_ARCH_LIST__ for `targets`: "750,800".
std::string arch_list_of(const Targets& targets);

/// "arch=compute_80,code=sm_86"
std::string gencode_value(const Target& target);
/// For people: "sm_86", "PTX 8.6", "sm_86 (from compute_80)".
std::string describe(const Target& target);
std::string describe(const Targets& targets);

/// "sm_35, sm_52": leaves out PTX whose own cubin is among `targets`.
std::string brief_names(const Targets& targets);

}  // namespace nvcc_wrap
