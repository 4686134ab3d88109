"""Random commands, judged by plain nvcc and by how their sources were put together.

SEEDS=first:end tries others. One command in FULL_EVERY (default 12) uses CUDA's real headers and makes an object.
"""
import collections
import json
import os
import sys

from random_commands import LEAN_RUNTIME, LOUD, SILENT, WORKING, number, random_case
from support import Sandbox, images

DEAD = {*SILENT, *LOUD, "absent"}
GPUS = [75, 80, 86, 89, 90, 100, 120]


def image_for(gpu, targets):
    """The (virtual architecture, code) that the driver picks: the newest cubin that fits, else the newest PTX."""
    def fits(code):
        kind, arch = code.split("_")
        if arch.endswith("a"):
            return gpu == number(arch)
        return gpu >= number(arch) and ((kind == "compute" and not arch.endswith("f")) or gpu // 10 == number(arch) // 10)

    fitting = [target for target in targets if fits(target[1])]
    return max(fitting, key=lambda target: (target[1][0] == "s", number(target[1].split("_")[1]), target[1]), default=None)


def meant_for(gpu, asked):
    image = image_for(gpu, asked)
    archs = [arch for arch, _ in asked]
    return image[0] if image else max((arch for arch in archs if number(arch) <= gpu), key=number, default=min(archs, key=number))


class Differential(Sandbox):
    def fails(self, form, arch):
        """Whether a kernel of this form keeps the plain cubin of `arch` from being built."""
        if form in ("instruction", "intrinsic"):
            return number(arch) < 80
        if form == "old API":
            return self.toolkit.version >= (12, 0)
        return form in ("overflow", "error", "typo")

    def check_kernels(self, case, record, said, asked, built):
        for gpu in (gpu for gpu in GPUS if f"{gpu // 10}.{gpu % 10}" in record["runs_on"]):
            image = image_for(gpu, built)
            self.assertTrue(image, f"{gpu} is claimed and has no code")
            meant = meant_for(gpu, asked)
            for kernel in case.kernels:
                before, now = kernel.form(meant), kernel.form(image[0])
                if before not in DEAD and now in DEAD:
                    self.assertIn(now, LOUD, f"{kernel.name} is silently dead on {gpu}")
                    # nvcc reports one failure at a time, and `only` never tries the target.
                    failing = [one for one in case.kernels if self.fails(one.form(meant), meant)]
                    if meant in self.toolkit.names and not case.only and before != "old API":
                        self.assertNotEqual(failing, [kernel], f"{kernel.name} failed, and is dead on {gpu}")
                    self.assertRegex(said, rf"{kernel.name}.* will stop the program")
                if before != now and image_for(gpu, asked):
                    self.assertIn("differs", said, f"{gpu} quietly runs other code")
        for gpu in (gpu for gpu in GPUS if f"{gpu // 10}.{gpu % 10}" in record["lost"]):
            image = image_for(gpu, built)
            can_launch = image and not any(self.fails(kernel.form(image[0]), image[0]) for kernel in case.kernels)
            self.assertFalse(can_launch, f"{gpu} is said not to run, and has code")

    def check_targets(self, case, asked, built):
        for gpu in case.gpus:
            self.assertRegex(image_for(gpu, built)[1], "^sm_", f"{gpu} has no native code")
        if case.only:
            self.assertEqual(set(built), {image_for(gpu, built) for gpu in case.gpus})
            return
        for arch, code in asked:
            forms = [kernel.form(arch) for kernel in case.kernels]
            if arch in self.toolkit.names:
                # Behind an #error, no compiler ever sees the typo.
                self.assertTrue("typo" not in forms or "error" in forms, f"a bug on {arch} is hidden")
                if not any(self.fails(form, arch) for form in forms):
                    self.assertIn((arch, code), built, "it builds alone")

    def must_build(self, case):
        """Only a part of the commands that can be saved: those whose source leaves no excuse."""
        forms = {form for kernel in case.kernels for form in (kernel.inside, kernel.outside)}
        wanted = [str(gpu) for gpu in case.gpus] or [arch for arch, _ in case.asked]
        sound = [arch in self.toolkit.names and all(kernel.form(arch) in WORKING for kernel in case.kernels) for arch in wanted]
        return not forms & {*DEAD, "typo", "old API"} and (forms <= set(WORKING) and not case.gpus or (
            all(sound) and forms <= {*WORKING, "instruction"} if case.gpus else any(sound)))

    def check(self, case):
        """Returns what became of the command."""
        self.use(case.release)
        self.write("system/kernels.cuh", case.source())
        self.write("k.cu", "#include <kernels.cuh>\n" if case.in_system_header else case.source())
        ours, judge, log = (self.dir / name for name in ("ours", "judge", "summary"))
        for path in (ours, judge, log):
            path.unlink(missing_ok=True)
        flags = case.nvcc_flags()
        done = self.wrap(*case.settings(), *flags, "-o", ours, ok=None, env={"NVCC_WRAP_INTERNAL_SUMMARY": str(log)})
        record = json.loads(log.read_text())
        # Objects, and code with debug information, hold the names of temporary files.
        code_of = (lambda path: path.read_bytes()) if case.is_lean and not {"-G", "-lineinfo"} & set(flags) else images
        asked = [(arch, f"{kind}_{arch}") for arch, kinds in case.asked for kind in kinds]

        if record["outcome"] == "unchanged":
            self.assertEqual(done.stderr, self.sh(self.toolkit.nvcc, *flags, "-o", judge).stderr)
            self.assertEqual(code_of(ours), code_of(judge))
            if case.gpus:
                self.check_targets(case, asked, asked)
        elif done.returncode != 0:
            self.assertFalse(ours.exists())
            self.assertFalse(self.must_build(case), done.stderr)
            if not case.gpus:
                self.sh(self.toolkit.nvcc, *flags, "-o", judge, ok=False)
        else:
            built = [(target["arch"].split("_")[1], target["code"]) for target in record["built"]]
            self.assertEqual(images(ours), {code for _, code in built})
            self.check_targets(case, asked, built)
            self.check_kernels(case, record, done.stderr, asked, built)
            first = code_of(ours)
            ours.unlink()
            self.sh("bash", "-c", record["command"])
            self.assertEqual(code_of(ours), first)
        return " ".join([record["outcome"], *(use["name"] for use in record["remedies"])])

    def test_against_nvcc(self):
        self.write("lean/cuda_runtime.h", LEAN_RUNTIME)
        tally = collections.Counter()
        for seed in range(*map(int, os.environ.get("SEEDS", "0:24").split(":"))):
            case = random_case(seed, is_lean=seed % int(os.environ.get("FULL_EVERY", 12)) != 0)
            with self.subTest(seed=seed, case=case):
                tally[self.check(case)] += 1
        print(dict(tally), file=sys.stderr)
