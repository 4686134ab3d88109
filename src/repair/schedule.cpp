#include "nvcc_wrap/repair/schedule.h"

#include "nvcc_wrap/base/lists.h"

namespace nvcc_wrap {
namespace {

Targets without_verdict(const Evidence& evidence, const Targets& targets) {
  Targets unknown;
  for (const Target& target : targets) {
    if (!evidence.has_verdict(target)) add_once(unknown, proof_of(target));
  }
  return unknown;
}

/// Under --threads, only the files that a build made or missed suggest how its targets fared.
bool is_in_threaded_build(const Evidence& evidence, std::vector<Code> Run::*files, Code code) {
  return any_of(evidence.whole_builds, [&](const Built& built) {
    return !built.run->shows_failed_step() && has(built.run->*files, code);
  });
}

Targets seeming_to_fail(const Evidence& evidence, const Targets& targets) {
  return filtered(targets, [&](const Target& target) {
    return is_in_threaded_build(evidence, &Run::missing, target.code) ||
           is_in_threaded_build(evidence, &Run::missing, ptx_target(target.arch).code);
  });
}

}  // namespace

Targets worth_probing_first(const Evidence& evidence, const Targets& targets) {
  Targets untested = without_verdict(evidence, targets);
  // While each build can take up where the last one stopped, a failed one wastes only the steps
  // that fail. It cannot if the source changes with the list of architectures.
  if (!evidence.whole_builds.empty() && evidence.whole_builds.back().run->left_steps &&
      !evidence.names_depend_on_arch_list.value_or(false))
    return seeming_to_fail(evidence, untested);
  const std::size_t seemed_to_build = std::erase_if(untested, [&](const Target& target) {
    return is_in_threaded_build(evidence, &Run::made, target.code);
  });
  const auto failed_builds = std::ranges::count_if(evidence.whole_builds, [](const Built& built) {
    return built.verdict == Built::Verdict::targets_fault && !built.run->succeeded();
  });
  // A build that fails wastes what it compiled before the failure. That is no loss while nothing
  // has been compiled yet; after that, probing first keeps every target to two compiles.
  const bool work_at_risk = seemed_to_build > 0 || any_of(targets, [&](const Target& target) {
                              return evidence.builds.contains(proof_of(target));
                            });
  return failed_builds > 1 || (failed_builds == 1 && work_at_risk) ? untested : Targets();
}

Targets suspects_among(const Evidence& evidence, const Targets& targets) {
  Targets untested = without_verdict(evidence, targets);
  std::stable_partition(untested.begin(), untested.end(), [&](const Target& target) {
    return !is_in_threaded_build(evidence, &Run::made, target.code);
  });
  const Targets suspects = seeming_to_fail(evidence, untested);
  return suspects.empty() ? untested : suspects;
}

}  // namespace nvcc_wrap
