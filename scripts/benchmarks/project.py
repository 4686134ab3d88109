"""A project of 50 files built with `make -j`, against plain nvcc and against the project corrected by hand."""
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .measuring import INTRINSIC, OVERFLOW, SIX, Command, failing_on, measure, printed_command, program, sass, show

FILES = 50
# With -DFAULTS, one file in five fails: each of these twice.
FAULTS = [([75], INTRINSIC), ([86], OVERFLOW), ([89], OVERFLOW), ([90], OVERFLOW), (SIX[3:], OVERFLOW)]
MAKEFILE = f"""
all: $(patsubst %,$(OUT)/k%.o,$(shell seq 0 {FILES - 1}))
$(OUT)/%.o: %.cu
\t$(NVCC) $(or $(ARCHS_$*),$(ARCHS)) $(FLAGS) -c $< -o $@
"""


def write_project(wrapper: str) -> Command:
    """Returns the variables for make that correct it by hand."""
    Path("Makefile").write_text(MAKEFILE)
    corrections = []
    for index in range(FILES):
        source = Path(f"k{index}.cu")
        kernel = f"__global__ void scale{index}(float* v) {{ v[threadIdx.x] = sinf(v[threadIdx.x]) * {index}; }}\n"
        if index % 5 != 0:
            source.write_text(kernel)
            continue
        source.write_text(f"{kernel}#ifdef FAULTS\n{failing_on(*FAULTS[index // 5 % len(FAULTS)])}#endif\n")
        printed = printed_command([wrapper, *sass(SIX), "-DFAULTS", "-fatbin", source.name])
        corrections.append(f"ARCHS_k{index}={' '.join(f'-gencode={word}' for word in printed if word.startswith('arch='))}")
    return corrections


def make(out: str, nvcc: str, *variables: str) -> Command:
    Path(out).mkdir()
    return [program("make"), f"-j{os.cpu_count()}", f"OUT={out}", f"NVCC={nvcc}", f"ARCHS={' '.join(sass(SIX))}", *variables]


def cpu_times(builds: dict[str, Command]) -> dict[str, float]:
    """The builds run at the same time, so that all feel a drift in the machine's speed alike."""
    with ThreadPoolExecutor(len(builds)) as pool:
        return dict(zip(builds, pool.map(lambda command: measure(command, dict(os.environ)).cpu, builds.values())))


def run(wrapper: str, _rounds: int) -> None:
    os.environ["NVCC_WRAP_GPUS"] = "none"
    corrections = write_project(wrapper)
    nvcc = program("nvcc")
    builds = {"plain": make("plain", nvcc), "wrapped": make("wrapped", wrapper),
              "by hand": make("by_hand", nvcc, "FLAGS=-DFAULTS", *corrections), "repaired": make("repaired", wrapper, "FLAGS=-DFAULTS")}
    narrow_builds = {"one target": make("one_target", nvcc, f"ARCHS={sass([86])[0]}"),
                     "only": [wrapper, "run", "--wrap-only", "--wrap-gpus=8.6", "--", *make("only", "nvcc")]}
    cpu = cpu_times(builds) | cpu_times(narrow_builds)
    show(f"{FILES} files, none fails, against plain nvcc: CPU time", cpu["wrapped"] / cpu["plain"], "x", 1.03)
    show(f"{FILES} files, 10 fail, against those corrected by hand: CPU time", cpu["repaired"] / cpu["by hand"], "x", 1.1)
    show(f"{FILES} files, 10 fail, against plain nvcc when none does: CPU time", cpu["repaired"] / cpu["plain"], "x", 1.1)
    show(f"{FILES} files, only, against one target by hand: CPU time", cpu["only"] / cpu["one target"], "x", 1.03)
    show(f"{FILES} files, only, against plain nvcc for all six: CPU time", cpu["only"] / cpu["plain"], "x", 1)
