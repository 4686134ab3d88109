#pragma once

#include "nvcc_wrap/base/process.h"
#include "nvcc_wrap/repair/old_api/supply.h"
#include "nvcc_wrap/repair/request.h"

namespace nvcc_wrap {

/// A compile or link by GCC that misses removed API.
struct HostCall {
  Command command;  ///< Its source or output, as nvcc would be given them.
  CudaVersion toolkit;
  Supply supply;
  Settings settings = load_settings({});
  Policy policy = read_request(command, settings, Trial::none).policy;

  /// The user allows the remedy, and it has something to give.
  bool is_treated() const;
};

/// Runs a step and holds its output back, since a remedy may replace it.
ProcessResult run_held(ProcessSpec step);
ExitStatus show(const ProcessResult& held);

/// Prints the notice and logs the call. `ran` is the command that ended with `status`.
void report_host_call(const HostCall& call, const Words& ran, ExitStatus status);

/// Tells `run` of a program that the host compiler linked. It may hold objects of an earlier build,
/// so `run` checks at its end that it suits the GPUs.
void report_host_link(const std::string& output);

}  // namespace nvcc_wrap
