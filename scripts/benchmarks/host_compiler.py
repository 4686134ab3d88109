"""What `run` adds to GCC's compiles of files that need no remedy."""
import os
from pathlib import Path

from .measuring import cpu_ratio, measure, program, show

FILES = 24  # Enough that the start of `run` and of make weighs little.
MANY = 50
SOURCES = {
    "C++ file": ("cpp", """#include <cuda_runtime_api.h>
#include <map>
#include <string>
int count(const std::string& word) { std::map<std::string, int> seen; return ++seen[word] + cudaDeviceSynchronize(); }
"""),
    "C file": ("c", """#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
""" + "".join(f"""void scale_{n}(float* v, int count) {{
  for (int i = 0; i < count; ++i) v[i] = sqrtf(v[i] * {n});
  if (cudaDeviceSynchronize()) puts("failed");
}}
""" for n in range(20))),
}


def run(wrapper: str, rounds: int) -> None:
    headers = next(Path(program("nvcc")).resolve().parents[1].glob("**/cuda_runtime_api.h")).parent
    make = [program("make")]
    for name, (extension, text) in SOURCES.items():
        Path(f"a.{extension}").write_text(text)
        Path("Makefile").write_text("all:\n" + FILES * f"\tgcc -O2 -I{headers} -c a.{extension}\n")
        for allow, budget in (("none", 1.02), ("all", 1.05)):
            ratio = cpu_ratio([wrapper, "run", f"--wrap-allow={allow}", "--", *make], make, rounds)
            show(f"run, GCC on a {name}, allow={allow}: CPU time", ratio, "x", budget)

    # The cost is the same for any file, so it shows best on an empty one.
    Path("a.cpp").write_text("")
    Path("Makefile").write_text("all:\n" + MANY * f"\tgcc -I{headers} -c a.cpp\n")
    plain = measure(make, dict(os.environ)).cpu / MANY
    for allow, budget in (("none", 1.15), ("all", 1.5)):
        ratio = cpu_ratio([wrapper, "run", f"--wrap-allow={allow}", "--", *make], make, rounds)
        show(f"run, GCC on an empty file ({plain * 1e3:.0f} ms), allow={allow}: CPU time", ratio, "x", budget)
