"""The only setting on whole projects: every kind of input follows it, and what it builds still links."""
from support import Sandbox, ptx, sass

LISTS_ARCHS = """
#define TEXT(...) #__VA_ARGS__
#define VALUE(...) TEXT(__VA_ARGS__)
extern const char listed[] = "list=" VALUE(__CUDA_ARCH_LIST__) ";";
"""


class Only(Sandbox):
    def setUp(self):
        super().setUp()
        self.env |= {"NVCC_WRAP_ONLY": "1", "NVCC_WRAP_GPUS": "8.6"}

    def test_a_ptx_input_follows_it(self):
        self.sh("nvcc", "-arch=compute_75", "-ptx", "saxpy.cu")
        self.wrap(*sass(75, 86, 90), "-fatbin", "saxpy.ptx", "-o", "k.fatbin")
        self.assertImages("k.fatbin", "sm_86")
        self.wrap("-arch=sm_75", "-dc", "saxpy.ptx", "-o", "k.o")
        self.assertImages("k.o", "sm_86")

    def test_every_file_sees_the_same_list_of_architectures(self):
        self.write("a.cu", LISTS_ARCHS)
        self.write("a.cpp", LISTS_ARCHS)
        for only, wanted in (("1", b"list=750;"), ("0", b"list=750;")):
            for source in ("a.cu", "a.cpp"):
                with self.subTest(only=only, source=source):
                    said = self.wrap(*sass(75), "-c", source, env={"NVCC_WRAP_ONLY": only}).stderr
                    self.assertIn(wanted, (self.dir / "a.o").read_bytes())
                    self.assertEqual(said == "", source == "a.cpp", said)
        self.wrap(*sass(75), *ptx(86), "-c", "a.cu")
        self.assertIn(b"list=860;", (self.dir / "a.o").read_bytes())

    def test_a_host_program_builds_in_silence_even_for_a_gpu_that_the_toolkit_lacks(self):
        self.write("a.cpp", "int main() {}")
        for flags in (["--wrap-gpus=6.1", "-c"], ["--wrap-gpus=6.1"], ["--wrap-mode=check", "-c"], []):
            for only in "01":
                with self.subTest(flags=flags, only=only):
                    self.assertEqual(self.wrap(*flags, *sass(75), "a.cpp", env={"NVCC_WRAP_ONLY": only}).stderr, "")

    def test_an_object_left_by_a_build_for_another_gpu_is_named(self):
        self.write("main.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
        self.wrap(*sass(75, 86), "-c", "main.cu")
        link = (*sass(75, 86), "main.o", "-o", "app")
        self.assertNotIn("warning", self.wrap(*link).stderr)
        self.assertSays(self.wrap(*link, env={"NVCC_WRAP_GPUS": "7.5"}).stderr, "will not run on 7.5", "built only for sm_86", "from clean")
        libraries = self.toolkit.nvcc.parents[1]
        host_link = ("run", "--", "g++", "main.o", f"-L{libraries}/lib64", f"-L{libraries}/lib", "-lcudart_static", "-o", "app")
        self.assertNotIn("will not run", self.wrap(*host_link).stderr)
        self.assertSays(self.wrap(*host_link, env={"NVCC_WRAP_GPUS": "7.5"}).stderr, "will not run on 7.5", "kernels in app")

    def test_objects_of_different_lists_link_as_they_would_have(self):
        self.write("a.cu", "__device__ int twice(int);\n__global__ void k(int* v) { *v = twice(*v); }\n")
        self.write("b.cu", "__device__ int twice(int v) { return 2 * v; }\n")
        for gpu, short, long, linked in (("8.6, 9.0", [80, 90], [80, 86, 90], ["sm_86", "sm_90"]),
                                         ("12.1", ["120f"], [120, 121], ["sm_121f"])):
            with self.subTest(gpu=gpu):
                self.env["NVCC_WRAP_GPUS"] = gpu
                self.wrap(*sass(*short), "-dc", "a.cu")
                self.wrap(*sass(*long), "-dc", "b.cu")
                self.wrap(*sass(*short), "-dlink", "a.o", "b.o", "-o", "both.o")
                self.assertImages("both.o", *linked)

    def test_run_says_what_native_became(self):
        said = self.wrap("run", "--", "nvcc", "-arch=native", "-fatbin", "saxpy.cu").stderr
        self.assertSays(said, "saxpy.cu: built sm_86")
