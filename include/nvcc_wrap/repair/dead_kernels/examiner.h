#pragma once

#include "nvcc_wrap/repair/evidence.h"
#include "nvcc_wrap/repair/source_views.h"

namespace nvcc_wrap {

/// Finds out what a call's code comes to under another virtual architecture. It runs nvcc only
/// where neither the PTX that the builds left nor a look at the source settles the matter.
class Examiner {
 public:
  Examiner(const Request& request, const Evidence& evidence, SourceViews& views)
      : request_(request), evidence_(evidence), views_(views) {}

  /// Whether the user's code is the same for both, once preprocessed.
  bool is_same_source(const Substitution& substitution);
  /// Throws Error if PTX that matters cannot be read.
  KernelLosses losses(const Examination& examination);
  /// The nearest later meaning under which kernels work that are dead in `target`, if it passes the
  /// checks on a change of meaning.
  std::optional<Arch> revival_of(const Target& target);

 private:
  KernelLosses check_source(const std::string& source, const Substitution& substitution);
  bool may_have_dead_kernel(const std::string& source, Arch arch);
  KernelLosses losses_in(const std::string& source, const Examination& examination,
                         const Reason* failure);
  KernelLosses losses_of_uncompiled(const std::string& source, const Substitution& substitution,
                                    const Reason* failure, const Lives& substitute);
  /// For a link that failed for the target that was meant.
  KernelLosses losses_in_objects(const Substitution& substitution, const Reason& failure);
  /// What link-time optimisation makes of the link's inputs, if nvlink will show it.
  std::optional<PtxModule> linked_ptx(const Target& target);
  /// Null if the source does not compile for `arch`.
  const PtxSyntax* code_for(const std::string& source, Arch arch);

  const Request& request_;
  const Evidence& evidence_;
  SourceViews& views_;
};

}  // namespace nvcc_wrap
