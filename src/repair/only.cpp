#include "nvcc_wrap/repair/only.h"

#include "nvcc_wrap/cuda/facts.h"

namespace nvcc_wrap {
namespace {

/// PTX that has no cubin counts as its cubin. Two files with the same __CUDA_ARCH_LIST__ then still
/// have the same afterwards, whichever kind of code each asks for, and their Thrust types link.
Targets native_forms(const Request& request) {
  const Targets asked = targets_of(request.asked);
  Targets native = filtered(asked, [](const Target& target) { return !target.is_ptx(); });
  if (!all_of(native, std::mem_fn(&Target::is_cubin))) return native;  // LTO code has no cubin.
  const Targets cubins = native;
  for (const Target& target : asked) {
    const bool has_cubin = any_of(cubins, [&](const Target& cubin) {
      return cubin.arch.number == target.arch.number ||
             cubin.code.arch.number == target.arch.number;
    });
    if (!has_cubin && request.toolkit.supports(proof_of(target)))
      add_once(native, proof_of(target));
  }
  return native;
}

bool serves(const Target& target, const Targets& rivals, Capability gpu) {
  const auto alias = other_name({gpu.number});
  const auto image = serving(rivals, gpu);
  return (image || !alias ? image : serving(rivals, alias->capability())) == target;
}

}  // namespace

Targets narrowed_targets(const Request& request) {
  const Targets native = native_forms(request);
  const Reach gpus = request.native_gpus();
  return filtered(native, [&](const Target& target) {
    // An object can need both a cubin and code for link-time optimisation.
    const Targets rivals =
        filtered(native, [&](const Target& other) { return other.code.kind == target.code.kind; });
    return any_of(gpus, [&](Capability gpu) { return serves(target, rivals, gpu); });
  });
}

}  // namespace nvcc_wrap
