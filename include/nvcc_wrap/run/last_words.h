#pragma once

#include <set>

#include "nvcc_wrap/base/strings.h"

namespace nvcc_wrap {

// What `run` says after its summary, that is in no call's record. Any process of the build may add
// to it, and what several add is said once.

enum class Said : char { always = '*', unless_quiet = '-', on_failure = '!' };

void add_last_words(Said when, std::string_view sentences);
void tell_of_uncaught(std::string_view nvcc, std::string_view why, std::string_view way_out);

std::string last_words(const std::set<Said>& wanted);

}  // namespace nvcc_wrap
