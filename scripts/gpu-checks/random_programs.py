"""Seeded programs in the style of old CUDA code, each with a random list of targets and settings."""
import random
from dataclasses import dataclass

# CUDA 11.8, which builds the reference, has all of these.
ARCHS = [35, 37, 50, 52, 60, 61, 70, 75, 80, 86]
BOUNDS = [350, 370, 500, 520, 600, 610, 700, 750, 800, 900]

PROLOGUE = """#include <cstdio>
// From 7.0 on, this loop leaves a warp split.
__device__ void contend(int* bins) {
  int* bin = bins + (threadIdx.x & 3);
  int seen = *bin, expected;
  do { expected = seen; seen = atomicCAS(bin, expected, expected + 1); } while (seen != expected);
}
"""
# Each counts on a warp's threads staying together. `v` is the thread's value, and `t` its lane.
LOCKSTEP_IDIOMS = [
    "s[t] = v; s[t] += s[t + 16]; s[t] += s[t + 8]; s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1]; v = s[0];",
    "g[t] = v; g[t] += g[t + 16]; g[t] += g[t + 8]; g[t] += g[t + 4]; g[t] += g[t + 2]; g[t] += g[t + 1]; v = g[0];",
    "s[t + 16] = v; for (int by = 1; by < 32; by *= 2) s[t + 16] += s[t + 16 - by]; v = s[t + 16];",
    "if (t == 31) s[0] = v; v += s[0];",
    "s[t] = v; v = s[31 - t];",
]
# The form without a mask, and the one with it.
SHUFFLE_IDIOMS = [
    ("for (int by = 16; by; by /= 2) v += __shfl_xor(v, by);",
     "for (int by = 16; by; by /= 2) v += __shfl_xor_sync(~0u, v, by);"),
    ("v += __popc(__ballot(v & 1));", "v += __popc(__ballot_sync(~0u, v & 1));"),
    ("v += __shfl_up(v, 3) + __any(t == 31);", "v += __shfl_up_sync(~0u, v, 3) + __any_sync(~0u, t == 31);"),
    ("v = __shfl(v, 31) + t;", "v = __shfl_sync(~0u, v, 31) + t;"),
]
THRUST_HEADERS = "#include <thrust/device_ptr.h>\n#include <thrust/execution_policy.h>\n#include <thrust/scan.h>\n"


@dataclass
class Program:
    source: str
    flags: list[str]
    settings: list[str]
    reference_flags: list[str]


def gencode(arch: int, kind: str) -> str:
    return f"-gencode=arch=compute_{arch},code={kind}_{arch}"


def choose_targets(rng: random.Random) -> tuple[list[str], int, bool]:
    """The flags, the architecture that is meant for a GPU of 9.0, and whether they give it PTX."""
    archs = sorted({rng.choice(ARCHS[:rng.choice([2, 6, 6, 10])]) for _ in range(rng.randint(1, 3))})
    if len(archs) == 1 and rng.random() < 0.6:
        return [f"-arch={rng.choice(['sm', 'compute'])}_{archs[0]}"], archs[0], True
    with_ptx = [arch for arch in archs if rng.random() < 0.5]
    flags = [gencode(arch, "sm") for arch in archs] + [gencode(arch, "compute") for arch in with_ptx]
    rng.shuffle(flags)
    return flags, max(with_ptx or archs), bool(with_ptx)


def arch_branch(rng: random.Random) -> str:
    low, high = sorted(rng.sample(BOUNDS, 2))
    first = rng.choice([f"__CUDA_ARCH__ < {high}", f"__CUDA_ARCH__ == {low}", f"__CUDA_ARCH__ >= {low} && __CUDA_ARCH__ < {high}"])
    ending = rng.choice(["", f"#elif __CUDA_ARCH__ >= {high}\n  v ^= {rng.randint(1, 99)};\n", "#else\n  v -= 7;\n"])
    return f"#if {first}\n  v = v * {rng.randint(2, 9)} + 1;\n{ending}#endif\n"


def statement(rng: random.Random, has_lockstep: bool) -> str:
    kind = rng.choice(["lockstep", "shuffle", "branch"] if has_lockstep else ["shuffle", "branch"])
    split = "  contend(bins);\n" if rng.random() < 0.7 else ""
    if kind == "lockstep":
        clear = "  s[t] = s[t + 32] = g[t] = g[t + 32] = 0;\n  __syncthreads();\n"
        return f"{clear}{split}  {rng.choice(LOCKSTEP_IDIOMS)}\n  __syncthreads();\n"
    if kind == "shuffle":
        old, new = rng.choice(SHUFFLE_IDIOMS)
        return f"{split}#if __CUDA_ARCH__ < 700\n  {old}\n#else\n  {new}\n#endif\n"
    return arch_branch(rng)


def source_of(rng: random.Random, has_lockstep: bool, uses_thrust: bool) -> str:
    text = (THRUST_HEADERS if uses_thrust else "") + PROLOGUE
    text += f"#if __CUDA_ARCH__ >= {rng.choice(BOUNDS)}\n#define THREADS 64\n#else\n#define THREADS 32\n#endif\n"
    text += "__global__ void fill(int* out) { int i = blockIdx.x * THREADS + threadIdx.x; if (i < 128) out[i] = i + THREADS; }\n"
    launches = "  fill<<<128 / THREADS, THREADS>>>(out); show(out);\n"
    for index in range(rng.randint(2, 4)):
        body = "".join(statement(rng, has_lockstep) for _ in range(rng.randint(1, 3)))
        text += (f"__global__ void k{index}(int* out, int* bins, volatile int* g) {{\n  __shared__ volatile int s[64];\n"
                 f"  int t = threadIdx.x, v = t * {rng.randint(1, 9)} + 1;\n{body}  out[t] = v;\n}}\n")
        launches += f"  k{index}<<<1, 32>>>(out, out + 128, out + 160); show(out);\n"
    if uses_thrust:
        launches += "  thrust::inclusive_scan(thrust::device, out, out + 128, out); show(out);\n"
    return text + f"""void show(const int* out) {{
  int cells[128] = {{}};
  unsigned sum = 0;
  cudaError_t launched = cudaGetLastError(), copied = cudaMemcpy(cells, out, sizeof cells, cudaMemcpyDeviceToHost);
  for (int cell : cells) sum = sum * 31 + cell;
  std::printf("%d %d %u\\n", launched, copied, sum);
}}
int main() {{
  int* out;
  cudaMalloc(&out, 1024);
  cudaMemset(out, 0, 1024);
{launches}}}
"""


def program_for(seed: int) -> Program:
    """A program for a GPU of 9.0."""
    rng = random.Random(seed)
    targets, meant, has_ptx = choose_targets(rng)
    named = [["--wrap-gpus=9.0"], ["--wrap-gpus=9.0", "--wrap-only"]]
    settings = rng.choice([["--wrap-gpus=none"], ["--wrap-gpus=auto"]] * 2 + named if has_ptx else named)
    flags = ["-w", *rng.choice(["", "", "", "-O3", "-G", "-rdc=true", "-lineinfo", "--threads=2"]).split()]
    # A list of cubins gives the GPU nothing to run, so the reference gets what was meant for it.
    reference = targets + ([] if has_ptx else [gencode(meant, "compute")])
    # With -rdc, the driver's compile of old PTX can split a warp where CUDA 11.8's own ptxas does not.
    # So native code is held against native code.
    if "-rdc=true" in flags and settings in named:
        reference.append(f"-gencode=arch=compute_{meant},code=sm_90")
    return Program(source_of(rng, meant < 70, seed % 12 == 0), flags + targets, settings, flags + reference)
