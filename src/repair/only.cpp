#include "nvcc_wrap/repair/only.h"

#include "nvcc_wrap/cuda/facts.h"

namespace nvcc_wrap {

bool is_wanted(const Request& request, const Target& target) {
  if (!request.is_narrowed()) return true;
  if (target.is_ptx()) return false;
  // An object can need both a cubin and code for link-time optimisation.
  Targets rivals = targets_of(request.asked);
  std::erase_if(rivals, [&](const Target& other) { return other.code.kind != target.code.kind; });
  return any_of(request.native_gpus(), [&](Capability gpu) {
    const auto alias = other_name({gpu.number});
    const auto image = serving(rivals, gpu);
    return (image || !alias ? image : serving(rivals, alias->capability())) == target;
  });
}

Targets cubins_for_wanted_ptx(const Request& request) {
  const Targets asked = targets_of(request.asked);
  const auto is_lto = [](const Target& target) { return target.code.kind == CodeKind::lto; };
  if (!request.is_narrowed() || any_of(asked, is_lto)) return {};
  Targets cubins;
  for (const Capability gpu : request.native_gpus()) {
    const auto image = serving(asked, gpu);
    if (!image || !image->is_ptx()) continue;
    const Target cubin = proof_of(*image);
    if (runs_on(cubin.code, gpu) && request.toolkit.supports(cubin)) add_once(cubins, cubin);
  }
  return cubins;
}

}  // namespace nvcc_wrap
