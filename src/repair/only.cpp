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

Reach gpus_not_written_for(const Request& request) {
  if (!request.is_narrowed() || !request.arch_chosen || !request.has_sources) return {};
  const Targets asked = targets_of(request.asked);
  return filtered(request.native_gpus(), [&](Capability gpu) {
    return !serving(asked, gpu) && all_of(asked, [&](const Target& target) {
      return target.code.arch.capability() > gpu || target.arch.suffix != Suffix::none;
    });
  });
}

void leave_out_inputs_for_newer_gpus(Request& request) {
  if (!request.is_narrowed()) return;
  const Capability newest = *request.policy.named_gpus.rbegin();
  const auto is_for_newer = [&](const DeviceObject& input) {
    return all_of(input.images, [&](Code image) { return image.arch.capability() > newest; });
  };
  if (!all_of(request.link_inputs, is_for_newer)) std::erase_if(request.link_inputs, is_for_newer);
}

}  // namespace nvcc_wrap
