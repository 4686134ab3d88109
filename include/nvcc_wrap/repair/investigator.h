#pragma once

#include "nvcc_wrap/repair/diagnoser.h"
#include "nvcc_wrap/repair/next.h"

namespace nvcc_wrap {

/// Carries out the steps that next() asks for, and adds what they show to the evidence.
class Investigator {
 public:
  Investigator(const Request& request, SourceViews& views)
      : request_(request), compiler_(views.compiler()), views_(views), diagnoser_(request, views) {}

  const Evidence& evidence() const { return evidence_; }
  void start_with(const std::vector<AppliedRemedy>& amendments);
  void note_build(const Run& run);

  void carry_out(const Build& build);
  void carry_out(const Diagnose& diagnose);
  void carry_out(const Probe& probe);
  void carry_out(const ScreenOut& screen);
  void carry_out(const Compare& compare);
  void carry_out(const Examine& examine);
  void carry_out(const Revive& revive);
  void carry_out(const FindThrust& find);
  void carry_out(const Review& review);
  void carry_out(const Consult& consult);
  void carry_out(const AskDriver& ask);
  void carry_out(const CheckNames& check);

  /// `ending` with the details that only its explanation needs.
  Ending elaborated(Ending ending);

 private:
  /// One source, or none for the whole command.
  using Unit = std::optional<std::string>;

  Built::Verdict read_build(const Run& build);
  Built::Verdict read_failure(const Run& build, const Targets& targets);
  /// Notes which of `targets` stand, and which are over the budget or lose precision. True if all
  /// stand.
  bool accept_targets(const Run& run, const Targets& targets);
  /// False if preprocessing alone shows that the error is the same for all of `targets`.
  bool may_depend_on_target(const Run& build, const Targets& targets);
  void read_probe(const Run& run, const Target& target);
  void note_failure(const Run& run, const Target& target, const Reason& reason);
  /// Dropping `target` for `reason` would also hide a bug that one of the call's other sources has
  /// there.
  std::optional<Reason> bug_in_other_sources(const Target& target, const Reason& reason);
  /// True if `target` had a treatment, which has now failed.
  bool withdraw_treatments(const Target& target);
  /// False if gpus=local would fail as `refusal` did, as far as that can be told without a compile.
  bool local_gpus_may_build(const Refusal& refusal);
  void elaborate(Reason& reason, const Target& target);

  /// With -rdc, only a link can show whether a target builds.
  bool probes_must_link() const;
  /// Only assembles, if we hold the PTX.
  Job probe_job(const Unit& unit, const Target& target);
  std::vector<const Run*> run_probes(const Unit& unit, const Targets& targets);

  const Request& request_;
  Compiler& compiler_;
  SourceViews& views_;
  Diagnoser diagnoser_;
  Evidence evidence_;
};

}  // namespace nvcc_wrap
