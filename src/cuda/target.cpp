#include "nvcc_wrap/cuda/target.h"

#include <fmt/ranges.h>

#include <set>

#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/base/strings.h"

namespace nvcc_wrap {

Arch virtual_arch_of(Arch real) {
  return real.number == 21 ? Arch{20} : real;
}

Target cubin_target(Arch arch) {
  return {virtual_arch_of(arch), {CodeKind::cubin, arch}};
}

Target ptx_target(Arch arch) {
  return {arch, {CodeKind::ptx, arch}};
}

Target proof_of(const Target& target) {
  return {target.arch, {CodeKind::cubin, target.code.arch}};
}

std::string gencode_value(const Target& target) {
  return fmt::format("arch={},code={}", compute_name(target.arch), to_string(target.code));
}

std::string arch_list_of(const Targets& targets) {
  std::set<int> numbers;
  for (const Target& target : targets) numbers.insert(target.arch.number * 10);
  return fmt::to_string(fmt::join(numbers, ","));
}

std::string describe(const Target& target) {
  std::string code = target.is_ptx() ? "PTX " + dotted(target.code.arch) : to_string(target.code);
  if (target.arch.number == virtual_arch_of(target.code.arch).number) return code;
  return fmt::format("{} (from {})", code, compute_name(target.arch));
}

std::string describe(const Targets& targets) {
  Words names;
  for (const bool ptx : {false, true}) {
    for (const Target& target : targets) {
      // Its cubin has already said where it is from.
      const bool is_told = ptx && has(targets, proof_of(target));
      if (target.is_ptx() == ptx)
        add_once(names, describe(is_told ? ptx_target(target.code.arch) : target));
    }
  }
  return join(names, ", ");
}

std::string brief_names(const Targets& targets) {
  return describe(filtered(targets, [&](const Target& target) {
    const auto is_its_cubin = [&](const Target& other) {
      return !other.is_ptx() && other.arch == target.arch;
    };
    return !target.is_ptx() || !any_of(targets, is_its_cubin);
  }));
}

}  // namespace nvcc_wrap
