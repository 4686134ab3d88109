"""No change of targets leaves a GPU with a kernel that does nothing."""
from support import Sandbox, both, sass

BIG = "__shared__ float t[13000]; t[threadIdx.x] = *v; __syncthreads(); *v = t[5];"
# It does not build before 8.0, so the meaning has to change.
NEEDS_80 = "__global__ void sum(unsigned* v) { *v = __reduce_add_sync(~0u, *v); }\n"


def kernel(condition, body="*v *= 2;", otherwise="", name="scale"):
    return f"__global__ void {name}(float* v) {{\n#if {condition}\n{body}\n#else\n{otherwise}\n#endif\n}}\n"


class DeadKernels(Sandbox):
    def refuses(self, source, *flags, name="scale"):
        self.write("k.cu", source)
        said = self.wrap(*flags, "-c", "k.cu", ok=False).stderr
        self.assertRegex(said, rf"not repaired: .* would get {name}.* is empty")
        self.assertFalse((self.dir / "k.o").exists())
        return said

    def builds(self, source, *flags):
        self.write("k.cu", source)
        return self.wrap(*flags, "-fatbin", "k.cu").stderr

    def test_a_listed_gpu_however_the_condition_is_spelt(self):
        pasted = "#define JOIN(a, b) a##b\n" + kernel("JOIN(__CUDA_AR, CH__) == 800")
        self.refuses(pasted, "--wrap-gpus=7.5", *sass(80))
        self.refuses("#include <nv/target>\n__global__ void __launch_bounds__(int{64}) scale(float* v) {\n"
                     "NV_IF_TARGET(NV_IS_EXACTLY_SM_80, (*v = 1;)) }\n", "--wrap-gpus=7.5", "-G", *sass(80))
        self.refuses("struct Id { int i; __device__ Id() : i(threadIdx.x) {} };\n" + kernel("__CUDA_ARCH__ == 800", otherwise="Id id;"),
                     "--wrap-gpus=7.5", "-Ofc", "max", *sass(80))

    def test_a_stale_target_with_a_condition_in_a_system_header(self):
        self.write("system/tuning.h", "#define IS_TUNED (__CUDA_ARCH__ < 700)\n")
        self.write("first.h", "#include <tuning.h>\n#if IS_TUNED\n#define TUNED 1\n#endif\n")
        source = "#include <cstdio>\n" + NEEDS_80 + kernel("TUNED", otherwise='printf("no");')
        self.refuses(source, "-isystem", "system", "-include", "first.h", "--wrap-launcher=ccache", *sass(35))

    def test_a_kernel_that_is_left_out(self):
        self.refuses(NEEDS_80 + "#if __CUDA_ARCH__ < 700\n__global__ void scale(float* v) { *v = 1; }\n#endif\n", *sass(52))

    def test_a_lost_suffix_and_a_gpu_that_is_too_new(self):
        self.use("11.8")
        self.refuses(kernel("defined(__CUDA_ARCH_FEAT_SM90_ALL)"), *sass("90a"))
        said = self.builds(kernel("__CUDA_ARCH__ >= 1200", otherwise="*v += 2;"), *sass(120))
        self.assertSays(said, "12.0", "will fall back to PTX 9.0, for which the source differs")

    def test_another_kernel_beside_one_that_the_front_end_rejects(self):
        helper = "__device__ void step(float* v) {\n#if __CUDA_ARCH__ < 800\n*v = 1;\n#endif\n}\n"
        self.refuses(NEEDS_80 + helper + "__global__ void scale(float* v) { step(v); }\n", "--wrap-gpus=8.0", *both(75))

    def test_a_functor_whose_old_branch_no_longer_compiles(self):
        self.refuses(NEEDS_80 + "struct Fold { __device__ void operator()(float* v) {\n#if __CUDA_ARCH__ < 700\n*v += __shfl_down(*v, 1);\n#endif\n} };\n"
                     "template <class F> __global__ void each(F f, float* v) { f(v); }\n"
                     "template __global__ void each(Fold, float*);\n", *sass(52), name="each")

    def test_functions_for_other_files(self):
        body = "(float* v) {\n#if __CUDA_ARCH__ == 800\n*v *= 2; return true;\n#endif\nreturn false; }\n"
        template = "template <class T> __device__ bool scale" + body + "template __device__ bool scale<int>(float*);\n"
        self.refuses(template, "-rdc=true", "--wrap-gpus=7.5", *sass(80), name="bool scale")
        self.builds("__device__ void meet() {\n#if __CUDA_ARCH__ >= 800\n__syncwarp();\n#endif\n}\n",
                    "-rdc=true", "--wrap-only", "--wrap-gpus=7.5", *sass(80))

    def test_a_loud_kernel_is_built_and_named(self):
        said = self.builds(NEEDS_80 + kernel("__CUDA_ARCH__ < 700", otherwise="__trap();"), *sass(35))
        self.assertSays(said, "a launch of scale(float*) will stop the program")

    def test_a_link_with_link_time_optimisation(self):
        self.use("12.9")
        for body in (BIG, 'asm volatile("griddepcontrol.wait;"); *v = 1;'):
            self.write("k.cu", kernel("__CUDA_ARCH__ >= 860", body) + "int main() { scale<<<1, 1>>>(0); }\n")
            self.wrap("-gencode", "arch=compute_80,code=lto_80", "-gencode", "arch=compute_86,code=lto_86", "-dc", "k.cu")
            self.assertSays(self.wrap(*sass(80, 86), "-dlto", "-dlink", "k.o", ok=False).stderr, "scale(float*)", "is empty")
