#include "nvcc_wrap/doctor/command.h"

#include <fmt/format.h>

#include "nvcc_wrap/base/descriptor.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/files.h"
#include "nvcc_wrap/base/signals.h"
#include "nvcc_wrap/doctor/checkup.h"
#include "nvcc_wrap/nvcc/find_nvcc.h"
#include "nvcc_wrap/nvcc/gpus.h"
#include "nvcc_wrap/repair/remedy.h"
#include "nvcc_wrap/settings/flags.h"

namespace nvcc_wrap {

int doctor_command(const Words& arguments) {
  ParsedFlags flags = parse_flags(arguments, {"format"}, {"json"});
  if (flags.values.contains("json")) flags.values.emplace("format", "json");
  const std::string format = flags.format("doctor", {"text", "json"});
  if (!flags.operands.empty())
    throw Error(fmt::format("doctor: unexpected argument '{}'", flags.operands.front()));

  catch_signals();
  Checkup checkup{.machine = query_machine(), .settings = load_settings(flags.settings)};
  allowed_remedies(checkup.settings);  // It refuses a misspelt name.
  std::string nvcc;
  std::string behind_script;
  try {
    nvcc = find_nvcc(checkup.settings).path;
    checkup.toolkit = query_toolkit(nvcc);
    if (is_toolkit_nvcc(nvcc)) checkup.toolkit->nvcc = real_path(nvcc);
    checkup.ptxas = query_assembler(nvcc);
    behind_script = toolkit_root(nvcc) + "/bin/nvcc";
  } catch (const Error& error) {
    checkup.why_no_toolkit = error.what();
  }
  checkup.other_toolkits = installed_toolkits(nvcc);
  std::erase_if(checkup.other_toolkits, [&](const Toolkit& toolkit) {
    return is_same_file(toolkit.nvcc, nvcc) || is_same_file(toolkit.nvcc, behind_script);
  });
  print(format == "json" ? checkup_json(checkup) : checkup_text(checkup));
  return 0;
}

}  // namespace nvcc_wrap
