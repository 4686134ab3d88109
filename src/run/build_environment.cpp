#include "nvcc_wrap/run/build_environment.h"

#include <array>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/lists.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/toolkits.h"
#include "nvcc_wrap/repair/old_api/remedy.h"
#include "nvcc_wrap/run/hook_protocol.h"

namespace nvcc_wrap {
namespace {

namespace fs = std::filesystem;

/// A NAME=value line for each offer, and one NVCC-PATH=root that spares asking a script again.
constexpr const char* kOffersVariable = "NVCC_WRAP_INTERNAL_OFFERS";

/// Each names a toolkit's folder. Not all are offered: CMake warns old projects about any variable
/// that is called <package>_ROOT.
constexpr std::array kRootVariables{"CUDA_PATH",        "CUDA_HOME",         "CUDA_ROOT",
                                    "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT", "CUDA_BIN_PATH",
                                    "CUDA_INSTALL_PATH"};

/// A toolkit may have its headers only in the folder for its target.
std::string folder_with_headers(const std::string& root) {
  if (is_regular_file(root + "/include/cuda_runtime.h")) return root;
  const auto targets = entries_in(root + "/targets");
  const auto* own = find_first(
      targets, [](const auto& target) { return is_executable(target.path() / "bin/nvcc"); });
  return own ? own->path().native() : root;
}

/// PATH with `nvcc` first, unless its folder would displace the user's python or gcc.
std::string path_for(const std::string& nvcc) {
  const std::string path = environment_value("PATH").empty() ? "/usr/local/bin:/usr/bin:/bin"
                                                             : environment_value("PATH");
  const Words found = programs_on_path("nvcc", path);
  if (found.empty()) return path + ":" + parent_of(nvcc);
  const bool displaces = any_of(entries_in(parent_of(nvcc)), [&](const auto& entry) {
    const Words others = programs_on_path(entry.path().filename().native(), path);
    return !others.empty() && !is_toolkit_nvcc(others.front());
  });
  return displaces || is_same_file(found.front(), nvcc) ? path : parent_of(nvcc) + ":" + path;
}

/// The nvcc setting overrules every other choice of toolkit.
void insist_on_toolkit(Offers& offers, Variables& variables) {
  variables[variable_name("nvcc")] = offers.nvcc;
  variables["PATH"] = path_for(offers.nvcc);
  for (const char* name : kRootVariables) {
    if (auto offer = offers.variables.extract(name)) variables.insert(std::move(offer));
    if (!environment_value(name).empty()) variables[name] = offers.toolkit;
  }
  for (const char* name : {"CUDACXX", "CUDA_NVCC_EXECUTABLE"}) {
    const std::string users = environment_value(name);
    if (users.empty() || base_name(users) == "nvcc") variables[name] = offers.nvcc;
  }
}

}  // namespace

std::string without_mark(const std::string& path) {
  return path.starts_with("/./") ? path.substr(2) : path;
}

bool is_usual_offer(std::string_view name) {
  return name == "NVCC" || has(kRootVariables, name);
}

bool treats_host_code(const Settings& settings) {
  return settings.mode == Mode::repair && has(allowed_remedies(settings), &kOldApi);
}

Variables Offers::marked() const {
  Variables all;
  std::string& lines = all[kOffersVariable] = nvcc + "=" + root_of_nvcc + "\n";
  for (const auto& [name, value] : variables) {
    all[name] = value.starts_with('/') ? "/." + without_mark(value) : value;
    lines += name + "=" + all[name] + "\n";
  }
  return all;
}

Offers renew_offers(const std::string& nvcc_setting) {
  const std::string earlier = environment_value(kOffersVariable);
  Offers offers;
  for (const std::string_view line : split(earlier, "\n")) {
    const std::string name(line.substr(0, line.find('=')));
    if (environment_value(name) != after(line, "=")) continue;
    // The Makefile that it mended may export it to others.
    if (!is_usual_offer(name)) offers.variables[name] = after(line, "=");
    unsetenv(name.c_str());
  }
  try {
    offers.nvcc = fs::absolute(find_nvcc({.nvcc = nvcc_setting}).path);
  } catch (const Error&) {
    return {};  // The build may know where one is.
  }
  const auto* users = find_first(kRootVariables, [&](const char* name) {
    const std::string folder = environment_value(name);
    return nvcc_setting.empty() && !folder.empty() && is_executable(folder + "/bin/nvcc");
  });
  offers.root_of_nvcc = between(earlier, offers.nvcc + "=", "\n");
  if (!earlier.starts_with(offers.nvcc + "=")) offers.root_of_nvcc = toolkit_root(offers.nvcc);
  const std::string root = users ? environment_value(*users) : offers.root_of_nvcc;
  offers.toolkit = folder_with_headers(root);
  // PyTorch looks for other libraries under CUDA_HOME too.
  offers.variables.insert(
      {{"CUDA_HOME", root}, {"CUDA_PATH", offers.toolkit}, {"CUDA_INSTALL_PATH", offers.toolkit}});
  std::erase_if(offers.variables, [](const auto& offer) {
    return !real_path(environment_value(offer.first)).empty();
  });
  if (environment_value("NVCC").empty()) offers.variables["NVCC"] = offers.nvcc;
  return offers;
}

Variables build_environment(const Settings& settings) {
  Variables variables;
  for (const auto& [name, assignment] : settings.assigned) {
    if (assignment.source == Assignment::Source::flag)
      variables[variable_name(name)] = assignment.value;
  }
  // The build changes folder.
  if (!settings.log.empty()) variables[variable_name("log")] = fs::absolute(settings.log);
  if (!settings.nvcc.empty() || !settings.launcher.empty()) {
    const std::string launcher = find_nvcc(settings).launcher;  // It refuses a wrong path.
    if (!settings.launcher.empty()) variables[variable_name("launcher")] = fs::absolute(launcher);
  }
  Offers offers = renew_offers(settings.nvcc);
  if (!settings.nvcc.empty()) {
    insist_on_toolkit(offers, variables);
    if (settings.assigned.at("nvcc").source == Assignment::Source::user_file) {
      const Words on_path = programs_on_path("nvcc");
      variables[kOverruledVariable] = on_path.empty() ? offers.nvcc : on_path.front();
    }
  } else if (!offers.nvcc.empty() && programs_on_path("nvcc").empty()) {
    variables["PATH"] = path_for(offers.nvcc);
  }
  variables.merge(offers.marked());
  // Both would give a wheel that was built for these GPUs to a build for others, and the reverse.
  if (settings.only) variables.insert({{"PIP_NO_CACHE_DIR", "1"}, {"UV_NO_CACHE", "1"}});
  variables[hook::kHostVariable] = treats_host_code(settings)   ? hook::kAtStart
                                   : settings.mode == Mode::off ? ""
                                                                : hook::kAfterFailure;
  return variables;
}

}  // namespace nvcc_wrap
