"""`nvcc-wrap run`: what it catches, the variables, the command's own life, and the summary."""
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from projects import COMPILE, STALE, Run
from support import WRAPPER, toolkits


class Catching(Run):
    def test_builds_an_unedited_makefile(self):
        done = self.wrap("run", "--", "make", "-s", "-j2", "-C", "make")
        self.assertImages("make/app", "sm_80")
        self.assertSays(self.summary(done), "apply.cu, scale.cu", f"CUDA {self.release} cannot target sm_35")
        self.assertEqual(list(self.tmp.iterdir()), [])

    def test_every_toolkit_by_its_full_path(self):
        for toolkit in toolkits():
            with self.subTest(toolkit.version):
                done = self.wrap("run", "--", toolkit.nvcc, "-arch=sm_20", "-ptx", "saxpy.cu")
                self.assertSays(self.summary(done), f"CUDA {toolkit.release} cannot target")

    def test_every_way_to_start_it_is_one_call(self):
        self.link("alias/cuda-compiler", self.toolkit.nvcc)
        self.link("ours/nvcc", WRAPPER)
        self.write("own/nvcc", f'#!/bin/sh\nexec nvcc-wrap --wrap-nvcc={self.toolkit.nvcc} "$@"\n')
        self.write("by-env/nvcc", f'#!/usr/bin/env sh\nexec {self.toolkit.nvcc} "$@"\n')
        for start in (self.site_script(), "by-env/nvcc", "own/nvcc", "ours/nvcc", "nvcc-wrap", "alias/cuda-compiler",
                      f"{sys.executable} -c 'import subprocess, sys; subprocess.run(sys.argv[1:])' nvcc"):
            with self.subTest(start):
                log = self.write("log", "")
                done = self.script(f"{start} -arch=sm_35 -ptx saxpy.cu", "--wrap-log=log")
                self.assertEqual([json.loads(line)["outcome"] for line in log.read_text().splitlines()], ["repaired"])
                self.assertNotIn("warning", done.stderr)

    def test_an_nvcc_that_we_start_is_not_caught_again(self):
        self.script("nvcc-wrap filter-steps --filter mark-ptx 75=20 oldest=75 -- nvcc -arch=sm_75 -ptx saxpy.cu", "--wrap-log=log")
        self.assertFalse((self.dir / "log").exists())

    def test_a_toolkit_behind_a_link_keeps_its_paths(self):
        self.link("cuda", self.toolkit.nvcc.parents[1])
        env = self.path_with(self.dir / "cuda/bin")
        theirs = self.sh("nvcc", "-M", "saxpy.cu", env=env).stdout
        self.assertSays(theirs, f"{self.dir}/cuda/")
        self.assertEqual(self.wrap("-M", "saxpy.cu", env=env).stdout, theirs)
        for name in ("nvcc", "$NVCC"):
            self.assertEqual(self.script(f"{name} -M saxpy.cu", env=env).stdout, theirs)

    def test_a_program_that_only_has_a_like_name_is_left_alone(self):
        shutil.copy(shutil.which("printf"), self.dir / "nvcc_test")
        self.assertEqual(self.script("./nvcc_test %s --wrap-quiet").stdout, "--wrap-quiet")

    def test_an_nvcc_that_escapes_is_named(self):
        for clearing in ("env -i PATH=$PATH", "env -u LD_PRELOAD TMPDIR=$HOME"):
            done = self.script(f"nvcc -ptx saxpy.cu; {clearing} nvcc -c saxpy.cu", "--wrap-quiet")
            self.assertSays(done.stderr, f"{self.toolkit.nvcc} ran without nvcc-wrap", "LD_PRELOAD")

    def test_a_script_that_clears_the_environment_for_its_nvcc_is_no_escape(self):
        self.write("site/nvcc", f'#!/bin/sh\nexec env -i PATH=$PATH {self.toolkit.nvcc} "$@"\n')
        self.assertEqual(self.script("site/nvcc -c saxpy.cu").stderr, "")

    def test_many_start_at_once(self):
        env = self.path_with(self.fake_toolkit("busy") / "bin")
        with ThreadPoolExecutor(24) as pool:
            said = pool.map(lambda _: self.script("nvcc --wrap-mode=wrong 2>&1 || true", env=env).stdout[:17], range(24))
        self.assertEqual(set(said), {"nvcc-wrap: error:"})


class Makefiles(Run):
    def make(self, text, *arguments, settings=(), **options):
        self.write("own/Makefile", text)
        return self.wrap("run", *settings, "--", "make", "-sC", "own", *arguments, **options)

    def test_flags_that_are_kept_in_nvcc_survive(self):
        self.write("common.mk", "NVCC ?= nvcc -DKEPT\n")
        self.write("own/below/Makefile", "NVCC ?= nvcc -DKEPT\nall:\n\t@echo $(NVCC)\n")
        self.write("hidden/flags.mk", "NVCC ?= nvcc -DKEPT\n")
        for text in ("include ../common.mk\nall:\n\t@echo $(NVCC)\n", "all:\n\t@$(MAKE) -C below\n",
                     "TOP := $(abspath ..)\ninclude $(TOP)/common.mk\nall:\n\t@echo $(NVCC)\n",
                     "include $(wildcard ../hidden/*.mk)\nall:\n\t@echo $(NVCC)\n"):
            with self.subTest(text):
                self.assertEqual(self.make(text).stdout, "nvcc -DKEPT\n")

    def test_one_keeps_the_toolkit_that_it_chose_unless_the_setting_overrules_it(self):
        other = self.fake_toolkit("other")
        for choice in (f"TOP = {other}\nNVCC ?= $(TOP)/bin/nvcc", f"CUDA_PATH ?= {other}\nNVCC := $(CUDA_PATH)/bin/nvcc",
                       f"ifndef CUDA_HOME\nCUDA_HOME = {other}\nendif\nNVCC ?= $(CUDA_HOME)/bin/nvcc",
                       f"NVCC ?= $(shell echo {other})/bin/nvcc"):
            with self.subTest(choice):
                text = choice + "\nall:\n\t@$(NVCC) --version; echo $(NVCC)\n"
                self.assertEqual(self.make(text).stdout, f"other\n{other}/bin/nvcc\n")
                self.assertSays(self.make(text, settings=[f"--wrap-nvcc={self.toolkit.nvcc}"]).stdout, self.release)

    def test_one_that_make_does_not_read_has_no_say(self):
        self.write("own/unrelated/Makefile", f"CUDA_PATH ?= {self.fake_toolkit('other')}\n")
        for default in ("", "CUDA_PATH ?= /no/cuda-5.0\n"):
            self.assertSays(self.make(default + "all:\n\t@$(CUDA_PATH)/bin/nvcc --version\n").stdout, self.release)

    def test_a_default_that_is_not_there_gives_way(self):
        other = self.fake_toolkit("other")
        text = ("CUDA_PATH ?= /no/a\nNVCC ?= /no/b/bin/nvcc -O2\nSDK ?= /no/c\n"
                "all:\n\t@echo $(CUDA_PATH) $(NVCC); echo $(SDK)/bin/nvcc\n")
        self.assertEqual(self.make(text, env=self.path_with(other / "bin")).stdout, f"/.{other} /.{other}/bin/nvcc -O2\n/.{other}/bin/nvcc\n")

    def test_a_variable_that_the_build_sets_stays(self):
        usual, other = self.fake_toolkit("usual"), self.fake_toolkit("other")
        self.write("own/Makefile", f"CUDA_HOME ?= {other}\nall:\n\t@$(CUDA_HOME)/bin/nvcc\n")
        self.write("top.mk", f"all:\n\t@cd own && CUDA_HOME={usual} $(MAKE)\n")
        done = self.script(f"make -sC own; env CUDA_HOME={usual} make -sC own; make -sf top.mk; export CUDA_HOME={usual}; make -sC own",
                           env=self.path_with(usual / "bin"))
        self.assertEqual(done.stdout.split(), ["other", "usual", "usual", "usual"])

    def test_a_mended_default_does_not_overrule_a_make_below(self):
        usual, other = self.fake_toolkit("usual"), self.fake_toolkit("other")
        self.write("own/chooses.mk", f"SDK ?= {other}\nall:\n\t@$(SDK)/bin/nvcc\n")
        self.write("own/inherits.mk", "all:\n\t@$(SDK)/bin/nvcc\n")
        for export, below, used in (("", "chooses", "other"), ("export ", "inherits", "usual")):
            text = f"{export}SDK ?= /no/cuda\nall:\n\t@$(SDK)/bin/nvcc; $(MAKE) -f {below}.mk\n"
            self.assertEqual(self.make(text, env=self.path_with(usual / "bin")).stdout.split(), ["usual", used])

    def test_in_doubt_the_variables_are_given(self):
        env = self.path_with(self.fake_toolkit("usual") / "bin")
        for start in ("DEPS = $(patsubst %.o,%.d,a.o)\ninclude $(DEPS)", "OBJS = a.o\ninclude $(OBJS:.o=.d)", "include $(shell echo a.d)",
                      "NVCC := $(NVCC) -O2", "ifeq ($(OS),Windows_NT)\nNVCC = nvcc.exe\nendif", "CUDA_HOME := $(or $(CUDA_HOME),/no/cuda)"):
            with self.subTest(start):
                done = self.make(start + "\nall:\n\t@$(NVCC) -c a.cu\n\t@$(CUDA_HOME)/bin/nvcc\n%.d:\n\t@touch $@\n", env=env)
                self.assertEqual(done.stdout, "usual\nusual\n")

    def test_a_default_is_found_however_it_is_included(self):
        env, other = self.path_with(self.fake_toolkit("usual") / "bin"), self.fake_toolkit("other")
        rule = "\nall:\n\t@$(CUDA_PATH)/bin/nvcc\n"
        for default, used in (("/no/cuda", "usual\n"), (other, "other\n")):
            for name in ("a.mk", "Makefile.Linux", "inc/b.inc"):
                self.write(f"own/{name}", f"CUDA_PATH ?= {default}\n")
            for start in ("include *.mk", "include Makefile.$(shell uname)", "include b.inc", "include $(shell echo a.mk)"):
                with self.subTest(start, used=used):
                    self.assertEqual(self.make(start + rule, "-I", "inc", env=env).stdout, used)
            self.write("given", f"CUDA_PATH ?= {default}{rule}")
            self.assertEqual(self.script("make -sf - <given", env=env).stdout, used)
        self.assertEqual(self.make("", "-f", "-", input="CUDA_PATH ?= /no/cuda" + rule, env=env).stdout, "usual\n")

    def test_an_nvcc_that_is_not_there_is_named_in_each_spelling(self):
        said = self.make("override SDK = /no/cuda\nall:\n\t@$(SDK)/bin/nvcc\n", ok=False).stderr
        self.assertSays(said, "change the Makefile to set SDK=/")
        for text in ('SDK="${SDK:-/no/cuda}"\n"$SDK"/bin/nvcc', "${SDK:-/no/cuda}/bin/nvcc", ": ${SDK:=/no/cuda}\n$SDK/bin/nvcc"):
            self.write("build.sh", f"#!/bin/sh\n{text} --version\n")
            said = self.wrap("run", "./build.sh", ok=False).stderr
            self.assertSays(self.script(said.partition("to mend it: set ")[2].strip() + " ./build.sh").stdout, self.release)
        self.write("p/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CUDA_COMPILER /no/cuda/bin/nvcc)\nproject(p CUDA)\n")
        self.assertSays(self.script("cmake -S p -B b", ok=False).stderr, "CMake file to set CMAKE_CUDA_COMPILER=/")

    def test_the_advice_on_an_nvcc_that_is_not_there_works(self):
        for text in ("SDK = /no/cuda\nCOMPILER := $(SDK)/bin/nvcc $(FLAGS)\n", "COMPILER = /no/cuda/bin/nvcc -O2\n"):
            text += "all:\n\t@$(COMPILER) --version\n"
            said = self.make(text, ok=False).stderr
            self.assertSays(said, "/no/cuda/bin/nvcc, which does not exist")
            self.assertSays(self.script("make -sC own " + said.partition("the argument ")[2]).stdout, self.release)
        self.write("build.sh", "#!/bin/sh\nSDK=/no/cuda\n$SDK/bin/nvcc --version\n")
        self.assertSays(self.wrap("run", "./build.sh", ok=False).stderr, "set SDK=/")
        self.assertSays(self.wrap("run", "false", "-DCMAKE_CUDA_COMPILER=/no/nvcc", ok=False).stderr, "set CMAKE_CUDA_COMPILER=/")

    def test_a_toolkit_among_the_systems_headers_is_given_only_where_nvcc_needs_it(self):
        root = self.fake_toolkit("usr")
        self.link("usr/include", "/usr/include")
        self.write("own/host.cpp", "#include <cstdlib>\n")
        env = self.path_with(root / "bin")
        self.make("CUDA_HOME ?= /no/cuda\nall:\n\tg++ -fsyntax-only -isystem $(CUDA_HOME)/include host.cpp\n", env=env)
        self.assertEqual(self.make("CUDA_HOME ?= /no/cuda\nall:\n\t@$(CUDA_HOME)/bin/nvcc\n", env=env).stdout, "usr\n")

    def test_make_keeps_its_name_and_its_job_slots(self):
        self.write("own/below.mk", "all: a b\na:\n\t@touch a.on; timeout 20 sh -c 'until [ -e b.on ]; do sleep .1; done'\nb:\n\t@touch b.on\n")
        done = self.make("all:\n\t@echo $(MAKE); $(MAKE) -f below.mk\n", "-j2")
        self.assertEqual((done.stdout, done.stderr), ("make\n", ""))


class Variables(Run):
    def test_name_the_real_toolkit(self):
        root = self.fake_toolkit("real")
        outside = self.path_with(root / "bin")
        env = self.environment(env=outside)
        self.assertEqual([env[name] for name in ("CUDA_PATH", "CUDA_HOME", "CUDA_INSTALL_PATH", "NVCC", "PATH")],
                         [f"/.{root}"] * 3 + [f"/.{root}/bin/nvcc", outside["PATH"]])
        self.assertFalse({"CUDA_ROOT", "CUDAToolkit_ROOT", "COMPILER_PATH", "CUDACXX", "PIP_NO_CACHE_DIR"} & env.keys())

    def test_every_layout_gets_its_headers_and_its_own_nvcc(self):
        for toolkit in toolkits():
            with self.subTest(toolkit.version):
                self.use(toolkit)
                self.assertSays(self.script("test -e $CUDA_PATH/include/cuda_runtime.h; $CUDA_PATH/bin/nvcc --version").stdout, toolkit.release)

    def test_find_the_toolkit_behind_a_site_script(self):
        self.script("test -e $CUDA_PATH/include/cuda_runtime.h", env=self.path_with(self.site_script().parent))

    def test_keep_the_users_choices(self):
        other = self.fake_toolkit("other")
        chosen = {"CUDA_ROOT": str(other), "NVCC": f"ccache {other}/bin/nvcc -ccbin g++", "CUDACXX": "/usr/bin/clang++"}
        env = self.environment(env=chosen)
        self.assertEqual({name: env[name] for name in [*chosen, "CUDA_HOME"]}, chosen | {"CUDA_HOME": f"/.{other}"})
        self.assertSays(self.script("$CUDA_ROOT/bin/nvcc --version; test -e $CUDA_ROOT/include/cuda.h", f"--wrap-nvcc={self.toolkit.nvcc}", env=chosen).stdout, self.release)

    def test_the_nvcc_setting_displaces_no_other_program(self):
        root = self.fake_toolkit("prefix")
        setting = f"--wrap-nvcc={root}/bin/nvcc"
        self.assertEqual(self.script("command -v nvcc", setting).stdout, f"{root}/bin/nvcc\n")
        self.write("prefix/bin/ls", "#!/bin/sh\necho displaced\n")
        done = self.script("ls -d .; nvcc", setting)
        self.assertEqual(done.stdout, ".\nprefix\n")
        self.assertSays(done.stderr, "the nvcc setting took the place of")

    def test_a_config_files_nvcc_is_only_a_default(self):
        self.write("nvcc-wrap/config", f"nvcc = {self.fake_toolkit('usual')}/bin/nvcc\n")
        done = self.script(f"nvcc; {self.fake_toolkit('named')}/bin/nvcc", env={"XDG_CONFIG_HOME": str(self.dir)})
        self.assertEqual((done.stdout, done.stderr), ("usual\nnamed\n", ""))

    def test_settings_reach_calls_in_other_folders(self):
        self.write("launch", '#!/bin/sh\necho launched >&2\nexec "$@"\n')
        done = self.script(f"cd sources; {COMPILE} ../saxpy.cu",
                           "--wrap-log", "calls.log", "--wrap-launcher=./launch", "--wrap-quiet")
        self.assertEqual(done.stderr, "launched\n")
        self.assertEqual(json.loads((self.dir / "calls.log").read_text())["outcome"], "repaired")

    def test_mistakes_stop_it_before_the_command(self):
        for arguments in ([], ["--"], ["--wrap-mod=off", "--", "touch", "ran"], ["-j2", "--", "touch", "ran"],
                          ["--wrap-nvcc=/nowhere/nvcc", "--", "touch", "ran"], ["--wrap-allow=old-apy", "--", "touch", "ran"], ["--wrap-log"]):
            with self.subTest(arguments):
                done = self.wrap("run", *arguments, ok=False)
                self.assertEqual((done.returncode, done.stderr[:17]), (2, "nvcc-wrap: error:"))
        self.assertFalse((self.dir / "ran").exists())


class TheCommand(Run):
    def test_keeps_streams_arguments_and_status(self):
        done = self.wrap("run", "--", "sh", "-c", 'cat; echo "$1|$2" >&2; exit 7', "sh", "--wrap-quiet", "",
                         input="in", ok=False)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "in", "--wrap-quiet|\n"))
        self.assertEqual(self.script("kill -TERM $$", ok=False).returncode, -signal.SIGTERM)
        self.assertEqual(self.wrap("run", "--", "no-such-build", ok=False).returncode, 127)
        self.assertEqual(self.wrap("run", "--", "./saxpy.cu", ok=False).returncode, 126)
        self.write("no-first-line", "echo $1").chmod(0o755)
        self.assertEqual(self.wrap("run", "./no-first-line", "--wrap-quiet").stdout, "--wrap-quiet\n")
        self.assertEqual(list(self.tmp.iterdir()), [])

    def test_keeps_ignored_and_blocked_signals(self):
        def unusual():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD])
        show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
        # To find the toolkit behind a script, `run` first starts a child of its own.
        for env in ({}, self.path_with(self.site_script().parent)):
            self.assertEqual(self.wrap("run", "--", *show, preexec_fn=unusual, env=env).stdout,
                             self.sh(*show, preexec_fn=unusual).stdout)

    def test_decides_what_a_signal_means(self):
        script = "trap 'exit 9' TERM; echo ready; for i in $(seq 200); do sleep 0.1; done"
        with subprocess.Popen([WRAPPER, "run", "--", "sh", "-c", script], env=self.env, stdout=subprocess.PIPE) as run:
            run.stdout.readline()
            run.terminate()
            self.assertEqual(run.wait(30), 9)

    def test_has_the_terminal_and_gets_ctrl_c_once(self):
        count = ("import os, signal, sys\n"
                 "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])\n"
                 "print(all(map(os.isatty, range(3))) and os.tcgetpgrp(0) == os.getpgrp(), flush=True)\n"
                 "first = signal.sigtimedwait([signal.SIGINT], 30)\n"
                 "sys.exit(3 if first.si_pid == 0 and not signal.sigtimedwait([signal.SIGINT], 0.5) else 4)\n")
        pid, terminal = pty.fork()
        if pid == 0:
            os.execve(WRAPPER, ["nvcc-wrap", "run", "--", sys.executable, "-c", count], self.env)
        with open(terminal, "r+b", buffering=0) as screen:
            self.assertEqual(screen.readline(), b"True\r\n")
            screen.write(b"\x03")
            self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 3)


class Autoconf(Run):
    def test_a_probe_gets_the_true_answer_and_no_summary(self):
        shutil.copy(self.dir / "saxpy.cu", self.dir / "conftest.cu")
        done = self.script("$NVCC -arch=sm_35 -c conftest.cu || echo no")
        self.assertEqual(done.stdout, "no\n")
        self.assertNotIn("summary", done.stderr)

    def test_a_dry_run_ends_with_the_link_line(self):
        done = self.script(f"$NVCC {' '.join(STALE)} -dryrun saxpy.cu -o app 2>&1 | tail -n 1")
        self.assertRegex(done.stdout, r"^#\$ .*-lcudart_static")


class Summary(Run):
    def test_a_nested_run_shares_the_hook_and_the_summary(self):
        done = self.script(f"echo $LD_PRELOAD; nvcc-wrap run -- sh -c 'echo $LD_PRELOAD; {COMPILE} saxpy.cu'")
        outer, inner = done.stdout.splitlines()
        self.assertEqual(inner, outer)
        self.assertSays(self.summary(done), "saxpy.cu: dropped sm_35")

    def test_an_unusable_temporary_folder_costs_only_the_summary(self):
        self.assertSays(self.wrap("run", "--", "true", env={"TMPDIR": "/proc"}).stderr, "no summary")

    def test_quiet_holds_only_on_success(self):
        done = self.script(f"{COMPILE} saxpy.cu", "--wrap-quiet", "--wrap-mode=check", ok=False)
        self.assertSays(self.summary(done), "saxpy.cu: mode=check, nothing changed. The repair: dropped sm_35")

    def test_a_probe_that_failed_is_left_out_unless_the_build_failed(self):
        self.write("probe.cu", "misspelt\n")
        probe = f"{COMPILE} probe.cu 2>/dev/null"
        self.assertEqual(self.script(probe + " || true").stderr, "")
        self.assertSays(self.summary(self.script(probe, ok=False)), "probe.cu")

    def test_a_gpus_setting_that_did_nothing_is_named(self):
        for settings in (["--wrap-gpus=9.0"], ["--wrap-gpus=9.0", "--wrap-only", "--wrap-quiet"]):
            self.assertSays(self.script("nvcc --version; nvcc -M saxpy.cu", *settings).stderr, "no CUDA code was built")
            self.assertNotIn("no CUDA code", self.script(f"{COMPILE} saxpy.cu", *settings).stderr)
        self.assertEqual(self.script("true").stderr, "")

    def test_a_link_alone_builds_no_cuda_code(self):
        self.write("main.cu", "__global__ void k() {}\nint main() {}\n")
        self.write("host.c", "int main(void) {}\n")
        only = ("--wrap-gpus=9.0", "--wrap-only", "--wrap-quiet")
        self.assertNotIn("no CUDA code", self.script("nvcc -dc main.cu", *only).stderr)
        self.assertNotIn("no CUDA code", self.script("nvcc main.cu", *only).stderr)
        for link in ("nvcc -arch=sm_90 main.o", "gcc host.c -L$CUDA_PATH/lib -L$CUDA_PATH/lib64 -lcudart"):
            self.assertSays(self.script(link, *only).stderr, "no CUDA code was built")

    def test_only_turns_off_the_caches_of_wheels(self):
        only = ("--wrap-only", "--wrap-gpus=9.0")
        env = self.environment(*only)
        self.assertEqual((env["PIP_NO_CACHE_DIR"], env["UV_NO_CACHE"]), ("1", "1"))
        self.assertSays(self.script("pip install --cache-dir c .", *only, ok=False).stderr, "leave out --cache-dir")
