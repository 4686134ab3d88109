#pragma once

#include "nvcc_wrap/repair/request.h"

namespace nvcc_wrap {

/// Whether the only setting leaves `target` in: it is the native code that a listed GPU would have
/// run from the whole list, so that GPU still gets exactly what the author meant.
bool is_wanted(const Request& request, const Target& target);

/// For each listed GPU that would have run PTX of its own generation, that PTX's cubin. The GPU
/// then gets the same source as before, and so do files that ask for the cubin instead.
Targets cubins_for_wanted_ptx(const Request& request);

/// The listed GPUs that the asked targets leave out on purpose, as in a project's Hopper path: all
/// are for newer GPUs, or have a suffix. None unless the only setting is on.
Reach gpus_not_written_for(const Request& request);

/// Objects of such files take no part in a device link for the listed GPUs.
void leave_out_inputs_for_newer_gpus(Request& request);

}  // namespace nvcc_wrap
