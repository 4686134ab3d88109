#pragma once

#include "nvcc_wrap/base/process.h"

namespace nvcc_wrap {

// Old projects also use removed API in files that GCC compiles, which nvcc never sees. The hook
// catches cc1 and cc1plus, which reaches a GCC of any name or path. A compile always runs as it is
// first, so a file that needs no remedy is never read by us. Each may become the real program.

/// For a build that allows the remedy.
ExitStatus run_host_compile(const ProcessSpec& compile);

/// For one that does not. The compile has failed, and the user has seen its errors.
ExitStatus look_at_failed_compile(const ProcessSpec& compile);

/// For ccache or sccache before the host compiler. Neither can see a remedy, so a file that may
/// need one is compiled again without the cache.
ExitStatus run_cached_host_compile(ProcessSpec cache);

}  // namespace nvcc_wrap
