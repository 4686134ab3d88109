#include "nvcc_wrap/nvcc/compiler.h"

#include <unistd.h>

#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"

namespace nvcc_wrap {

std::string HeldFile::text() const {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

bool Run::crashed() const {
  return !succeeded() &&
         (result.status.tells_of_signal() || diagnostics.first(Finding::Kind::crash));
}

bool Run::was_rejected() const {
  return !succeeded() && diagnostics.first(Finding::Kind::unsupported_arch);
}

bool Run::holds_whole_files() const {
  if (succeeded() || shows_failed_step()) return true;
  // Under --threads, a step that failed is listed like the others. A tool that stops at a fault in
  // the source leaves no output, but one that is killed or runs out of disk may leave half.
  const auto is_in_source = [](const Finding& error) {
    return error.is_limit() || error.kind == Finding::Kind::instruction ||
           error.kind == Finding::Kind::source_error;
  };
  const std::vector<Finding> errors = diagnostics.errors();
  return !crashed() && !errors.empty() && all_of(errors, is_in_source);
}

std::vector<const Run*> Compiler::run_some(const std::vector<Job>& jobs) {
  std::vector<const Run*> finished;
  for (Run& run : execute(jobs)) {
    run.index = runs_.size();
    finished.push_back(&runs_.emplace_back(std::move(run)));
  }
  return finished;
}

}  // namespace nvcc_wrap
