#pragma once

#include "nvcc_wrap/repair/plan.h"
#include "nvcc_wrap/repair/source_views.h"

namespace nvcc_wrap {

// The steps of a repair. All but the last two are carried out by the Investigator.

/// Run the whole command.
struct Build {
  Job job;
};
/// Find out whether a target is to blame for the latest build, which one, and why.
struct Diagnose {};
/// Compile the first of these cubins alone, and as many more as there are job slots for.
struct Probe {
  Targets targets;
};
/// Find out, without a compile, whether each substitute must fail as the failed target did.
struct ScreenOut {
  std::vector<Substitution> substitutions;
};
/// Find out whether the substitute's source differs from what was meant.
struct Compare {
  Substitution substitution;
};
/// Find out which kernels work as they were meant, and are dead in the substitute.
struct Examine {
  std::vector<Examination> examinations;
};
/// Find out whether a later meaning brings to life the kernels that are dead in `target`.
struct Revive {
  Target target;
};
/// Find out whether the sources include Thrust or CUB, which do not work at `arch`.
struct FindThrust {
  Arch arch;
};
/// Look for what is sure to compute wrongly in a good build that has code for `arch`.
struct Review {
  Arch arch;
};
struct Consult {
  Consultation question;
};
struct AskDriver {};
/// Find out whether the sources, as compiled for `arch`, have __CUDA_ARCH_LIST__ in their names.
struct CheckNames {
  Arch arch;
};

/// How a call ends.
struct Ending {
  Plan plan;
  /// The run whose output and status to pass on; null if we refuse before any run has failed.
  const Run* run = nullptr;
  /// A remedy that would have done better, had it been allowed.
  const Remedy* suggestion = nullptr;
};
/// `run` is the build of the plan. It may have failed for a reason that we cannot mend.
struct Finish : Ending {};
/// The plan has a refusal.
struct Refuse : Ending {};

using Action = std::variant<Build, Diagnose, Probe, ScreenOut, Compare, Examine, Revive, FindThrust,
                            Review, Consult, AskDriver, CheckNames, Finish, Refuse>;

/// The centre of the program: what to do now. It runs nothing and keeps no state.
Action next(const Request& request, const Evidence& evidence);

/// The job that builds `recipe` as the request wants it built.
Job build_job(const Request& request, const Recipe& recipe);

/// Runs `next` and its steps until the call ends. `original` is the user's own command, if it has
/// run already. `foreseen` are in force from the start.
std::pair<Ending, Evidence> repair(const Request& request, SourceViews& views, const Run* original,
                                   const std::vector<AppliedRemedy>& foreseen = {});

}  // namespace nvcc_wrap
