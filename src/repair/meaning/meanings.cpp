#include "nvcc_wrap/repair/meaning/meanings.h"

#include "nvcc_wrap/repair/candidates.h"
#include "nvcc_wrap/repair/coverage.h"

namespace nvcc_wrap {

std::optional<Target> meant_for(const Request& request, Capability gpu) {
  if (const auto image = asked_image_for(request, gpu)) return image;
  const auto rank = [&](const Target& target) {
    const bool is_renamed = other_name(target.code.arch.plain()) == Arch{gpu.number};
    const int distance = is_renamed ? 0 : gpu.number - target.code.arch.number;
    return std::pair(distance < 0, std::abs(distance));
  };
  const Targets asked = targets_of(request.asked);
  const auto nearest = std::ranges::min_element(asked, {}, rank);
  return nearest == asked.end() ? std::nullopt : std::optional(*nearest);
}

Arch kept_meaning(const Request& request, Arch asked, Arch code) {
  if (!request.keeps_meaning || asked.number > code.number) return virtual_arch_of(code);
  if (request.toolkit.has_retired(asked))
    return std::max(virtual_arch_of(asked), request.oldest_meaning);
  const bool keeps_suffix = has_features_of(code.suffix, asked.suffix) &&
                            runs_on({CodeKind::ptx, asked}, code.capability());
  return virtual_arch_for(request.toolkit, keeps_suffix ? asked : asked.plain(), code);
}

std::vector<Arch> later_meanings(const Request& request, const Target& target) {
  const Toolkit& toolkit = request.toolkit;
  std::vector<Arch> archs;
  for (const GpuFacts& gpu : known_gpus()) {
    // 2.1, 3.7 and the Tegra parts have nothing that the next architecture lacks.
    const Arch arch{gpu.capability.number};
    if (request.keeps_meaning && toolkit.has_retired(arch) && !is_tegra(gpu.capability) &&
        arch != Arch{21} && arch != Arch{37})
      archs.push_back(arch);
  }
  for (const Arch arch : toolkit.plain_archs()) {
    if (toolkit.supports_virtual(arch)) archs.push_back(arch);
  }
  return filtered(archs, [&](Arch arch) {
    return arch.number > target.arch.number && arch.number <= target.code.arch.number;
  });
}

std::set<Arch> meanings_needing_lockstep(const Request& request, const Plan& plan) {
  // Code that demands a newer architecture in so many words may count on its threads drifting
  // apart, as a lock does. Code with a newer instruction cannot have the old mark.
  const bool is_for_newer = any_of(plan.changes, [](const Change& change) {
    return change.reason.cause == Cause::source_check || change.reason.cause == Cause::instruction;
  });
  std::set<Arch> meanings;
  if (is_for_newer || !request.keeps_meaning || !request.has_sources) return meanings;
  for (const Capability gpu : reach_of(plan.targets)) {
    const Arch used = serving(plan.targets, gpu).value().arch;
    const auto meant = meant_for(request, gpu);
    const bool is_authors =
        any_of(request.asked, [&](const AskedTarget& asked) { return asked.target.arch == used; });
    if (meant && has_lockstep_warps(meant->arch) && !has_lockstep_warps(used) && !is_authors)
      meanings.insert(used);
  }
  return meanings;
}

}  // namespace nvcc_wrap
