"""Real Meson, which puts ccache in front of nvcc by itself where that is installed."""
from projects import Projects
from support import tool


class Meson(Projects):
    def test_detects_probes_and_builds_under_run(self):
        meson = tool("meson")
        done = self.wrap("run", "--", meson, "setup", "b", "meson")
        self.assertRegex(done.stdout, rf"(?s)answers: version={self.release}\.\d+.* old=false")
        built = self.wrap("run", "--", meson, "compile", "-C", "b")
        self.assertSays(self.summary(built), "app.cu", "dropped sm_35")
        self.assertImages("b/app", "sm_80")

    def test_the_cuda_dependency_has_its_version(self):
        self.write("host/meson.build", "project('host', 'c')\nmessage('found=' + dependency('cuda').version())\n")
        self.assertSays(self.wrap("run", "--", tool("meson"), "setup", "b", "host").stdout, f"found={self.release}")
