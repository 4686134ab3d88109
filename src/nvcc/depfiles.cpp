#include "nvcc_wrap/nvcc/depfiles.h"

#include "nvcc_wrap/base/files.h"

namespace nvcc_wrap {

std::string without_dependency(std::string_view depfile, std::string_view header) {
  // nvcc puts each dependency on a line of its own, and with -MP an empty rule for it as well.
  // GCC puts several on a line.
  const std::string_view name = base_name(header);
  std::string result;
  while (!depfile.empty()) {
    std::string line(take_line(depfile));
    const bool names_header = contains(line, name);
    for (std::size_t at = line.find(name); at != kNotFound; at = line.find(name)) {
      const std::size_t start = line.find_last_of(" \t", at) + 1;
      line.erase(start, line.find(' ', at) - start);
    }
    if (!names_header || !is_one_of(trim(line), {"", "\\"})) {
      result.append(line).append("\n");
    } else if (!line.ends_with('\\') && result.ends_with("\\\n")) {
      result.replace(result.size() - 2, 2, "\n");
    }
  }
  return result;
}

void hide_from_depfiles(const Words& depfiles, const std::string& header) {
  for (const std::string& path : depfiles) {
    const auto text = read_file(path);
    if (text) overwrite_file(path, without_dependency(*text, header));
  }
}

}  // namespace nvcc_wrap
