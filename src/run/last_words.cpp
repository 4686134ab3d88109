#include "nvcc_wrap/run/last_words.h"

#include <fmt/format.h>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/wrap/call.h"

namespace nvcc_wrap {
namespace {

std::string last_words_file() {
  const std::string records = environment_value(kSummaryVariable);
  return records.empty() ? "" : records + ".last-words";
}

}  // namespace

void add_last_words(Said when, std::string_view sentences) {
  append_line(last_words_file(),
              fmt::format("{}{}\n", static_cast<char>(when), replace_all(sentences, "\n", "\t")));
}

void tell_of_uncaught(std::string_view nvcc, std::string_view why, std::string_view way_out) {
  add_last_words(Said::always,
                 fmt::format("warning: {} ran without nvcc-wrap, so no repair or setting applied "
                             "to it: {}.\nto mend it: {}",
                             nvcc, why, way_out));
}

std::string last_words(const std::set<Said>& wanted) {
  const std::string lines = read_file(last_words_file()).value_or("");
  Words said;
  for (const std::string_view line : split(lines, "\n")) {
    if (wanted.contains(Said{line.front()}))
      add_once(said, fmt::format("nvcc-wrap: {}\n", replace_all(line.substr(1), "\t", "\n  ")));
  }
  return join(said, "");
}

}  // namespace nvcc_wrap
