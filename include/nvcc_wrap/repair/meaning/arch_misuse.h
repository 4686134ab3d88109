#pragma once

#include "nvcc_wrap/cuda/preprocessed.h"
#include "nvcc_wrap/cuda/user_sources.h"
#include "nvcc_wrap/nvcc/finding.h"

namespace nvcc_wrap {

// nvcc compiles a source once for the host, with __CUDA_ARCH__ undefined, and once for each virtual
// architecture. The passes must agree on whatever host and device code share.

struct ArchMisuse {
  enum class Kind {
    host_use,     ///< Host code uses a macro, constant or type that differs between passes.
    host_branch,  ///< Host code branches on the macro.
    kernel_differs,
    variable_differs,
    kernel_in_one_pass,
    variable_in_one_pass,
  };
  Kind kind = Kind::host_use;
  std::string name;
  Place place;
  bool in_host_pass = false;  ///< For what exists in one pass only.

  bool operator==(const ArchMisuse&) const = default;
};

/// Both passes must have their `#define` lines.
std::vector<ArchMisuse> find_arch_misuse(const Preprocessed& host, const Preprocessed& device,
                                         const UserSources& sources);

/// The name that `error` finds no declaration of; empty for any other error.
std::string missing_name(const Finding& error);

/// Whether `pass` has code or a definition from `place`.
bool compiles_line(const Preprocessed& pass, const Place& place);

}  // namespace nvcc_wrap
