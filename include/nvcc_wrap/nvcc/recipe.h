#pragma once

#include <map>
#include <optional>
#include <set>

#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/cuda/target.h"
#include "nvcc_wrap/nvcc/options.h"
#include "nvcc_wrap/nvcc/step_filter.h"

namespace nvcc_wrap {

/// In a flag or an input of Additions, this stands for the folder that holds its files.
inline constexpr std::string_view kFilesFolder = "{files}";

/// What we add to the user's command, apart from its targets.
struct Additions {
  Words pre_includes;         ///< The text of headers that every source is to include first.
  Words flags;                ///< These go last, where they override the user's.
  std::vector<Role> removed;  ///< The user's options that are left out.
  std::vector<StepFilter> filters;
  Words inputs;                              ///< More files for a link.
  std::map<std::string, std::string> files;  ///< Their text, by name. They go into one folder.
  bool needs_lockstep = false;  ///< The code counts on a warp's threads staying together.

  void add(const Additions& more) {
    needs_lockstep |= more.needs_lockstep;
    for (const std::string& header : more.pre_includes) add_once(pre_includes, header);
    append(flags, more.flags);
    append(removed, more.removed);
    for (const StepFilter& filter : more.filters) add_once(filters, filter);
    append(inputs, more.inputs);
    files.insert(more.files.begin(), more.files.end());
  }
  bool operator==(const Additions&) const = default;
};

/// How a run of nvcc differs from the user's command.
struct Recipe {
  std::optional<Targets> targets;  ///< Without any, the architecture flags stay as written.
  Additions additions;
  /// Virtual architectures from 7.0 on that take the place of older ones, and so are to keep a
  /// warp's threads together if they can.
  std::set<Arch> lockstep;

  bool is_users_own() const { return *this == Recipe{}; }
  bool operator==(const Recipe&) const = default;
};

}  // namespace nvcc_wrap
