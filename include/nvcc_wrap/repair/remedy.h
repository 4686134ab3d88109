#pragma once

#include "nvcc_wrap/repair/reason.h"
#include "nvcc_wrap/repair/request.h"

namespace nvcc_wrap {

// Where a change of targets cannot save a build, or would cost a GPU, the user can allow a remedy.

class SourceViews;
struct AppliedRemedy;

/// What a remedy would do about one failure.
struct Treatment {
  Additions additions;
  Words done;           ///< Lines for the notice and the log: what it does, and to what.
  Words source_change;  ///< Likewise: the edit that would make it needless.
  Reach fails_on;       ///< GPUs that the treated target is for, and that still cannot run it.
  Words supplied;       ///< The names that it provides. A summary of many calls merges these.
  /// Other allowed remedies that do a part of the work. Their additions are among the ones above.
  std::vector<AppliedRemedy> helped_by;

  bool operator==(const Treatment&) const = default;
};

/// What a remedy is shown.
struct Failure {
  const Request& request;
  const Run& run;
  /// For a whole-call remedy: the treatment that it gave before, and that `run` had. A new one
  /// takes its place, and one that adds nothing withdraws it.
  const Treatment* earlier = nullptr;
  /// For the others: the cubin that cannot be built, and why. It may only have been shown to fail
  /// as the target of `run` did.
  std::optional<Target> target;
  Reason reason;  ///< Also why the program of a `run` that succeeded would fail.
};

struct Remedy {
  /// When it is asked.
  enum class Stage {
    whole_call,       ///< About each failed run, before any target is blamed.
    before_dropping,  ///< About a target that builds under no other name.
    last_resort,      ///< About a target whose dropping is refused, or would leave nothing.
  };

  std::string_view name;  ///< As the allow setting spells it.
  Stage stage = Stage::whole_call;
  std::string_view promise;  ///< Fills the gap in "to ...: --wrap-allow=NAME".
  /// Nothing unless the remedy would help. It is also asked when it is not allowed, so that we can
  /// suggest it, and should then cost no compile.
  std::optional<Treatment> (*treat)(const Failure& failure, SourceViews& views) = nullptr;
  /// A whole-call remedy may be able to show, for less than a compile, that the user's command must
  /// fail. It then gives its treatment at once. `request` is not yet complete.
  std::optional<Treatment> (*foresee)(const Request& request, SourceViews& views) = nullptr;
};

/// In order of preference.
std::vector<const Remedy*> all_remedies();

/// Those that the allow setting names. Throws Error for a name that is no remedy's.
std::vector<const Remedy*> allowed_remedies(const Settings& settings);

/// A treatment that is part of a build.
struct AppliedRemedy {
  const Remedy* remedy = nullptr;
  Treatment treatment;
  Targets targets;  ///< Those that it keeps; none for a whole-call remedy.

  bool operator==(const AppliedRemedy&) const = default;
};

/// The allowed remedies that the call is known to need before it has run.
std::vector<AppliedRemedy> foreseen_remedies(const Request& request, SourceViews& views);

}  // namespace nvcc_wrap
