#pragma once

#include "nvcc_wrap/repair/evidence.h"

namespace nvcc_wrap {

/// GPUs that now run another target, for which the user's code is not the same.
struct Fallback {
  Substitution targets;
  Reach gpus;
  bool is_stub = false;  ///< Only in the logs of earlier releases.

  bool operator==(const Fallback&) const = default;
};

/// A kernel that is built, and that its user should know about.
struct KernelWarning {
  enum class Kind {
    stops,         ///< It only traps or asserts.
    does_nothing,  ///< As on the nearest target that was asked for, though not on all.
    too_large,     ///< ptxas took it, and it has more shared memory than the GPUs give a block.
  };

  Kind kind = Kind::stops;
  std::string kernel;
  Reach gpus;
};

/// The best that can be built, assuming that whatever is not yet known turns out well.
struct Plan {
  Targets targets;
  std::vector<Change> changes;
  std::vector<AppliedRemedy> treatments;
  std::vector<Fallback> fallbacks;  ///< To an older meaning.
  std::vector<Fallback> raises;     ///< To a newer one.
  std::vector<KernelWarning> warnings;
  Reach runs_on;
  Reach lost;
  Reach left_out;  ///< Listed GPUs that the file is not written for.
  std::optional<Refusal> refusal;

  // The plan stands only when these are empty.
  std::vector<Consultation> to_consult;
  std::vector<Substitution> to_screen;  ///< Must the substitute fail as the failed target did?
  std::vector<Substitution> to_compare;
  std::vector<Examination> to_examine;
  Targets to_revive;  ///< Is a kernel that is dead there alive under a later meaning?
  Targets to_prove;   ///< Cubins to compile alone, as building `targets` will not test them.

  bool is_settled() const {
    return to_consult.empty() && to_screen.empty() && to_compare.empty() && to_examine.empty() &&
           to_revive.empty() && to_prove.empty();
  }
  void warn(KernelWarning::Kind kind, const std::string& kernel, Capability gpu) {
    KernelWarning* known = find_first(warnings, [&](const KernelWarning& other) {
      return other.kind == kind && other.kernel == kernel;
    });
    (known ? *known : warnings.emplace_back(KernelWarning{kind, kernel})).gpus.insert(gpu);
  }
  /// The first refusal stands.
  void refuse(const Refusal& why) {
    if (!refusal) refusal = why;
  }
};

/// A last-resort remedy is used only for the cubins in `cornered`.
Plan make_plan(const Request& request, const Evidence& evidence,
               const std::set<Target>& cornered = {});

/// Whether `plan` builds something that nvcc would not, rather than only serving the gpus setting.
bool is_repair(const Evidence& evidence, const Plan& plan);

/// The plan that changes nothing.
Plan plan_as_asked(const Request& request);

}  // namespace nvcc_wrap
