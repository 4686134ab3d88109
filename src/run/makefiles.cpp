#include "nvcc_wrap/run/makefiles.h"

#include <getopt.h>

#include <array>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"

namespace nvcc_wrap {
namespace {

namespace fs = std::filesystem;

/// Removes the name that `text` starts with.
std::string take_variable_name(std::string_view& text) {
  std::string name(text.begin(), std::find_if_not(text.begin(), text.end(), is_identifier_char));
  text.remove_prefix(name.size());
  return name;
}

/// The first word of `command` that ends in /nvcc.
std::string nvcc_in(std::string_view command) {
  for (const std::string_view word : split(command, " \t;&|'\",=@[]")) {
    if (word.ends_with("/nvcc")) return std::string(word);
  }
  return "";
}

bool is_absent_toolkit(const std::string& folder) {
  return folder.empty() || (folder.starts_with('/') && !is_regular_file(folder + "/bin/nvcc") &&
                            !is_regular_file(folder + "/include/cuda.h"));
}

}  // namespace

Makefiles Makefiles::read_by(Words command) {
  constexpr auto kOptions = std::to_array<option>({{"directory", required_argument, nullptr, 'C'},
                                                   {"file", required_argument, nullptr, 'f'},
                                                   {"makefile", required_argument, nullptr, 'f'},
                                                   {}});
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  Makefiles makefiles;
  Words files;
  optind = 0;
  for (int kind = 0; (kind = getopt_long(static_cast<int>(argv.size()), argv.data(),
                                         "-:C:f:E:I:o:W:O::", kOptions.data(), nullptr)) != -1;) {
    if (kind == 'C') makefiles.folder_ = fs::path(makefiles.folder_) / optarg;
    if (kind == 'f') files.emplace_back(optarg);
    std::string_view operand = kind == 1 ? optarg : "";
    const std::string name = take_variable_name(operand);
    if (consume(operand, "=")) makefiles.on_command_line_[name] = operand;
  }
  makefiles.folder_ = real_path(makefiles.folder_);
  makefiles.outright_["CURDIR"] = {makefiles.folder_};
  for (const char* name : {"/GNUmakefile", "/makefile", "/Makefile"}) {
    if (files.empty() && is_regular_file(makefiles.folder_ + name)) files = {name + 1};
  }
  for (const std::string& file : files) makefiles.is_whole_ &= makefiles.include(file);
  return makefiles;
}

bool Makefiles::include(const std::string& name) {
  constexpr Bytes kMostRead = 1 << 20;
  Words paths = transformed(expand(name, {}), [&](const std::string& path) {
    return (fs::path(folder_) / path).native();
  });
  // An unknown start, as in $(TOP)/common.mk, is nearly always this folder or one above it.
  for (fs::path above = folder_; paths.empty() && above.has_relative_path();
       above = above.parent_path()) {
    const std::string guess = above.native() + "/" + name.substr(name.find_last_of(")}") + 1);
    if (is_regular_file(guess)) paths = {guess};
  }
  for (const std::string& path : paths) {
    if (!files_.insert(real_path(path)).second) continue;
    // CMake's are many and large, and take nothing from the environment.
    if (const auto text = read_file(path, kMostRead);
        text && !text->starts_with("# CMAKE generated"))
      read(*text);
  }
  return any_of(paths, is_regular_file);
}

void Makefiles::read(std::string_view makefile) {
  // After `ifndef NVCC` or the like, a plain assignment is a default too.
  std::set<std::string_view> tested;
  for (std::string_view line : split(makefile, "\n")) {
    line = trim(line.substr(0, line.find('#')));
    std::string command(line);
    if (consume(line, "export ") || consume(line, "-")) line = trim(line);
    const std::string name = take_variable_name(line);
    line = trim(line);
    const bool is_default = consume(line, "?=");
    if (is_default || consume(line, "=") || consume(line, ":=") || consume(line, "::=")) {
      (is_default || tested.contains(name) ? defaults_ : outright_)[name].emplace(trim(line));
      if (!nvcc_in(line).empty()) commands_with_nvcc_.insert("$(" + name + ")");
    } else if (is_one_of(name, {"ifdef", "ifndef", "ifeq", "ifneq"})) {
      for (const std::string_view word : split(line, " \t$(){},'\"")) tested.insert(word);
    } else if (is_one_of(name, {"include", "sinclude"})) {
      for (const std::string_view file : split(line, " \t")) {
        if (!file.ends_with(".d") && !include(std::string(file)) && command.starts_with("include"))
          is_whole_ = false;
      }
    } else if (std::erase(command, '"'); !nvcc_in(command).empty()) {
      commands_with_nvcc_.insert(nvcc_in(command));
    }
  }
}

bool Makefiles::can_be_given(const std::string& name, const Variables& ours) const {
  if (!defaults_.contains(name)) return !outright_.contains(name) && is_whole_;
  // A command's default may have flags, which only missing_nvccs() can keep.
  return name != "NVCC" && all_of(defaults_.at(name), [&](const std::string& written) {
           const Words folders = expand(written, ours);
           return !folders.empty() && all_of(folders, is_absent_toolkit);
         });
}

std::vector<MissingNvcc> Makefiles::missing_nvccs(const std::string& toolkit,
                                                  const Variables& ours) const {
  std::vector<MissingNvcc> missing;
  for (const std::string& command : commands_with_nvcc_) {
    Words paths = transformed(expand(command, ours), nvcc_in);
    // The flags after it may be beyond us.
    if (paths.empty() && command.ends_with(')')) {
      for (const std::string& value : values_of(command.substr(2, command.size() - 3), ours)) {
        const Words each = expand(nvcc_in(value), ours);
        append(paths, each.empty() ? Words{""} : each);
      }
    }
    if (!paths.empty() && all_of(paths, [](const std::string& path) {
          return path.starts_with('/') && !is_regular_file(path);
        }))
      missing.push_back(trace(paths.front(), toolkit, ours));
  }
  return missing;
}

MissingNvcc Makefiles::trace(const std::string& path, const std::string& toolkit,
                             const Variables& ours) const {
  const std::string nvcc = toolkit + "/bin/nvcc";
  Words names;
  for (const auto* assigned : {&defaults_, &outright_}) {
    for (const auto& [name, values] : *assigned) names.push_back(name);
  }
  for (const auto& [name, value] : on_command_line_) names.push_back(name);
  // Others follow the one in which the path is written out.
  std::stable_partition(names.begin(), names.end(), [&](const std::string& name) {
    return any_of(values_of(name, ours),
                  [](const std::string& value) { return value.starts_with('/'); });
  });
  // The toolkit's folder is best, since the headers and libraries follow it.
  for (const std::string_view rest : {"/bin/nvcc", "bin/nvcc", "/nvcc", ""}) {
    for (const std::string& name : names) {
      for (const std::string& value : expand("$(" + name + ")", ours)) {
        if ((rest.empty() ? nvcc_in(value) : value + std::string(rest)) != path) continue;
        // A folder that is there, as in PREFIX ?= /usr/local, may have other uses.
        if (!rest.empty() && !real_path(value).empty()) continue;
        const bool is_default = defaults_.contains(name) && !outright_.contains(name) &&
                                !on_command_line_.contains(name) && environment_value(name).empty();
        const std::size_t kept = nvcc.size() - std::min(rest.size(), nvcc.size() - toolkit.size());
        return {path, name, rest.empty() ? replace_all(value, path, nvcc) : nvcc.substr(0, kept),
                is_default};
      }
    }
  }
  return {path};
}

std::set<std::string> Makefiles::values_of(const std::string& name, const Variables& ours) const {
  if (on_command_line_.contains(name)) return {on_command_line_.at(name)};
  std::set<std::string> values;
  const std::string inherited = ours.contains(name) ? ours.at(name) : environment_value(name);
  if (inherited.empty() && defaults_.contains(name)) values = defaults_.at(name);
  if (outright_.contains(name)) values.insert(outright_.at(name).begin(), outright_.at(name).end());
  if (!inherited.empty() && (!outright_.contains(name) || defaults_.contains(name)))
    values.insert(inherited);
  return values;
}

Words Makefiles::expand(const std::string& value, const Variables& ours) const {
  // These bound a variable that refers to itself.
  constexpr int kMostSteps = 200;
  constexpr std::size_t kLongest = 4096;
  Words expanded;
  Words pending{value};
  for (int step = 0; !pending.empty(); ++step) {
    std::string text = pending.back();
    pending.pop_back();
    const std::size_t start = text.find('$');
    if (start == kNotFound) {
      std::erase(text, '"');
      add_once(expanded, text);
      continue;
    }
    std::string_view rest = std::string_view(text).substr(start + 1);
    const bool is_bracketed = consume(rest, "(") || consume(rest, "{");
    const std::set<std::string> values = values_of(take_variable_name(rest), ours);
    if (step >= kMostSteps || text.size() > kLongest || values.empty() ||
        (is_bracketed && !consume(rest, ")") && !consume(rest, "}")))
      return {};
    for (const std::string& each : values)
      pending.push_back(text.substr(0, start) + each + std::string(rest));
  }
  return expanded;
}

}  // namespace nvcc_wrap
