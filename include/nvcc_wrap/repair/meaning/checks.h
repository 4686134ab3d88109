#pragma once

#include "nvcc_wrap/cuda/preprocessed.h"
#include "nvcc_wrap/cuda/user_sources.h"

namespace nvcc_wrap {

// What is checked in the preprocessed source where a GPU gets another meaning. Each check returns
// a sentence that says what went wrong. `meant` and `used` are the device passes before and after.

/// A macro, constant or type on which host and device code agreed, and no longer do.
std::optional<std::string> find_new_disagreement(const Preprocessed& host,
                                                 const Preprocessed& meant,
                                                 const Preprocessed& used,
                                                 const UserSources& sources);

/// False if only the bodies of kernels and device functions differ, which host code cannot see.
bool differ_outside_device_code(const Preprocessed& meant, const Preprocessed& used);

/// An #if chain in a kernel's code that took a branch with work in it, and now takes none.
std::optional<std::string> find_skipped_chain(const Preprocessed& meant, const Preprocessed& used,
                                              const SourceReader& read_source);

/// Such host code may size its launches for the source that the GPU was meant to run.
bool reads_gpu_capability(const Preprocessed& host);

}  // namespace nvcc_wrap
