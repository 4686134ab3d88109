#include "nvcc_wrap/repair/dead_kernels/rules.h"

#include "nvcc_wrap/cuda/facts.h"
#include "nvcc_wrap/repair/meaning/meanings.h"

namespace nvcc_wrap {
namespace {

using Concern = Examination::Concern;

/// Only a kernel that stops loudly, and is sure not to be the one that failed, may be built dead.
bool is_intolerable(const DeadKernel& kernel) {
  return !kernel.is_loud || kernel.part != DeadKernel::Part::none;
}

Refusal stub_refusal(const Substitution& targets, const Reason& reason, Capability gpu,
                     const DeadKernel& kernel) {
  // PTX fails only as the cubin that it would become.
  const Target meant = reason.is_from_source() ? proof_of(targets.meant) : targets.meant;
  return {Refusal::Kind::stub, meant, reason, {"", gpu}, kernel.symbol, targets.substitute};
}

Refusal meaning_refusal(const Substitution& targets, const Reason& reason, Capability gpu,
                        const std::string& failed_check) {
  Refusal refusal = stub_refusal(targets, reason, gpu, {});
  refusal.kind = Refusal::Kind::other_meaning;
  refusal.detail = failed_check;
  return refusal;
}

class Rules {
 public:
  Rules(Plan& plan, const Coverage& coverage)
      : plan_(plan), coverage_(coverage), request_(coverage.request) {}

  void apply() {
    for (const Capability gpu : plan_.runs_on) {
      const Target image = image_for(request_, plan_.targets, gpu).value();
      if (const Casualty* casualty = coverage_.failed_for(gpu))
        judge_handover(gpu, {casualty->asked.target, image});
      if (const auto meant = meant_for(request_, gpu)) judge_handover(gpu, {*meant, image});
      if (!asked_image_for(request_, gpu) && !request_.asked.empty() &&
          request_.native_gpus().contains(gpu))
        name_kernels_for_newer_gpus(gpu, image);
      if (gpu != kFutureGpus) images_.emplace(image.arch, Image{image, gpu});
    }
    for (const Change& change : plan_.changes) {
      // A target that stood in for a retired one was asked for as well.
      const bool was_asked = change.from && any_of(request_.asked, [&](const AskedTarget& asked) {
                               return asked.target.arch == change.from->arch;
                             });
      if (was_asked && !change.to && change.reason.is_from_source())
        require_failed_kernel_alive(change);
    }
  }

 private:
  struct Image {
    Target target;
    Capability gpu;  ///< One that runs it.
  };

  /// Null if the two are the same code, or until they have been examined.
  const KernelLosses* ask(const Examination& examination) {
    if (examination.targets.meant.arch == examination.targets.substitute.arch) return nullptr;
    const auto known = coverage_.evidence.losses.find(examination);
    if (known != coverage_.evidence.losses.end()) return &known->second;
    if (coverage_.evidence.has_good_build()) add_once(plan_.to_examine, examination);
    return nullptr;
  }

  void judge_handover(Capability gpu, const Substitution& handover) {
    const KernelLosses* losses = ask({handover, Concern::handover});
    if (!losses) return;
    const Reason reason = reason_for(handover);
    if (const auto refusal = handover_refusal(coverage_.evidence, handover, reason, gpu))
      return refuse(*refusal);
    for (const DeadKernel& kernel : losses->dead)
      plan_.warn(KernelWarning::Kind::stops, kernel.symbol, gpu);
    if (!losses->source_differs) return;
    if (!coverage_.step_back(gpu, handover.substitute)) {
      if (handover.meant.arch < handover.substitute.arch) add_gpu(plan_.raises, handover, gpu);
    } else if (losses->host_reads_capability) {
      refuse(meaning_refusal(handover, reason, gpu,
                             "the source differs there, and the host code reads the GPU's compute "
                             "capability, so it may launch kernels for the code that is gone"));
    }
  }

  /// Without our code the GPU had none, and a launch failed. Now such a kernel does nothing.
  void name_kernels_for_newer_gpus(Capability gpu, const Target& image) {
    const Target newest = std::ranges::max(targets_of(request_.asked));
    const KernelLosses* losses = ask({{newest, image}, Concern::leftover});
    if (!losses) return;
    for (const DeadKernel& kernel : losses->dead) {
      if (!kernel.is_loud) plan_.warn(KernelWarning::Kind::does_nothing, kernel.symbol, gpu);
    }
  }

  /// To drop a target for a kernel's sake is no repair if what remains has that kernel dead.
  void require_failed_kernel_alive(const Change& drop) {
    for (const auto& [arch, image] : images_) {
      const Substitution targets{*drop.from, image.target};
      const KernelLosses* losses = ask({targets, Concern::leftover});
      if (!losses) continue;
      for (const DeadKernel& kernel : losses->dead) {
        if (kernel.part == DeadKernel::Part::cause)
          refuse(stub_refusal(targets, drop.reason, image.gpu, kernel));
      }
    }
  }

  Reason reason_for(const Substitution& handover) const {
    const auto last_change = [&](auto is_wanted) {
      return find_last(plan_.changes, [&](const Change& one) {
        return one.from && is_wanted(one) && one.reason.cause != Cause::unlisted_gpu;
      });
    };
    // A retired target first gets newer code, and it is that which the source can fail for.
    const Change* change = last_change([&](const Change& one) {
      return one.from->arch == handover.meant.arch && one.reason.is_from_source();
    });
    if (!change)
      change = last_change([&](const Change& one) { return one.from == handover.meant; });
    return change ? change->reason : Reason{Cause::named_gpu};
  }

  void refuse(const Refusal& refusal) {
    // If the substitute turns out to fail, it goes too and nothing runs its dead kernel.
    const Target substitute = refusal.substitute.value();
    if (!plan_.refusal && assembles(request_.phase) && substitute.is_cubin() &&
        !coverage_.evidence.has_verdict(substitute))
      add_once(plan_.to_prove, substitute);
    plan_.refuse(refusal);
  }

  Plan& plan_;
  const Coverage& coverage_;
  const Request& request_;
  std::map<Arch, Image> images_;  ///< What GPUs will run, by virtual architecture.
};

}  // namespace

std::optional<Refusal> handover_refusal(const Evidence& evidence, const Substitution& handover,
                                        const Reason& reason, Capability gpu) {
  const auto known = evidence.losses.find({handover, Concern::handover});
  if (known == evidence.losses.end()) return std::nullopt;
  const KernelLosses& losses = known->second;
  if (const DeadKernel* kernel = find_first(losses.dead, is_intolerable))
    return stub_refusal(handover, reason, gpu, *kernel);
  if (losses.failed_check) return meaning_refusal(handover, reason, gpu, *losses.failed_check);
  return std::nullopt;
}

void apply_dead_kernel_rules(Plan& plan, const Coverage& coverage) {
  if (!plan.changes.empty() && coverage.request.makes_device_code()) Rules(plan, coverage).apply();
}

}  // namespace nvcc_wrap
