#pragma once

#include "nvcc_wrap/record/record.h"

namespace nvcc_wrap {

/// What `run` prints after a build: like repairs once, and what could not be repaired. Empty if we
/// had no part in any of `records`.
std::string run_summary(const std::vector<Record>& records);

/// The calls to sum up after a build that succeeded. One that failed was then a probe, whatever its
/// name, unless we refused it: the build may have gone on without its CUDA part.
std::vector<Record> without_failed_probes(std::vector<Record> records);

/// Whether any of `records` compiled device code for the build. A link only uses what is there.
bool built_anything(const std::vector<Record>& records);

}  // namespace nvcc_wrap
