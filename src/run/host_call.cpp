#include "nvcc_wrap/run/host_call.h"

#include <unistd.h>

#include <cstring>

#include "nvcc_wrap/base/descriptor.h"
#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/base/signals.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/toolkits.h"
#include "nvcc_wrap/record/notice.h"
#include "nvcc_wrap/record/record_json.h"
#include "nvcc_wrap/repair/old_api/remedy.h"
#include "nvcc_wrap/repair/old_api/wording.h"
#include "nvcc_wrap/wrap/call.h"

namespace nvcc_wrap {
namespace {

Record host_record(const HostCall& call, const Words& ran, ExitStatus status) {
  const Supply& supply = call.supply;
  Record record{.outcome = !status.succeeded() ? Outcome::failed
                           : call.is_treated() ? Outcome::repaired
                                               : Outcome::unchanged,
                .exit_status = status.code,
                .directory = working_directory(),
                .sources = call.command.inputs(),
                .output = call.command.value(Role::output),
                .phase = call.command.phase(),
                .toolkit = call.toolkit,
                .command = shell_command(ran)};
  std::vector<RemovedUse> missing(supply.withheld.begin(), supply.withheld.end());
  if (call.is_treated()) {
    record.remedies = {{.name = std::string(kOldApi.name),
                        .source_change = describe_porting(supply),
                        .supplied = supplied_names(supply)}};
  } else {
    missing.insert(missing.end(), supply.names.begin(), supply.names.end());
    Words allow;
    for (const Remedy* remedy : call.policy.allowed) allow.emplace_back(remedy->name);
    add_once(allow, std::string(kOldApi.name));
    if (supply.withheld.empty() && !call.policy.check_only)
      record.suggestion = {join(allow, ","), std::string(kOldApi.promise)};
  }
  if (!missing.empty())
    record.notes = {
        note_removed_api(missing, installed_toolkits(find_nvcc(call.settings).path), {}) +
        why_withheld({supply.withheld.begin(), supply.withheld.end()})};
  return record;
}

}  // namespace

bool HostCall::is_treated() const {
  return has(policy.allowed, &kOldApi) && !policy.check_only && !supply.names.empty();
}

ProcessResult run_held(ProcessSpec step) {
  catch_signals();
  step.mirror_streams = true;
  return run_process(step);
}

ExitStatus show(const ProcessResult& held) {
  int error = 0;
  held.out.for_each_chunk([&](std::string_view chunk) {
    if (error == 0) error = write_all(STDOUT_FILENO, chunk);
  });
  held.err.for_each_chunk([](std::string_view chunk) { write_all(STDERR_FILENO, chunk); });
  if (error != 0) throw Error(std::string("cannot write the output: ") + std::strerror(error));
  return held.status;
}

void report_host_call(const HostCall& call, const Words& ran, ExitStatus status) {
  const Record record = host_record(call, ran, status);
  if (!call.settings.quiet || !status.succeeded())
    write_all(STDERR_FILENO, notice_for(record, coming_summary()));
  publish(record, Command{}, call.settings);
}

void report_host_link(const std::string& output) {
  const Record record{.directory = working_directory(), .output = output, .phase = Phase::link};
  // If this fails, only a warning is lost.
  if (coming_summary() == Summary::follows)
    append_line(environment_value(kSummaryVariable), to_json_line(record));
}

}  // namespace nvcc_wrap
