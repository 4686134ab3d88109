"""The hook is in every program of a build. They must behave as they do without it, wherever it has to lie."""
import os
import platform
import shutil

from projects import COMPILE, Run
from support import WRAPPER, tool

CALLS_EXIT = "#include <cuda_runtime_api.h>\nint main(void) { return cudaThreadExit(); }\n"
ALLOW = "--wrap-allow=old-api"


class Programs(Run):
    def assertUndisturbed(self, *command, **options):
        theirs = self.sh(*command, ok=None, **options)
        ours = self.wrap("run", "--wrap-allow=all", "--", *command, ok=None, **options)
        self.assertEqual((ours.returncode, ours.stdout, ours.stderr), (theirs.returncode, theirs.stdout, theirs.stderr))
        return ours

    def test_sanitized_static_and_setuid_ones(self):
        self.write("a.c", '#include <stdio.h>\nint main(void) { puts("ran"); return 3; }\n')
        for flag in ("-fsanitize=address,undefined", "-fsanitize=leak", "-fsanitize=thread", "-static", "-static-pie", "-O0"):
            with self.subTest(flag):
                self.sh("gcc", flag, "a.c", "-o", "a")
                self.assertEqual(self.assertUndisturbed("./a").stdout, "ran\n")
        self.write("options.c", 'const char* __asan_default_options(void) { return "detect_leaks=0"; }\n')
        self.sh("gcc", "-fsanitize=address", "a.c", "options.c", "-o", "own-options")
        self.assertEqual(self.assertUndisturbed("./own-options").stdout, "ran\n")
        if os.geteuid() == 0:
            os.chown(self.dir / "a", 65534, 65534)
        (self.dir / "a").chmod(0o6755)
        self.assertEqual(self.assertUndisturbed("./a").stdout, "ran\n")

    def test_a_32_bit_one(self):
        self.assertEqual(platform.machine(), "x86_64")
        self.write("a.c", 'void _exit(int);\nvoid _start(void) { _exit(3); }\n')
        self.sh("gcc", "-m32", "-nostdlib", "a.c", "/usr/lib32/libc.so.6", "-o", "a")
        self.assertEqual(self.assertUndisturbed("./a").returncode, 3)

    def test_ldd_and_the_c_library_as_a_program(self):
        libraries = self.script(f"ldd {self.toolkit.nvcc}").stdout
        self.assertNotIn("nvcc-wrap", libraries)
        libc = libraries.partition("libc.so.6 => ")[2].split()[0]
        self.assertSays(self.assertUndisturbed(libc).stdout, "GNU C Library")

    def test_under_another_root(self):
        for path in ["/bin/true", *(word for word in self.sh("ldd", "/bin/true").stdout.split() if word.startswith("/"))]:
            (self.dir / f"root{path}").parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, self.dir / f"root{path}")
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
        self.assertEqual(self.assertUndisturbed("unshare", "-r", chroot, "root", "/bin/true").returncode, 0)

    def test_the_users_own_preloaded_library_stays(self):
        self.write("own.c", "int own;\n")
        self.sh("gcc", "-shared", "-fPIC", "own.c", "-o", "own.so")
        self.write("shows/nvcc", "#!/bin/sh\necho $LD_PRELOAD\n")
        self.assertEqual(self.script("shows/nvcc", env={"LD_PRELOAD": "./own.so"}).stdout, "./own.so\n")

    def test_a_build_may_expand_the_loaders_list(self):
        self.write("adds.mk", f"export LD_PRELOAD += libm.so.6\nall:\n\t@{COMPILE} saxpy.cu\n")
        self.write("passes.mk", f"all:\n\t@env LD_PRELOAD=$(LD_PRELOAD) {COMPILE} saxpy.cu\n")
        shell = f'sh -c "LD_PRELOAD=$LD_PRELOAD {COMPILE} saxpy.cu"'
        for command, env in (("make -f adds.mk", {}), ("make -f passes.mk", {}), (shell, {}), (shell, {"PLATFORM": "linux"})):
            with self.subTest(command, env=env):
                done = self.script(command, env=env, timeout=60)
                self.assertNotIn("ld.so", done.stderr)
                self.assertSays(self.summary(done), "dropped sm_35")

    def test_the_hook_needs_no_library(self):
        hook = self.environment()["LD_PRELOAD"].replace("$PLATFORM", "x86_64")
        self.assertNotIn("NEEDED", self.sh("readelf", "-d", hook).stdout)


class Folders(Run):
    def test_any_state_of_the_cache_folder_will_do(self):
        cache = self.root / "cache"
        cache.mkdir()
        build = f"nvcc-wrap run -- sh -ec '{COMPILE} saxpy.cu; nvcc -ptx {ALLOW} old.cu'"
        self.write("old.cu", CALLS_EXIT)
        for options in ("ro", "noexec"):
            self.sh("unshare", "-rm", "sh", "-ec", f"mount -t tmpfs -o {options} none {cache}; {build}", env={"XDG_CACHE_HOME": str(cache)})
        self.sh("sh", "-c", build, env={"XDG_CACHE_HOME": "/proc/none"})
        (cache / "nvcc-wrap").symlink_to("/tmp" if os.geteuid() else self.home)
        if os.geteuid() == 0:
            os.chown(self.home, 65534, 65534)
        self.sh("sh", "-c", build, env={"XDG_CACHE_HOME": str(cache)})
        self.assertEqual(list((cache / "nvcc-wrap").glob("????????????????.h")), [])

    def test_the_hook_lies_where_no_other_user_can_replace_it(self):
        def parent(**variables):
            return self.environment(env=variables)["LD_PRELOAD"].partition("/nvcc-wrap-hook-")[0]

        self.assertEqual(parent(), f"{self.home}/.local/state")
        self.assertEqual(parent(HOME="/proc/none", XDG_RUNTIME_DIR=str(self.dir)), str(self.dir))
        self.dir.chmod(0o777)
        self.assertEqual(parent(HOME=str(self.dir), XDG_RUNTIME_DIR=str(self.dir)), "/tmp")

    def test_no_folder_allows_programs(self):
        # The program itself may lie under /tmp, so it gets a mount of its own.
        script = (f"mount -t tmpfs none {self.bin}; cp {WRAPPER} {self.bin}; mount --rbind /tmp /tmp; mount -o remount,bind,noexec /tmp; "
                  f"nvcc-wrap run -- sh -ec 'echo $LD_PRELOAD; {COMPILE} saxpy.cu'")
        self.assertRegex(self.sh("unshare", "-rm", "sh", "-ec", script).stdout, r"^/proc/\d+/fd/")
        self.assertImages("saxpy.fatbin", "sm_80")

    def test_a_depfile_behind_a_link_stays_a_link(self):
        self.write("old.cu", CALLS_EXIT)
        self.link("link.d", "real.d")
        self.wrap(ALLOW, "-MD", "-MF", "link.d", "-c", "old.cu")
        self.assertTrue((self.dir / "link.d").is_symlink())
        self.assertSays((self.dir / "real.d").read_text(), "old.cu")
        self.assertNotIn("nvcc-wrap/", (self.dir / "real.d").read_text())


class HostCompiler(Run):
    def setUp(self):
        super().setUp()
        self.target = self.toolkit.nvcc.parents[1] / "targets/x86_64-linux"

    def test_a_file_that_needs_nothing_is_compiled_once_and_comes_out_the_same(self):
        self.write("a.cpp", "#include <cuda_runtime_api.h>\n#warning said once\nint x;\n")
        command = f"exec -a gcc {tool('g++-11')} -I{self.target}/include -MD -g -S a.cpp -o -"
        theirs = self.sh("bash", "-c", command)
        for allow in ("none", "all"):
            ours = self.wrap("run", f"--wrap-allow={allow}", "--", tool("strace"), "-fo", "trace", "-e", "openat", "bash", "-c", command)
            self.assertEqual((ours.stdout, ours.stderr), (theirs.stdout, theirs.stderr))
            self.assertEqual((self.dir / "trace").read_text().count('"a.cpp", O_RDONLY|O_NOCTTY'), 1)

    def test_an_ordinary_error_is_shown_once(self):
        self.write("a.cpp", "#include <cuda_runtime_api.h>\nint x = misspelt;\n")
        command = ("g++", f"-I{self.target}/include", "-c", "a.cpp")
        for allow in ("none", "all"):
            self.assertEqual(self.wrap("run", f"--wrap-allow={allow}", "--", *command, ok=False).stderr, self.sh(*command, ok=False).stderr)

    def test_response_files_other_names_and_pipes_are_served(self):
        self.write("old code.cu", CALLS_EXIT)
        self.write("flags", f"-I{self.target}/include -x c++ 'old code.cu' -x none -L{self.target}/lib -lcudart_static -lnvToolsExt -o app")
        self.assertSays(self.wrap("run", "--", "g++", "@flags", ok=False).stderr, ALLOW)
        done = self.wrap("run", ALLOW, "--", "g++", "-pipe", "@flags")
        self.assertSays(self.summary(done), "old code.cu", "cudaThreadExit", "app", "libnvToolsExt")
        self.assertNotIn("error", done.stderr)

    def test_flags_that_hide_errors_hide_no_name(self):
        self.write("two.cpp", CALLS_EXIT + "int f() { return cudaThreadSynchronize(); }\n")
        for flag in ("-Wfatal-errors", "-fmax-errors=1", "-fdiagnostics-format=json", "-fdiagnostics-color=always", "-w"):
            with self.subTest(flag):
                self.wrap("run", ALLOW, "--", "g++", flag, f"-I{self.target}/include", "-c", "two.cpp")

    def test_a_subfolders_config_file_allows_the_remedy(self):
        self.write("old/.nvcc-wrap.conf", "allow = old-api\n")
        self.write("old/old.cpp", CALLS_EXIT)
        self.script(f"cd old; g++ -I{self.target}/include -c old.cpp")
        self.assertSays(self.sh("nm", "-u", "old/old.o").stdout, "cudaDeviceReset")
        self.write("old/below/Makefile", f"all:\n\t$(CXX) -I{self.target}/include -c ../old.cpp\n")
        for compiler in ("g++ -pipe", "ccache g++"):
            self.wrap("run", "--", "make", "-C", "old/below", f"CXX={compiler}")
            self.assertSays(self.sh("nm", "-u", "old/below/old.o").stdout, "cudaDeviceReset")
        self.script(f"NVCC_WRAP_ALLOW=old-api g++ -pipe -I{self.target}/include -c old/old.cpp")

    def test_assembly_is_served_behind_ccache(self):
        self.write("old.cpp", CALLS_EXIT)
        self.wrap("run", ALLOW, "--", tool("ccache"), "g++", f"-I{self.target}/include", "-S", "old.cpp")
        self.assertSays((self.dir / "old.s").read_text(), "cudaDeviceReset")

    def test_a_linker_that_speaks_another_language(self):
        self.write("old.c", "int cudaThreadExit(void);\nint main(void) { return cudaThreadExit(); }\n")
        # It stands in for a translation, which few build machines have installed.
        self.write("french/ld", '#!/bin/bash\nset -o pipefail\n[ "$LC_ALL" = C ] && exec /usr/bin/ld "$@"\n'
                   '/usr/bin/ld "$@" 2>&1 | sed "s/undefined reference to/référence indéfinie vers/" >&2\n')
        link = ("gcc", "-Bfrench", "old.c", f"-L{self.target}/lib", "-lcudart_static")
        french = {"LANGUAGE": "fr"}
        self.assertSays(self.wrap("run", "--", *link, env=french, ok=False).stderr, "référence indéfinie", ALLOW)
        self.assertSays(self.wrap("run", ALLOW, "--", *link, env=french).stderr, "cudaThreadExit")
