#include "nvcc_wrap/repair/investigator.h"

#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/rewrite.h"
#include "nvcc_wrap/repair/arch_list.h"
#include "nvcc_wrap/repair/dead_kernels/examiner.h"
#include "nvcc_wrap/repair/meaning/review.h"
#include "nvcc_wrap/repair/stand_ins/filters.h"
#include "nvcc_wrap/repair/stand_ins/overflowing.h"
#include "nvcc_wrap/repair/verdict.h"

namespace nvcc_wrap {

void Investigator::start_with(const std::vector<AppliedRemedy>& amendments) {
  evidence_.amendments = amendments;
  views_.amend(evidence_.amended().additions);
}

void Investigator::note_build(const Run& run) {
  if (run.job.recipe.is_users_own()) evidence_.original = &run;
  evidence_.runs[run.index] = &run;
  evidence_.whole_builds.push_back({&run});
}

void Investigator::carry_out(const Build& build) {
  note_build(compiler_.run(build.job));
}

void Investigator::carry_out(const Diagnose& /*diagnose*/) {
  evidence_.whole_builds.back().verdict = read_build(*evidence_.whole_builds.back().run);
}

Built::Verdict Investigator::read_build(const Run& build) {
  using enum Built::Verdict;
  if (build.was_rejected()) return rejected;
  if (request_.policy.scope != Policy::Scope::everyones)
    return build.succeeded() ? stands : beyond_targets;
  const Targets targets = request_.targets_in(build);
  if (!build.succeeded()) return read_failure(build, targets);
  return accept_targets(build, targets) ? stands : targets_fault;
}

bool Investigator::accept_targets(const Run& run, const Targets& targets) {
  bool all_stand = true;
  for (const Target& target : targets) {
    if (!target.is_cubin()) continue;
    auto reason = budget_reason(run.diagnostics.usage, target.code.arch, request_.policy.budget);
    if (const auto unlinked = budget_reason_before_link(request_, run, target, views_))
      reason = unlinked;
    if (!request_.arch_chosen && target.arch < kFirstWithDoubles &&
        run.diagnostics.first(Finding::Kind::demoted_doubles))
      reason = Reason{Cause::demoted_doubles};
    if (!reason) {
      evidence_.builds.insert(target);
      continue;
    }
    reason->run = run.index;
    if (!withdraw_treatments(target)) evidence_.failures.emplace(target, *reason);
    evidence_.builds.erase(target);
    all_stand = false;
  }
  return all_stand;
}

Built::Verdict Investigator::read_failure(const Run& build, const Targets& targets) {
  using enum Built::Verdict;
  if (!build.job.recipe.is_users_own()) {
    // The user can do nothing about that, and is better served by nvcc's word on their own code.
    if (const auto complaint = complaint_about_filters(build.result.err.text()))
      throw Error(*complaint);
  }
  const std::vector<Finding> errors = build.diagnostics.errors();
  if (build.crashed() || errors.empty() || errors.front().tool == Tool::nvcc) return beyond_targets;

  Blame blame;
  if (build.shows_failed_step()) {
    // Most mistakes stop the host's front end, which newer toolkits run before any device pass.
    const bool in_host_front_end =
        build.timings->steps_done == 1 && !build.timings->reached_device_code;
    if (in_host_front_end && !errors.front().message.starts_with("#error")) return beyond_targets;
    blame = blame_step(compiler_.steps(build.job.recipe), *build.timings);
    if (blame.host_pass) return beyond_targets;
    if (!probes_must_link()) accept_targets(build, blame.passed);
  }
  const Words sources = request_.command.cuda_sources();
  const bool at_link = errors.front().tool == Tool::nvlink;
  if (!blame.target && (at_link || sources.size() == 1))
    blame.target = blame_by_message(errors.front(), possible_culprits(build, targets));
  if (!blame.target) return may_depend_on_target(build, targets) ? targets_fault : beyond_targets;

  Unit unit;
  if (has(sources, blame.source)) {
    unit = blame.source;
  } else if (!at_link && !sources.empty()) {
    unit = sources.front();
  }
  Reason reason = diagnoser_.diagnose(build, unit, *blame.target);
  // Another target got through the same source, so this one has a problem of its own.
  if (reason.cause == Cause::unexplained && !at_link && !blame.passed.empty())
    reason.cause = Cause::bug;
  if (reason.cause == Cause::unexplained) return beyond_targets;
  if (evidence_.failure_of(*blame.target)) {
    // A bug that a treated target now shows must not vanish with the target.
    return !reason.forbids_repair() && withdraw_treatments(*blame.target) ? targets_fault
                                                                          : beyond_targets;
  }
  note_failure(build, *blame.target, reason);
  return targets_fault;
}

bool Investigator::may_depend_on_target(const Run& build, const Targets& targets) {
  if (!build.diagnostics.first(Finding::Kind::source_error)) return true;
  return any_of(request_.command.cuda_sources(), [&](const std::string& source) {
    return any_of(targets, [&](const Target& target) {
      return diagnoser_.diagnose(build, source, target).cause != Cause::unexplained;
    });
  });
}

void Investigator::note_failure(const Run& run, const Target& target, const Reason& reason) {
  const Reason worst = bug_in_other_sources(target, reason).value_or(reason);
  const std::vector<Finding> errors = run.diagnostics.errors();
  if (!errors.empty() && errors.front().tool == Tool::front_end) {
    evidence_.front_end_failures.emplace(target.arch, worst);
  } else {
    evidence_.builds.erase(proof_of(target));
    evidence_.failures.emplace(proof_of(target), worst);
  }
}

std::optional<Reason> Investigator::bug_in_other_sources(const Target& target,
                                                         const Reason& reason) {
  const bool asked = any_of(request_.asked,
                            [&](const AskedTarget& one) { return one.target.arch == target.arch; });
  if (!asked || !reason.is_from_source() || !reason.source) return std::nullopt;
  for (const std::string& source : request_.command.cuda_sources()) {
    if (source == reason.source) continue;
    const Run& run = *run_probes(source, {proof_of(target)}).front();
    if (run.succeeded()) continue;
    if (Reason other = diagnoser_.diagnose(run, source, target); other.forbids_repair())
      return other;
  }
  return std::nullopt;
}

bool Investigator::withdraw_treatments(const Target& target) {
  for (const Remedy* remedy : request_.policy.allowed) {
    const auto answer = evidence_.answers.find({remedy, proof_of(target)});
    if (answer != evidence_.answers.end() && std::exchange(answer->second, std::nullopt))
      return true;
  }
  return false;
}

bool Investigator::probes_must_link() const {
  return !request_.has_sources ||
         (request_.links() && (request_.command.is_relocatable() || !request_.link_inputs.empty()));
}

Job Investigator::probe_job(const Unit& unit, const Target& target) {
  Job job{.purpose = Job::Purpose::probe,
          .recipe = {Targets{target}, evidence_.amended().additions},
          .source = unit,
          .measure = request_.phase != Phase::preprocess};
  // The PTX that a build makes beside LTO code need not be what a probe would make.
  if (unit && !makes_lto(request_.command, targets_of(request_.asked)))
    job.ptx = views_.held_ptx(*unit, target.arch);
  // It was made for another list of architectures, which the source may care about.
  if (job.ptx && views_.text(*unit).mention("__CUDA_ARCH_LIST__")) job.ptx.reset();
  return job;
}

std::vector<const Run*> Investigator::run_probes(const Unit& unit, const Targets& targets) {
  std::vector<const Run*> runs = compiler_.run_some(
      transformed(targets, [&](const Target& target) { return probe_job(unit, target); }));
  for (const Run* run : runs) evidence_.runs[run->index] = run;
  return runs;
}

void Investigator::carry_out(const Probe& probe) {
  const Words sources = request_.command.cuda_sources();
  const auto units =
      probes_must_link() ? std::vector<Unit>(1) : std::vector<Unit>(sources.begin(), sources.end());
  Targets batch = probe.targets;
  for (const Unit& unit : units) {
    // The first source decides how many targets are taken on, and the others must follow suit.
    Targets done;
    while (!batch.empty() && (done.empty() || &unit != &units.front())) {
      for (const Run* run : run_probes(unit, batch)) {
        const Target target = run->job.recipe.targets->front();
        read_probe(*run, target);
        std::erase(batch, target);
        done.push_back(target);
      }
    }
    std::erase_if(done, [&](const Target& target) { return evidence_.failure_of(target); });
    batch = done;
  }
}

void Investigator::read_probe(const Run& run, const Target& target) {
  if (run.succeeded()) {
    accept_targets(run, {target});
    return;
  }
  const bool in_front_end = run.diagnostics.first(Finding::Kind::source_error) != nullptr;
  Reason reason = diagnoser_.diagnose(run, run.job.source, target);
  if (!run.job.source && in_front_end) {
    for (const std::string& suspect : request_.command.cuda_sources()) {
      if (!reason.is_from_source()) reason = diagnoser_.diagnose(run, suspect, target);
    }
  }
  // -ptx output may be for another assembler, such as OptiX's, which knows what ptxas does not.
  if (request_.phase == Phase::ptx && reason.forbids_repair() && !run.crashed() && !in_front_end) {
    evidence_.builds.insert(target);
  } else {
    note_failure(run, target, reason);
  }
}

void Investigator::carry_out(const ScreenOut& screen) {
  for (const Substitution& substitution : screen.substitutions) {
    const Target candidate = proof_of(substitution.substitute);
    const Reason* reason = evidence_.failure_of(substitution.meant);
    if (reason && diagnoser_.fails_alike(*reason, substitution)) {
      evidence_.failures.emplace(candidate, *reason);
    } else {
      evidence_.screened.insert(candidate);
    }
  }
}

void Investigator::carry_out(const Compare& compare) {
  evidence_.same_source[compare.substitution.archs()] =
      Examiner(request_, evidence_, views_).is_same_source(compare.substitution);
}

void Investigator::carry_out(const Examine& examine) {
  for (const Examination& examination : examine.examinations)
    evidence_.losses[examination] = Examiner(request_, evidence_, views_).losses(examination);
}

void Investigator::carry_out(const Revive& revive) {
  evidence_.revivals[revive.target] =
      Examiner(request_, evidence_, views_).revival_of(revive.target);
}

void Investigator::carry_out(const FindThrust& find) {
  if (evidence_.text_shows_no_thrust || seems_to_include_thrust(request_, views_)) {
    evidence_.includes_thrust = includes_thrust(request_, find.arch, views_);
  } else {
    evidence_.text_shows_no_thrust = true;
  }
}

void Investigator::carry_out(const Review& review) {
  evidence_.is_reviewed = true;
  evidence_.wrong_result = find_wrong_result(request_, review.arch, views_);
  const Built* good = find_last(evidence_.whole_builds, [](const Built& built) {
    return built.verdict == Built::Verdict::stands;
  });
  if (evidence_.wrong_result) evidence_.wrong_result->reason.run = good->run->index;
}

void Investigator::carry_out(const Consult& consult) {
  const Remedy& remedy = *consult.question.remedy;
  if (const Target* target = std::get_if<Target>(&consult.question.about)) {
    const Reason& reason = *evidence_.failure_of(*target);
    const Failure failure{request_, compiler_.runs().at(reason.run.value()), nullptr, *target,
                          reason};
    evidence_.answers[consult.question] = remedy.treat(failure, views_);
    return;
  }
  AppliedRemedy* earlier = find_first(evidence_.amendments, [&](const AppliedRemedy& applied) {
    return applied.remedy == &remedy;
  });
  const Run& run = compiler_.runs().at(std::get<std::size_t>(consult.question.about));
  const Reason reason = run.succeeded() ? evidence_.wrong_result.value().reason : Reason{};
  const auto treatment =
      remedy.treat({request_, run, earlier ? &earlier->treatment : nullptr, {}, reason}, views_);
  evidence_.answers[consult.question] = treatment;
  if (!treatment || !has(request_.policy.allowed, &remedy) ||
      (earlier && earlier->treatment.additions == treatment->additions))
    return;
  (earlier ? *earlier : evidence_.amendments.emplace_back(AppliedRemedy{&remedy})).treatment =
      *treatment;
  if (treatment->additions == Additions{})
    std::erase_if(evidence_.amendments, [&](const auto& each) { return each.remedy == &remedy; });
  // Every source now compiles differently, so the search for targets starts afresh.
  evidence_ = {evidence_.original, evidence_.machine, evidence_.amendments};
  views_.amend(evidence_.amended().additions);
}

void Investigator::carry_out(const AskDriver& /*ask*/) {
  evidence_.machine = compiler_.machine();
}

void Investigator::carry_out(const CheckNames& check) {
  evidence_.names_depend_on_arch_list =
      any_of(request_.command.cuda_sources(), [&](const std::string& source) {
        return names_depend_on_arch_list(views_.without_macros(source, check.arch), check.arch);
      });
}

Ending Investigator::elaborated(Ending ending) {
  if (std::optional<Refusal>& refusal = ending.plan.refusal) {
    if (refusal->target) elaborate(refusal->reason, *refusal->target);
    refusal->local_may_build = local_gpus_may_build(*refusal);
    return ending;
  }
  if (!ending.run->succeeded()) return ending;
  std::vector<Change>& changes = ending.plan.changes;
  const std::vector<Change> plain = changes;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    if (!plain[index].from) continue;
    // A cubin and its PTX usually share a reason, and elaborating can cost a compile.
    const Change* twin = find_first(plain, [&](const Change& other) {
      return other.from && other.reason == plain[index].reason;
    });
    if (twin == &plain[index]) elaborate(changes[index].reason, *plain[index].from);
    changes[index].reason = changes[twin - plain.data()].reason;
  }
  return ending;
}

bool Investigator::local_gpus_may_build(const Refusal& refusal) {
  const Reason& reason = refusal.reason;
  const bool is_about_gpus = refusal.kind == Refusal::Kind::local_gpu ||
                             refusal.kind == Refusal::Kind::driver_too_old ||
                             (refusal.kind == Refusal::Kind::nothing_builds && reason.is_limit());
  if (!is_about_gpus || !refusal.target || !request_.policy.local_gpus_may_veto) return false;
  const auto may_build = [&](const Target& candidate) {
    if (!request_.toolkit.supports(candidate) || evidence_.failure_of(candidate)) return false;
    if (candidate.code.arch.suffix == Suffix::none)
      return !reason.is_from_source() ||
             !diagnoser_.fails_alike(reason, {*refusal.target, candidate});
    const Bytes limit = static_shared_limit(candidate.code.arch, request_.toolkit.version);
    return reason.cause == Cause::shared_memory &&
           all_of(reason.overflows,
                  [&](const Overflow& overflow) { return overflow.used <= limit; });
  };
  const std::vector<Gpu> gpus = compiler_.machine().gpus;
  return !gpus.empty() && all_of(gpus, [&](const Gpu& gpu) {
    const auto arch = native_arch_for(request_.toolkit, gpu.capability);
    return arch && (may_build({*arch, {CodeKind::cubin, arch->with(Suffix::specific)}}) ||
                    may_build(cubin_target(*arch)));
  });
}

void Investigator::elaborate(Reason& reason, const Target& target) {
  diagnoser_.name_arrays(reason, target);
  if (!reason.is_limit() || reason.cause == Cause::shared_budget || !request_.has_sources ||
      !request_.command.has(Role::device_debug))
    return;
  Job job = probe_job(probes_must_link() ? std::nullopt : reason.source, proof_of(target));
  job.ptx.reset();
  job.recipe.additions.removed.push_back(Role::device_debug);
  reason.only_with_debug = compiler_.run(job).succeeded();
}

}  // namespace nvcc_wrap
