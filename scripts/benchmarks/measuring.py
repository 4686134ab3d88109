"""What the groups share: ways to time commands, and sources that need a repair."""
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Command = list[str]
SIX = [75, 80, 86, 87, 89, 90]

KERNELS = """
template <int N> __global__ void work(float* v) {
  float x = v[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 12; ++i) x = sinf(x * N) + powf(x, v[i]);
  v[threadIdx.x] = x;
}
""" + "".join(f"template __global__ void work<{n}>(float*);\n" for n in range(1, 5))
# What we add weighs most beside a file that takes no time to compile.
SOURCES = {"tiny file": "", "heavy file": KERNELS}
# Too much for sm_90a too.
OVERFLOW = "__shared__ unsigned t[60000]; t[*v] = 1; __syncthreads(); *v = t[v[1]];"
INTRINSIC = "*v = __reduce_add_sync(~0u, *v);"


@dataclass
class Cost:
    wall: float
    cpu: float


def measure(command: Command, environment: dict[str, str]) -> Cost:
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment, file_actions=silence), 0)
    if status != 0:
        sys.exit(f"benchmark: this failed: {' '.join(command[:40])}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def take_turns(commands: list[Command], rounds: int) -> list[list[Cost]]:
    """The runs of each command."""
    environment = dict(os.environ)
    samples = [[measure(command, environment) for command in commands] for _ in range(rounds)]
    return [list(column) for column in zip(*samples)]


def median_walls(commands: list[Command], rounds: int) -> list[float]:
    return [statistics.median(run.wall for run in runs) for runs in take_turns(commands, rounds)]


def cpu_ratio(ours: Command, by_hand: Command, rounds: int) -> float:
    """A virtual core's speed drifts by a tenth within seconds. Sharing one, two commands feel that alike."""
    environment = dict(os.environ)
    core = {min(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(2, initializer=lambda: os.sched_setaffinity(0, core)) as pool:
        repairs = pool.submit(lambda: [measure(ours, environment).cpu for _ in range(rounds)])
        references: list[float] = []
        while not repairs.done():
            reference = pool.submit(measure, by_hand, environment).result()
            # One that ended with the core to itself has felt other conditions.
            if not repairs.done() or not references:
                references.append(reference.cpu)
        return statistics.mean(repairs.result()) / statistics.mean(references)


def peak_megabytes(command: Command) -> float:
    # A child's own peak starts at its parent's size, so a small program must be the parent.
    subprocess.run([program("time"), "-f", "%M", "-o", "peak", *command], check=True, stdout=subprocess.DEVNULL)
    return int(Path("peak").read_text()) / 1000


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"benchmark: {name} is not on PATH")


def sass(archs: list[int]) -> Command:
    return [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]


def show(name: str, figure: float, unit: str, budget: float) -> None:
    print(f"{name:<62}{figure:7.4g}{unit:<3} budget {budget:g}{unit}{'' if figure <= budget else '  OVER'}", flush=True)


def repair_and_by_hand(wrapper: str, source: str, asked: list[int], kept: list[int], *settings: str) -> list[Command]:
    Path("k.cu").write_text(source)
    return [[wrapper, *settings, *sass(asked), "-c", "k.cu", "-o", "ours.o"], [program("nvcc"), *sass(kept), "-c", "k.cu"]]


def printed_command(repair: Command) -> Command:
    """The nvcc command that a repair ends with. It may have a target that was not asked for."""
    Path("repair.log").unlink(missing_ok=True)
    measure([*repair, "--wrap-log=repair.log"], dict(os.environ))
    return shlex.split(json.loads(Path("repair.log").read_text())["command"])


def failing_on(archs: list[int], body: str) -> str:
    condition = " || ".join(f"__CUDA_ARCH__ == {arch}0" for arch in archs)
    return f"__global__ void k(unsigned* v) {{\n#if {condition}\n{body}\n#else\nv[2] = 0;\n#endif\n}}\n"
