// Everything that reads the text that nvcc makes or takes.

#include "nvcc_wrap/cuda/outline.h"
#include "nvcc_wrap/cuda/ptx.h"
#include "nvcc_wrap/nvcc/steps.h"
#include "nvcc_wrap/repair/arch_list.h"
#include "nvcc_wrap/repair/dead_kernels/losses.h"
#include "nvcc_wrap/repair/meaning/exchanges.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace nvcc_wrap;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const PtxModule module(input);
  const PtxSyntax none;
  const PtxSyntax& syntax = module.syntax() ? *module.syntax() : none;
  const Lives lives = lives_in(syntax);
  for (const auto& [name, life] : lives) module.shared_arrays(life.symbol);
  kernels_with_unguarded_exchange(syntax);
  const Preprocessed pass{std::string(input)};
  outline_of(pass);
  declarations_of(tokenize(input), "k");
  names_depend_on_arch_list(pass, Arch{75});
  losses_by_source({pass}, pass, {{"k", {"k"}}});
  parse_dry_run(input);
  parse_timings(input);
  parse_output_row(input);
  return 0;
}
