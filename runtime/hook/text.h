#pragma once

namespace nvcc_wrap::hook {

/// What follows `prefix` in `text`, or null if it does not start so.
template <class Char>
Char* past(Char* text, const char* prefix) {
  for (; *prefix; ++text, ++prefix) {
    if (*text != *prefix) return nullptr;
  }
  return text;
}

inline bool equal(const char* text, const char* other) {
  const char* rest = text ? past(text, other) : nullptr;
  return rest && !*rest;
}

inline char* find(char* text, const char* part) {
  for (; *text; ++text) {
    if (past(text, part)) return text;
  }
  return nullptr;
}

template <class Char>
Char* base_name(Char* path) {
  Char* name = path;
  for (; *path; ++path) {
    if (*path == '/') name = path + 1;
  }
  return name;
}

}  // namespace nvcc_wrap::hook
