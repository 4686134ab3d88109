#include "nvcc_wrap/repair/meaning/exchanges.h"

#include <bit>
#include <cstdlib>

#include "nvcc_wrap/base/lists.h"

namespace nvcc_wrap {
namespace {

constexpr std::int64_t kWarpSize = 32;

/// A load or store of shared memory, at `[base+offset]`.
struct SharedAccess {
  bool is_store = false;
  bool is_volatile = false;
  std::string_view base;
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

std::optional<SharedAccess> shared_access(const PtxStatement& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (!(opcode.starts_with("ld.") || opcode.starts_with("st.")) || !contains(opcode, ".shared"))
    return std::nullopt;
  const std::string_view address = between(instruction.text, "[", "]");
  std::string_view offset = after(address, "+");
  const std::int64_t sign = consume(offset, "-") ? -1 : 1;
  const std::uint64_t bits = leading_number(opcode.substr(opcode.rfind('.') + 2)).value_or(0);
  return SharedAccess{opcode.starts_with("st."), contains(opcode, ".volatile"),
                      address.substr(0, address.find('+')),
                      sign * static_cast<std::int64_t>(leading_number(offset).value_or(0)),
                      static_cast<std::int64_t>(bits / 8 *
                                                (contains(opcode, ".v4")   ? 4
                                                 : contains(opcode, ".v2") ? 2
                                                                           : 1))};
}

/// By how much each register grows from one thread to the next, where that is plain to see.
class ThreadStrides {
 public:
  void follow(const PtxStatement& instruction) {
    const std::vector<std::string_view> words =
        split(after(instruction.text, instruction.opcode), " \t\n,;");
    if (words.size() < 2) return;
    const std::int64_t first = of(words[1]);
    const std::string_view second = words.size() > 2 ? words[2] : "";
    const std::int64_t number = whole_number(second).value_or(0);
    const auto is = [&](std::string_view start) { return instruction.opcode.starts_with(start); };
    std::int64_t stride = is("mov.") || is("cvt.") ? first
                          : is("add.")             ? first + of(second)
                          : is("mul.")             ? first * number
                          : is("shl.")             ? first << std::min<std::int64_t>(number, 16)
                                                   : 0;
    if (stride > kLargest) stride = 0;
    strides_[words[0]] = stride;
  }

  std::int64_t of(std::string_view name) const {
    const auto found = strides_.find(name);
    return found == strides_.end() ? 0 : found->second;
  }

 private:
  static constexpr std::int64_t kLargest = 1024;
  std::map<std::string_view, std::int64_t> strides_{{"%tid.x", 1}};
};

/// How many cells apart the two are, if that is within a warp and each thread has one cell.
std::optional<std::uint64_t> lanes_between(const SharedAccess& store, const SharedAccess& load,
                                           const ThreadStrides& strides) {
  const std::int64_t distance = std::abs(store.offset - load.offset);
  const bool has_cells_of_its_own = strides.of(store.base) > store.bytes;
  if (store.base != load.base || !store.base.starts_with('%') || has_cells_of_its_own ||
      distance == 0 || distance >= kWarpSize * store.bytes)
    return std::nullopt;
  return distance / store.bytes;
}

/// What is left of a reduction or a scan once the compiler has dropped all its stores but the last:
/// loads from the neighbours 1, 2, 4 … lanes away.
bool ends_folded_steps(const SharedAccess& store, const std::vector<SharedAccess>& earlier,
                       const ThreadStrides& strides) {
  std::set<std::uint64_t> distances;
  for (const SharedAccess& load : earlier) {
    if (const auto lanes = load.is_store ? std::nullopt : lanes_between(store, load, strides))
      distances.insert(*lanes);
  }
  return distances.size() > 1 &&
         all_of(distances, [](std::uint64_t lanes) { return std::has_single_bit(lanes); });
}

bool exchanges_without_barrier(const PtxFunction& function) {
  // An exchange is a few lines long, and a kernel can have thousands of accesses.
  constexpr std::size_t kMostRemembered = 64;
  ThreadStrides strides;
  std::vector<SharedAccess> earlier;
  for (const PtxStatement& statement : function.statements) {
    if (statement.kind != PtxStatement::Kind::instruction) continue;
    if (statement.opcode.starts_with("bar") || statement.opcode.starts_with("membar"))
      earlier.clear();
    const auto access = shared_access(statement);
    if (access && !access->is_volatile) {
      const auto is_neighbours_store = [&](const SharedAccess& store) {
        return store.is_store && strides.of(store.base) == store.bytes &&
               lanes_between(store, *access, strides);
      };
      if (access->is_store ? ends_folded_steps(*access, earlier, strides)
                           : any_of(earlier, is_neighbours_store))
        return true;
      if (earlier.size() == kMostRemembered) earlier.erase(earlier.begin());
      earlier.push_back(*access);
    }
    if (!access || !access->is_store) strides.follow(statement);
  }
  return false;
}

}  // namespace

Words kernels_with_unguarded_exchange(const PtxSyntax& module) {
  Words kernels;
  for (const PtxFunction& kernel : module.functions) {
    if (kernel.is_kernel() &&
        any_of(module.reached_from({kernel.name}),
               [](const PtxFunction* one) { return exchanges_without_barrier(*one); }))
      kernels.emplace_back(kernel.name);
  }
  return kernels;
}

}  // namespace nvcc_wrap
