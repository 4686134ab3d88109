#include "nvcc_wrap/run/build_tools.h"

#include <fmt/format.h>

#include "embedded/remember.cmake.h"
#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/run/build_environment.h"
#include "nvcc_wrap/run/last_words.h"

namespace nvcc_wrap {
namespace {

Offers current_offers() {
  return renew_offers(environment_value(variable_name("nvcc")));
}

/// `how` comes before the assignment that would mend it.
void tell_of_missing(const MissingNvcc& missing, const Offers& offers, std::string_view how) {
  const std::string way_out =
      offers.nvcc.empty() ? "install a CUDA toolkit, or put its bin on PATH"
      : missing.variable.empty()
          ? "change that path to " + offers.nvcc
          : fmt::format("{} {}={}", how, missing.variable, shell_quote(missing.value));
  add_last_words(Said::on_failure,
                 fmt::format("the build names {}, which does not exist.\nto mend it: {}",
                             missing.path, way_out));
}

bool configures(const Words& cmake) {
  constexpr std::string_view kOtherModes =
      "-E -P -N -h -H -version -help -usage --build --install --open --workflow --find-package "
      "--version --usage --system-information --check-build-system --regenerate-during-build";
  const auto modes = split(kOtherModes, " ");
  return cmake.size() > 1 && !any_of(cmake, [&](const std::string& word) {
           return has(modes, word) || word.starts_with("--help") ||
                  word.starts_with("--list-presets");
         });
}

/// What the top CMakeLists.txt and a toolchain file set, as far as `cmake` names them.
Makefiles set_by_project(const Words& cmake) {
  std::string text;
  for (std::string_view word : cmake) {
    if (!consume(word, "-S") && contains(word, "=")) word = after(word, "=");
    const std::string path(word);
    text += read_file(word.ends_with(".cmake") ? path : path + "/CMakeLists.txt").value_or("");
    if (!text.empty()) text += '\n';
  }
  if (text.empty()) text = read_file("CMakeLists.txt").value_or("");
  Makefiles assignments;
  for (const std::string_view line : split(text, "\n")) {
    const auto words = split(line, " \t\r()\"");
    if (words.size() > 2 && lowercase(words[0]) == "set")
      assignments.read(fmt::format("{}={}", words[1], words[2]));
  }
  return assignments;
}

/// In a shell, each word may be an assignment, and ${NAME:-value} is a default.
void read_shell_word(std::string word, Makefiles& assignments) {
  std::erase(word, '"');
  const std::string inner(between(word, "${", "}"));
  const std::size_t sign = inner.find_first_of("-=");
  if (sign != kNotFound) {
    const std::string name = inner.substr(0, inner.find_first_of(":-="));
    assignments.read(name + "?=" + inner.substr(sign + 1));
    word = replace_all(word, inner, name);
    if (word == name + "=${" + name + "}") return;
  }
  assignments.read(word);
}

}  // namespace

ProcessSpec prepared_make(ProcessSpec make) {
  Offers offers = current_offers();
  const Makefiles makefiles = Makefiles::read_by(make.command);
  Variables given;
  // After -isystem /usr/include, the C++ library no longer finds the C library's headers.
  const bool is_the_system = is_regular_file(offers.toolkit + "/include/stdlib.h");
  for (const auto& [name, value] : offers.variables) {
    const bool is_root = is_usual_offer(name) && name != "NVCC";
    if (!(is_root && is_the_system) && makefiles.can_be_given(name, given))
      given[name] = is_root ? offers.toolkit : value;
  }
  for (const MissingNvcc& missing : makefiles.missing_nvccs(offers.toolkit, given)) {
    if (missing.is_default && !offers.nvcc.empty()) {
      given[missing.variable] = missing.value;
    } else {
      tell_of_missing(
          missing, offers,
          missing.is_override ? "change the Makefile to set" : "give make the argument");
    }
  }
  offers.variables = given;
  make.variables.merge(offers.marked());
  return make;
}

ProcessSpec prepared_cmake(ProcessSpec cmake) {
  if (!configures(cmake.command)) return cmake;
  const Offers offers = current_offers();
  cmake.variables = offers.marked();
  for (const MissingNvcc& missing : set_by_project(cmake.command).missing_nvccs(offers.toolkit, {}))
    tell_of_missing(missing, offers, "change the project's CMake file to set");
  try {
    // Unlike -D, this leaves a value of the user's alone. A folder never comes to depend on a file
    // with CMakeTmp in its name.
    const std::string first = fmt::format(
        "if(NOT DEFINED CMAKE_PROJECT_INCLUDE_BEFORE)\n"
        "  set(CMAKE_PROJECT_INCLUDE_BEFORE [==[{}]==] CACHE INTERNAL \"\")\nendif()\n",
        store_in_cache(embedded::remember_cmake, ".CMakeTmp"));
    cmake.command.insert(cmake.command.begin() + 1, {"-C", store_in_cache(first, ".cmake")});
  } catch (const Error& error) {
    add_last_words(Said::always,
                   fmt::format("warning: a CMake folder will use nvcc-wrap only under `run`: {}",
                               error.what()));
  }
  return cmake;
}

void look_for_missing_nvcc(const Words& command) {
  if (is_one_of(base_name(command.front()), {"make", "gmake"})) return;  // It has been read.
  constexpr Bytes kLargestScript = 1 << 16;
  std::string text =
      fmt::format("NVCC={} CUDACXX={}", environment_value("NVCC"), environment_value("CUDACXX"));
  for (const std::string& word : command) {
    const std::string file = read_file(word, kLargestScript).value_or("");
    const bool is_script = file.starts_with("#!") || word.ends_with(".sh") || word.ends_with(".py");
    text += "\n" + (is_script ? file : word);
  }
  Makefiles words;
  for (const std::string_view line : split(text, "\n")) {
    for (std::string_view word : split(line.substr(0, line.find('#')), " \t;")) {
      consume(word, "-D");
      read_shell_word(std::string(word), words);
    }
  }
  if (words.missing_nvccs("", {}).empty()) return;
  const Offers offers = current_offers();
  for (const MissingNvcc& missing : words.missing_nvccs(offers.toolkit, offers.variables))
    tell_of_missing(missing, offers, "set");
}

}  // namespace nvcc_wrap
