#pragma once

#include <sys/types.h>

#include "nvcc_wrap/base/process.h"
#include "nvcc_wrap/settings/flags.h"

namespace nvcc_wrap {

// A cache that stands before us sees neither our settings, nor the toolkit, nor the targets that
// are really built. So it must never store a result.

struct RunningCache {
  pid_t process = 0;
  std::string program;
};

/// The ccache or sccache that started us, perhaps through a script or a compiler's driver.
std::optional<RunningCache> cache_above();

/// Makes a ccache that has called us the launcher in `flags`. Returns a status if this call is to
/// end at once. Throws Error where the cache cannot be kept from storing the result.
std::optional<ExitStatus> move_cache_behind(ParsedFlags& flags);

}  // namespace nvcc_wrap
