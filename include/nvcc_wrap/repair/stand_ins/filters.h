#pragma once

#include "nvcc_wrap/repair/remedy.h"
#include "nvcc_wrap/repair/stand_ins/host_side.h"

namespace nvcc_wrap {

// One PTX file can feed several targets, and a remedy is for one of them. So the file stays as cicc
// wrote it, and a changed copy goes to the ptxas that makes that target's cubin, or to the
// fatbinary that embeds its PTX. Neither is told which source the file is from, so we note that
// when cicc runs.

inline constexpr std::string_view kPtxFilterTools = "cicc ptxas fatbinary";

/// A filter for the PTX of one source on the cubin that failed. If that is its virtual
/// architecture's own cubin, the filter is for the embedded PTX too. Its arguments are the source,
/// a list such as sm_86,compute_86, and then `own`.
StepFilter ptx_filter(std::string_view name, const std::string& source, const Failure& failure,
                      const Words& own);
bool is_ptx_filter_for(const StepFilter& filter, Code code);

/// Gets the filter's own arguments. It gives nothing if it cannot do as they say.
using PtxRewriter = std::optional<RewrittenPtx> (*)(const PtxSyntax& module, const Words& own);

/// Does one step of such a filter. Throws Error if the PTX cannot be read or rewritten.
ExitStatus filter_ptx(PtxRewriter rewrite, const Words& arguments, StepCall call,
                      const NextFilter& next);

/// The line in which a failed build complains of these filters or of code that they wrote, if any.
std::optional<std::string> complaint_about_filters(std::string_view messages);

/// `hook-launches SOURCE` adds the host's side of all the stand-ins of that source.
extern const FilterDefinition kHookLaunchesFilter;

}  // namespace nvcc_wrap
