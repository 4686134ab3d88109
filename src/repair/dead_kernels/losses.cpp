#include "nvcc_wrap/repair/dead_kernels/losses.h"

#include "nvcc_wrap/base/names.h"
#include "nvcc_wrap/cuda/outline.h"

namespace nvcc_wrap {
namespace {

/// CUB asks the driver about a kernel that is meant to be empty.
bool is_meant_to_be_empty(std::string_view name) {
  // allow=old-api adds this one, only to find its module.
  if (contains(name, "nvcc_wrap_anchor")) return true;
  return contains(name, "cub::") && contains(name, "EmptyKernel");
}

/// These libraries choose their kernels by the list of architectures, on the host's side too.
bool is_librarys_own(std::string_view name) {
  return name.starts_with("cub::") || name.starts_with("thrust::") || name.starts_with("_ZN3cub") ||
         name.starts_with("_ZN6thrust");
}

/// An assertion that the working kernel has too is about its arguments, and need not fire.
bool is_loud(const Life& dead, int stops_when_alive) {
  return dead.stops > 0 && (!dead.branches || dead.stops > stops_when_alive);
}

bool uses_instruction(const PtxSyntax& module, const Life& life, const Words& subjects) {
  return any_of(module.reached_from({life.symbol}), [&](const PtxFunction* function) {
    return any_of(function->statements, [&](const PtxStatement& statement) {
      return any_of(subjects, [&](const std::string& subject) {
        return contains(statement.opcode, subject.substr(0, subject.find(' ')));
      });
    });
  });
}

std::set<std::string> kernels_behind(const Reason& failure, const PtxSyntax& module,
                                     const Lives& lives) {
  std::set<std::string> names;
  for (const Overflow& overflow : failure.overflows) {
    if (!overflow.kernel.empty()) names.insert(stable_name(overflow.kernel));
  }
  for (const auto& [name, life] : lives) {
    if (!failure.is_limit() && uses_instruction(module, life, failure.subjects)) names.insert(name);
  }
  return names;
}

bool have_same_text(const Declarations& a, const Declarations& b) {
  return std::ranges::equal(a, b, [](const Declaration* one, const Declaration* other) {
    return one->body == other->body;
  });
}

/// It errs towards yes, which at worst refuses a repair.
bool seems_to_work(const Declarations& closure) {
  const auto is_harmless_call = [&](std::string_view name) {
    return is_one_of(name, {"__assert_fail", "__brkpt", "__trap", "if", "printf", "void"}) ||
           any_of(closure, [&](const Declaration* one) { return one->name.text == name; });
  };
  return any_of(closure, [&](const Declaration* one) {
    const Tokens body = one->kind == Declaration::Kind::function ? one->body : Tokens();
    for (std::size_t at = 1; at < body.size(); ++at) {
      const bool is_call = body[at].text == "(" && body[at - 1].is_name();
      if (is_call ? !is_harmless_call(body[at - 1].text)
                  : is_one_of(body[at].text, {"=", "[", "*", "->", "+", "-"}))
        return true;
    }
    return false;
  });
}

bool holds_any(const Declarations& closure, const std::vector<Place>& places) {
  return any_of(closure, [&](const Declaration* one) {
    return !one->body.empty() && any_of(places, [&](const Place& place) {
      return place.file == one->name.file && place.line >= one->name.line &&
             place.line <= one->body.back().line;
    });
  });
}

}  // namespace

bool has_dead_kernel(const Lives& lives) {
  return any_of(lives, [](const auto& entry) {
    return !entry.second.works && !is_meant_to_be_empty(entry.first);
  });
}

std::size_t count_revived(const Lives& before, const Lives& after) {
  return std::ranges::count_if(after, [&](const auto& entry) {
    const auto& [name, life] = entry;
    if (!life.works || !life.is_kernel || is_librarys_own(name)) return false;
    return !before.contains(name) || !before.at(name).works;
  });
}

bool defines_other_kernels(const Preprocessed& pass, const Lives& lives) {
  std::set<std::string, std::less<>> names;
  for (const auto& [name, life] : lives) names.insert(unqualified_name(life.symbol));
  return any_of(outline_of(pass), [&](const Declaration& one) {
    return is_kernel_definition(one) && !names.contains(one.name.text);
  });
}

KernelLosses losses_between(const PtxSyntax& meant, const Lives& substitute,
                            const Reason* failure) {
  const Lives before = lives_in(meant);
  const std::set<std::string> culprits =
      failure ? kernels_behind(*failure, meant, before) : std::set<std::string>();
  KernelLosses losses;
  for (const auto& [name, life] : before) {
    const auto now = substitute.find(name);
    const bool is_absent = now == substitute.end();
    // A function may well have nothing to do on some GPUs, if it only waits or works out a value.
    if (!life.is_kernel && !life.writes) continue;
    // A function that is absent fails the link, which is loud enough.
    if (!life.works || (is_absent ? !life.is_kernel || is_librarys_own(name) : now->second.works))
      continue;
    using enum DeadKernel::Part;
    losses.dead.push_back({life.symbol, !is_absent && is_loud(now->second, life.stops),
                           culprits.contains(name)       ? cause
                           : failure && culprits.empty() ? unknown
                                                         : none});
  }
  return losses;
}

KernelLosses losses_by_source(const UncompiledSource& meant, const Preprocessed& substitute_pass,
                              const Lives& substitute) {
  const std::vector<Declaration> before = outline_of(meant.pass);
  const std::vector<Declaration> now = outline_of(substitute_pass);
  const bool is_culprit_known =
      any_of(before, [&](const Declaration& one) { return holds_any({&one}, meant.errors); });
  const auto part_of = [&](const Declarations& closure) {
    using enum DeadKernel::Part;
    return holds_any(closure, meant.errors)           ? cause
           : is_culprit_known || meant.errors.empty() ? none
                                                      : unknown;
  };
  KernelLosses losses;
  for (const auto& [name, life] : substitute) {
    if (life.works) continue;
    // A template's arguments name its functor, or the function that holds its lambda.
    const Names words = identifiers(name);
    const Declarations closure = closure_of(before, words);
    const DeadKernel::Part part = part_of(closure);
    if ((seems_to_work(closure) && !have_same_text(closure, closure_of(now, words))) ||
        (part == DeadKernel::Part::cause && meant.works_elsewhere(name)))
      losses.dead.push_back({life.symbol, is_loud(life, life.stops), part});
  }
  for (const Declaration& kernel : before) {
    if (!is_kernel_definition(kernel)) continue;
    const Declarations closure = closure_of(before, {kernel.name.text});
    const Declaration* same = find_first(now, [&](const Declaration& other) {
      return is_kernel_definition(other) && other.name == kernel.name;
    });
    if (!same && seems_to_work(closure))
      losses.dead.push_back({std::string(kernel.name.text), false, part_of(closure)});
  }
  return losses;
}

}  // namespace nvcc_wrap
