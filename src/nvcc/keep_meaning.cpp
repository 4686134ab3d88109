#include "nvcc_wrap/nvcc/keep_meaning.h"

#include <fmt/format.h>

#include "nvcc_wrap/nvcc/ptx_marks.h"

namespace nvcc_wrap {
namespace {

/// C sources read it too, and -Wundef and -Werror must find nothing in it.
std::string meaning_header(const Meanings& meanings, const Targets& targets,
                           const std::optional<StepFilter>& filter) {
  // A cache in front of nvcc cannot see the filter, so this text has to tell builds apart.
  std::string text = fmt::format(
      "/* Written by nvcc-wrap: the source sees the architectures that it was asked for.\n"
      "   {} */\n#pragma GCC system_header\n",
      filter ? join(filter->arguments, " ") : "");
  if (meanings.empty()) return text;
  text += fmt::format(
      "#ifdef __CUDA_ARCH_LIST__\n#undef __CUDA_ARCH_LIST__\n#define __CUDA_ARCH_LIST__ "
      "{}\n#endif\n"
      "#ifndef __CUDA_ARCH__\n",
      arch_list_of(targets));
  for (const auto& [carrier, meaning] : meanings) {
    text +=
        fmt::format("#elif __CUDA_ARCH__ == {}\n#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {}\n",
                    carrier.number * 10, meaning.number * 10);
  }
  return text + "#endif\n";
}

bool lto_would_change_meaning(const Command& command, const Targets& targets) {
  return any_of(targets, [&](const Target& target) {
    const bool crosses_lockstep =
        has_lockstep_warps(target.arch) && !has_lockstep_warps(target.code.arch);
    // Beside -dlto, one number stands for both the source's architecture and the code's.
    if (needs_arch_shorthand(command)) return target.arch.number != target.code.arch.number;
    return target.code.kind == CodeKind::lto && crosses_lockstep;
  });
}

/// A link can make code for any later GPU from the PTX, as it could from the LTO code.
Targets without_lto(const Command& command, const Toolkit& toolkit, const Targets& targets) {
  Targets plain;
  for (const Target& target : targets) {
    const bool is_lto = target.code.kind == CodeKind::lto || needs_arch_shorthand(command);
    add_once(plain, is_lto && !target.is_ptx() ? proof_of(target) : target);
    const Target ptx =
        with_meaning(toolkit, {CodeKind::ptx, target.code.arch.plain()}, target.arch);
    Targets with_ptx = plain;
    add_once(with_ptx, ptx);
    append(with_ptx, targets);
    const bool has_ptx =
        any_of(plain, [&](const Target& one) { return one.is_ptx() && one.arch == target.arch; });
    if (is_lto && !has_ptx && assign_carriers(toolkit, with_ptx)) add_once(plain, ptx);
  }
  return plain;
}

}  // namespace

Spelling spell(const Command& command, const Toolkit& toolkit, const Recipe& recipe) {
  Targets targets = recipe.targets.value_or(Targets());
  const bool has_sources = !command.cuda_sources().empty();
  const bool has_retired_lto = any_of(targets, [&](const Target& target) {
    return target.code.kind == CodeKind::lto && needs_carrier(toolkit, target);
  });
  Spelling spelling;
  spelling.replaces_lto =
      has_sources && (has_retired_lto || lto_would_change_meaning(command, targets));
  if (spelling.replaces_lto) targets = without_lto(command, toolkit, targets);
  spelling.carried = assign_carriers(toolkit, targets).value_or(Carried{targets});

  const PtxMarks marks{.meanings = spelling.carried.meanings,
                       .oldest = toolkit.oldest_virtual(),
                       .lockstep_if_possible = recipe.lockstep,
                       .needs_lockstep = recipe.additions.needs_lockstep,
                       .only_where_it_shows = command.phase() == Phase::ptx};
  if (has_sources && command.phase() != Phase::preprocess) spelling.filter = filter_for(marks);
  if (spelling.filter || !marks.meanings.empty())
    spelling.header = meaning_header(marks.meanings, targets, spelling.filter);
  return spelling;
}

Edit ask_for(const Command& command, const Spelling& spelling) {
  Edit edit = retarget(command, spelling.carried.targets);
  if (!spelling.replaces_lto) return edit;
  edit.insert = target_flags({}, spelling.carried.targets);
  if (command.has(Role::link_time_optimization)) {
    append(edit.removed, {Role::link_time_optimization, Role::relocatable});
    edit.insert.emplace_back("-rdc=true");
  }
  return edit;
}

}  // namespace nvcc_wrap
