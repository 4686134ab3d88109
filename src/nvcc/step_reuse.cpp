#include "nvcc_wrap/nvcc/step_reuse.h"

#include <fmt/format.h>

#include <iomanip>
#include <set>
#include <sstream>

#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/steps.h"

namespace nvcc_wrap {
namespace {

constexpr std::string_view kDefinesArchList = "-D__CUDA_ARCH_LIST__=";

/// A line of --dryrun. Only whole quoted words come out exactly, as the names of files are.
StepCall parse_call(std::string_view line) {
  std::istringstream words{std::string(after(line, "#$ "))};
  StepCall call;
  words >> std::quoted(call.tool);
  call.tool = std::string(base_name(call.tool));
  for (std::string word; words >> std::quoted(word);) call.arguments.push_back(word);
  return call;
}

Words temporaries_of(const StepCall& call) {
  Words names = call.arguments;
  std::erase_if(names, [](const std::string& word) { return temporary_prefix(word).empty(); });
  return names;
}

/// What two calls must share, be they from a dry run or through a shell. The list of architectures
/// is judged apart.
std::string signature_of(const StepCall& call) {
  std::string signature = call.tool;
  for (const std::string& word : call.arguments) {
    if (!temporary_prefix(word).empty()) {
      signature += '\n' + std::filesystem::path(word).extension().string();
    } else if (!word.starts_with(kDefinesArchList)) {
      signature += word;
    }
  }
  std::erase_if(signature, [](char c) { return contains(" \"'\\", {&c, 1}); });
  return signature;
}

std::string stored_path(const std::string& store, std::string_view temporary) {
  return fmt::format("{}/{}", store, base_name(temporary));
}

/// Either half counts, as a macro could paste the name together.
bool mentions_arch_list(std::string_view text) {
  return contains(text, "ARCH_LIST") || contains(text, "LIST__");
}

/// Adds the files that the preprocessor read to make `output`. It marks the start of each with a
/// line such as `# 1 "k.h" 1`, and names the source in its first line.
void add_files_read(std::string_view output, std::set<std::string>& files) {
  for (bool is_first = true; !output.empty(); is_first = false) {
    const std::string_view line = take_line(output);
    if (line.starts_with("# ") && (is_first || contains(line, "\" 1")))
      files.emplace(between(line, "\"", "\""));
  }
}

/// Whether the preprocessor's `steps`, whose results are in `store`, would give the same for any
/// list of architectures.
bool are_free_of_arch_list(const std::vector<StepCall>& steps, const std::string& store) {
  const auto may_bring_it_in = [](const std::string& word) {
    return (mentions_arch_list(word) && !word.starts_with(kDefinesArchList)) ||
           word.starts_with('@') || contains(word, "-imacros");
  };
  std::set<std::string> files;
  for (const StepCall& step : steps) {
    const MappedFile output(stored_path(store, step.value_of("-o").value_or("")));
    // The list's value gives away a name that was pasted together from smaller pieces.
    const auto shows_in_output = [&](std::string_view word) {
      return consume(word, kDefinesArchList) && contains(output.bytes(), word);
    };
    if (any_of(step.arguments, may_bring_it_in) || any_of(step.arguments, shows_in_output))
      return false;
    add_files_read(output.bytes(), files);
  }
  return !files.empty() && all_of(files, [](const std::string& path) {
    const auto text = read_file(path);
    return text && !mentions_arch_list(*text);
  });
}

/// A signature is the same for "a b.cu" and "ab.cu". Other steps have inputs to compare as well,
/// but the preprocessor's have only that.
bool can_be_told_apart(const std::vector<StepCall>& steps) {
  std::set<std::string> seen;
  return all_of(steps,
                [&](const StepCall& step) { return seen.insert(signature_of(step)).second; });
}

/// Generated sources include each other by name. Nothing if a name is left that we cannot renew.
std::optional<std::string> renamed(std::string_view original, const Words& before,
                                   const Words& now) {
  if (const bool is_binary = original.find('\0') != kNotFound; is_binary) return std::nullopt;
  std::string text(original);
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (const std::string_view name = base_name(before[index]); contains(text, name))
      text = replace_all(text, name, base_name(now[index]));
  }
  if (contains(text, temporary_prefix(before.front()))) return std::nullopt;
  return text;
}

/// A file that a step would make, as an earlier run of it did.
struct Output {
  std::string path;
  std::string stored;
  std::optional<std::string> new_text;  ///< If the stored file names others.
};

/// Does the work of `call` if `earlier` has done it. A file that `call` names is an input if it is
/// there already, and an output if not. A step that failed has no output in the store.
bool restore(const StepCall& call, const StepCall& earlier, const std::string& store) {
  if (signature_of(call) != signature_of(earlier)) return false;
  const Words before = temporaries_of(earlier);
  const Words now = temporaries_of(call);
  std::vector<Output> outputs;
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (!contains(now[index], "/")) continue;  // Only a name to write in an #include.
    Output file{now[index], stored_path(store, before[index])};
    if (!is_regular_file(file.stored)) return false;
    const MappedFile stored(file.stored);
    if (contains(stored.bytes(), temporary_prefix(before.front()))) {
      file.new_text = renamed(stored.bytes(), before, now);
      if (!file.new_text) return false;
    }
    if (!is_regular_file(file.path)) {
      outputs.push_back(std::move(file));
    } else if (MappedFile(file.path).bytes() != (file.new_text ? *file.new_text : stored.bytes())) {
      return false;
    }
  }
  for (const Output& output : outputs) {
    if (output.new_text) {
      replace_file(output.path, *output.new_text);
    } else {
      link_or_copy(output.stored, output.path);
    }
  }
  return !outputs.empty();
}

ExitStatus reuse_or_run(const Words& arguments, const StepCall& call, const NextFilter& next) {
  const std::string& store = arguments.at(0);
  const std::string steps = read_file(store + "/steps").value_or("");
  for (const std::string_view line : split(steps, "\n")) {
    if (contains(line, call.tool) && restore(call, parse_call(line), store)) return {};
  }
  return next(call);
}

}  // namespace

const FilterDefinition kReuseSteps{"reuse-steps", "cudafe++ cicc ptxas", reuse_or_run};
const FilterDefinition kReusePreprocessing{"reuse-preprocessing", "gcc", reuse_or_run};

std::vector<StepFilter> store_steps(std::string_view dry_run, const std::vector<StepFile>& files,
                                    const std::string& folder) {
  for (const StepFile& held : files)
    link_or_copy(fmt::format("/proc/self/fd/{}", held.file.get()), stored_path(folder, held.path));
  // A dry run numbers its files as the real one did, under a prefix of its own.
  std::string steps;
  std::vector<StepCall> preprocessing;
  for (const std::string_view listed : split(dry_run, "\n")) {
    const Words names = temporaries_of(parse_call(listed));
    if (names.empty()) continue;
    const std::string line =
        replace_all(listed, temporary_prefix(names.front()), temporary_prefix(files.at(0).path));
    steps += line + '\n';
    if (line.starts_with("#$ gcc ") && contains(line, " -E "))
      preprocessing.push_back(parse_call(line));
  }
  replace_file(folder + "/steps", steps);

  std::vector<StepFilter> filters{{std::string(kReuseSteps.name), {folder}}};
  if (can_be_told_apart(preprocessing) && are_free_of_arch_list(preprocessing, folder))
    filters.push_back({std::string(kReusePreprocessing.name), {folder}});
  return filters;
}

}  // namespace nvcc_wrap
