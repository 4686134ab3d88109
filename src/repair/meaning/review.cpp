#include "nvcc_wrap/repair/meaning/review.h"

#include <fmt/format.h>

#include "nvcc_wrap/base/names.h"
#include "nvcc_wrap/repair/meaning/exchanges.h"
#include "nvcc_wrap/repair/old_api/mentions.h"

namespace nvcc_wrap {
namespace {

std::optional<Refusal> find_string_call(const std::string& source, Arch arch, SourceViews& views) {
  if (!views.spells_any(source, arch, {"ToSymbol", "FromSymbol", "GetSymbol", "cudaFunc"}))
    return std::nullopt;
  auto call = find_symbol_in_string(views.without_macros(source, arch));
  // The device's pass is free, but lacks what is under #ifndef __CUDA_ARCH__.
  if (!call && views.spells_any(source, arch, {"__CUDA_ARCH__"}))
    call = find_symbol_in_string(views.for_host(source, arch));
  if (!call) return std::nullopt;
  return Refusal{
      .kind = Refusal::Kind::wrong_result,
      .reason = {.cause = call->is_kernel ? Cause::kernel_in_string : Cause::symbol_in_string,
                 .source = source,
                 .file = call->place.file,
                 .line = call->place.line},
      .detail = fmt::format("{} is given a name, {} ({}, line {}). Since CUDA 5 that call fails "
                            "when it runs. Pass the {} itself",
                            call->function, call->argument, call->place.file, call->place.line,
                            call->is_kernel ? "kernel" : "variable")};
}

std::optional<Refusal> find_exchange(const std::string& source, Arch arch, SourceViews& views) {
  if (!views.spells_any(source, arch, {"__shared__"})) return std::nullopt;
  const PtxModule* ptx = views.optimized_ptx(source, arch);
  const Words kernels =
      ptx && ptx->syntax() ? kernels_with_unguarded_exchange(*ptx->syntax()) : Words();
  if (kernels.empty()) return std::nullopt;
  return Refusal{.kind = Refusal::Kind::wrong_result,
                 .reason = {.cause = Cause::unguarded_exchange, .source = source},
                 .kernel = kernels.front(),
                 .detail = fmt::format(
                     "in {}, threads pass each other values through shared memory that is not "
                     "volatile, with no barrier. Only code for 1.x could do that. Make the "
                     "array, or a pointer to it, volatile",
                     demangle(kernels.front()))};
}

}  // namespace

bool includes_thrust(const Request& request, Arch arch, SourceViews& views) {
  return any_of(request.command.cuda_sources(), [&](const std::string& source) {
    const Preprocessed& pass = views.without_macros(source, arch);
    return any_of(pass.code(), [&](const Preprocessed::Line& line) {
      return line.directive.empty() && pass.owner(line) == Preprocessed::Owner::toolkit &&
             contains_any(pass.file_name(line), {"/thrust/", "/cub/"});
    });
  });
}

bool seems_to_include_thrust(const Request& request, SourceViews& views) {
  return any_of(request.command.cuda_sources(), [&](const std::string& source) {
    return views.text(source).mention("thrust") || views.text(source).mention("cub");
  });
}

std::optional<Refusal> find_wrong_result(const Request& request, Arch arch, SourceViews& views) {
  // Where the author also asked for a later architecture, the code had to be right there.
  const bool is_for_one_x_alone = all_of(request.asked, [&](const AskedTarget& asked) {
    return asked.target.arch.number < 20 && request.toolkit.has_retired(asked.target.arch);
  });
  for (const std::string& source : request.command.cuda_sources()) {
    if (auto refusal = is_for_one_x_alone ? find_exchange(source, arch, views) : std::nullopt)
      return refusal;
    if (auto refusal = find_string_call(source, arch, views)) return refusal;
  }
  return std::nullopt;
}

}  // namespace nvcc_wrap
