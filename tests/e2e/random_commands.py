"""Random sources and commands. How a source is put together says what each target makes of it."""
import operator
import random
from dataclasses import dataclass

# The forms of a kernel's body. They need nothing from CUDA's headers, except where FULL says so.
WORKING = {
    "work": "v[1] = 1;",
    "other work": "v[1] = v[2] + 2;",
    "work in a callee": "helper(v);",
}
SILENT = {
    "empty": "",
    "print": 'printf("not here %d", *v);',
    "no effect": 'unsigned x = *v + 1; if (x) asm volatile("bar.sync 0;");',
}
LOUD = {
    "trap": 'asm volatile("trap;");',
    "assert": '__assertfail("no", "k.cu", 1, "k", 1);',
}
FAILING = {
    "overflow": '__shared__ unsigned t[13000]; t[*v] = 1; asm volatile("bar.sync 0;" ::: "memory"); v[1] = t[v[2]];',
    "instruction": 'asm volatile("cp.async.commit_group;"); v[1] = 3;',
    "error": "v[1] = 4;\n#error not here",
    "typo": "v[1] = typo;",
}
FULL = {"intrinsic": "v[1] = __reduce_add_sync(~0u, *v);", "old API": "v[1] = __mul24(*v, 2) + int2float(*v);"}
BODIES = WORKING | SILENT | LOUD | FAILING | FULL
TESTS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, "!=": operator.ne}

# Most of a small file's time goes on cuda_runtime.h, so most commands get this in its place.
LEAN_RUNTIME = """#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __noinline__ __attribute__((noinline))
extern "C" __device__ int printf(const char*, ...);
extern "C" __device__ void __assertfail(const char*, const char*, unsigned, const char*, unsigned long);
"""


def number(arch):
    return int(arch.rstrip("af"))


@dataclass
class Kernel:
    """It has the form `inside` where its condition holds, and `outside` elsewhere."""
    name: str
    test: str
    bound: int
    inside: str
    outside: str

    def form(self, arch):
        return self.inside if TESTS[self.test](number(arch), self.bound) else self.outside

    def source(self):
        # In the host's pass the macro is undefined, and a body that cannot compile must stay out of it.
        condition = f"defined(__CUDA_ARCH__) && __CUDA_ARCH__ {self.test} {self.bound}0"
        head = f"__global__ void {self.name}(unsigned* v)"
        if self.inside == "absent":
            return f"#if !({condition})\n{head} {{ {BODIES[self.outside]} }}\n#endif\n"
        return f"{head} {{\n#if {condition}\n{BODIES[self.inside]}\n#else\n{BODIES[self.outside]}\n#endif\n}}\n"


@dataclass
class Case:
    release: str
    is_lean: bool
    kernels: list
    asked: list  # Each is an architecture, and a list of "sm" and "compute".
    gpus: list
    only: bool
    allow: str
    flags: list
    in_system_header: bool

    def source(self):
        head = "" if self.is_lean else "#include <cstdio>\n"
        helper = "__device__ __noinline__ void helper(unsigned* v) { v[1] = 5; }\n"
        return head + helper + "".join(kernel.source() for kernel in self.kernels)

    def nvcc_flags(self):
        targets = [f"-gencode=arch=compute_{arch},code=[{','.join(f'{kind}_{arch}' for kind in kinds)}]" for arch, kinds in self.asked]
        return [*targets, *self.flags, "-w", "-isystem", "system", *(["-I", "lean", "-fatbin"] if self.is_lean else ["-c"]), "k.cu"]

    def settings(self):
        return [f"--wrap-gpus={','.join(map(str, self.gpus)) or 'none'}", f"--wrap-allow={self.allow}", *["--wrap-only"] * self.only]


def random_case(seed, is_lean):
    choose = random.Random(seed)
    release = choose.choice(["13.0", "13.0", "13.2", "12.9", "12.0", "11.8"])
    archs = choose.sample(["35", "52", "70", "75", "75", "80", "80", "86", "89", "90", "90a", "120"], choose.choice([1, 1, 2, 2, 3]))
    asked = [(arch, choose.choice([["sm"], ["sm"], ["sm", "compute"], ["compute"]])) for arch in dict.fromkeys(archs)]
    gpus = sorted(choose.sample([75, 80, 86, 89, 90], choose.randint(1, 2))) if choose.random() < 0.4 else []
    dead = [*SILENT, *LOUD]
    failing = [*FAILING, "overflow", "instruction"] + ([] if is_lean else [*FULL, "overflow"] * 2)
    kernels = []
    for name in ("alpha", "beta")[: choose.randint(1, 2)]:
        inside, outside = choose.choice([(failing, WORKING), (failing, WORKING), (failing, dead), (WORKING, dead),
                                         ([*dead, "absent"], WORKING), (WORKING, WORKING)])
        kernels.append(Kernel(name, choose.choice(list(TESTS)), number(choose.choice(archs)),
                              choose.choice(list(inside)), choose.choice(list(outside))))
    return Case(release, is_lean, kernels, asked, gpus, only=bool(gpus) and choose.random() < 0.5,
                allow=choose.choice(["none", "all", "dynamic-shared", "omit-kernels"]),
                flags=choose.choice([[], [], ["-G"], ["-t2"], ["-lineinfo"], ["-ccbin", "g++-11"]]),
                in_system_header=choose.random() < 0.25)
