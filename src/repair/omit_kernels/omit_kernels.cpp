#include "nvcc_wrap/repair/omit_kernels/omit_kernels.h"

#include <fmt/format.h>

#include "nvcc_wrap/repair/dynamic_shared/dynamic_shared.h"
#include "nvcc_wrap/repair/limits.h"
#include "nvcc_wrap/repair/omit_kernels/omission.h"
#include "nvcc_wrap/repair/stand_ins/filters.h"
#include "nvcc_wrap/repair/stand_ins/ptx_edits.h"

namespace nvcc_wrap {
namespace {

std::string why_omitted(const OverflowingSource::Kernel& kernel) {
  const std::string need = describe_need(kernel.cause, kernel.used);
  return fmt::format("it needs {}, which is over {}", need,
                     kernel.cause == Cause::shared_budget ? "your shared-limit" : "the limit");
}

std::optional<Treatment> treat_by_omitting(const Failure& failure, SourceViews& views) {
  auto sources = overflowing_sources(kOmitKernels, failure, views);
  if (!sources) return std::nullopt;
  Treatment treatment;
  if (has(failure.request.policy.allowed, &kDynamicShared)) {
    if (const auto moved = move_what_fits(failure, *sources)) {
      treatment.additions = moved->additions;
      treatment.helped_by.push_back({&kDynamicShared, *moved});
    }
  }
  for (const OverflowingSource& each : *sources) {
    Omissions omissions;
    for (const OverflowingSource::Kernel& kernel : each.kernels) {
      omissions[lasting_name(kernel.function->name)] = why_omitted(kernel);
      add_once(treatment.source_change, how_to_fit(kernel.cause));
    }
    if (omissions.empty()) continue;
    if (!omit_kernels(*each.ptx.syntax(), omissions)) return std::nullopt;
    Words arguments;
    for (const auto& [kernel, reason] : omissions) {
      append(arguments, {kernel, reason});
      treatment.done.push_back(fmt::format("left out {}: {}", kernel, reason));
    }
    std::vector<StepFilter>& filters = treatment.additions.filters;
    filters.push_back(ptx_filter(kOmitFilter.name, each.source, failure, arguments));
    // A program that ignores errors would carry on after the stand-in's assertion.
    if (makes_host_code(failure.request.phase))
      add_once(filters, {std::string(kHookLaunchesFilter.name), {each.source}});
  }
  if (treatment.done.empty()) return std::nullopt;
  treatment.done.emplace_back("launching a kernel that was left out stops the program");
  return treatment;
}

std::optional<RewrittenPtx> omit_listed(const PtxSyntax& module, const Words& pairs) {
  if (pairs.size() % 2 != 0) return std::nullopt;
  Omissions omissions;
  for (std::size_t at = 0; at < pairs.size(); at += 2) omissions[pairs[at]] = pairs[at + 1];
  return omit_kernels(module, omissions);
}

ExitStatus omit_step(const Words& arguments, const StepCall& call, const NextFilter& next) {
  return filter_ptx(omit_listed, arguments, call, next);
}

}  // namespace

const Remedy kOmitKernels{"omit-kernels", Remedy::Stage::last_resort,
                          "build the other kernels and leave out what does not fit",
                          treat_by_omitting};

const FilterDefinition kOmitFilter{"omit", kPtxFilterTools, omit_step};

}  // namespace nvcc_wrap
