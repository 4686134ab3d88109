"""A sandbox for whole builds of fixtures/projects, which ask for sm_35 and sm_80."""
import shutil

from support import FIXTURES, Sandbox, sass

STALE = sass(35, 80)
# A fatbin needs no host compile, so it is the cheapest real output.
COMPILE = f"nvcc {' '.join(STALE)} -fatbin"


class Projects(Sandbox):
    def setUp(self):
        super().setUp()
        self.need(80, where=lambda toolkit: 35 not in toolkit.archs)
        shutil.copytree(FIXTURES / "projects", self.dir, dirs_exist_ok=True)
        self.release = self.toolkit.release

    def link(self, name, target):
        """Makes a link in the working folder, and returns the folder that holds it."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)
        return path.parent

    def path_with(self, *folders):
        return {"PATH": ":".join(map(str, [*folders, self.env["PATH"]]))}

    def fake_toolkit(self, name):
        """A toolkit whose nvcc prints `name`. Returns its folder."""
        self.write(f"{name}/bin/nvcc.profile", "")
        return self.write(f"{name}/bin/nvcc", f"#!/bin/sh\necho {name}\n").parents[1]

    def summary(self, done):
        """What follows the one summary's first line."""
        before, *after = done.stderr.split("nvcc-wrap: summary of this run\n")
        self.assertEqual(len(after), 1, done.stderr)
        return after[0]


class Run(Projects):
    def script(self, text, *settings, **options):
        return self.wrap("run", *settings, "--", "sh", "-ec", text, **options)

    def site_script(self):
        return self.write("site/bin/nvcc", f'#!/bin/sh\nexec "{self.toolkit.nvcc}" "$@"\n')

    def environment(self, *settings, **options):
        return dict(entry.split("=", 1) for entry in self.script("env -0", *settings, **options).stdout.split("\0")[:-1])
