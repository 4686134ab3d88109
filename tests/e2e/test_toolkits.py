"""The repairs at the heart of the product, on every release that the README calls tested."""
import re

from support import RELEASES, ROOT, Sandbox, sass


class EveryToolkit(Sandbox):
    def test_the_readme_names_these_releases(self):
        claim = re.search(r"tested with CUDA ((?:\d+\.\d+(?:,| and|)\s*)+)", (ROOT / "README.md").read_text())[1]
        self.assertCountEqual(re.findall(r"\d+\.\d+", claim), RELEASES)

    def test_success_is_nvccs_own_and_failures_are_repaired(self):
        # On sm_75, this is too large even for the ptxas of 12.4.
        self.write("large.cu", "#if __CUDA_ARCH__ < 800\n#define CELLS 20000\n#else\n#define CELLS 8\n#endif\n"
                   "__global__ void k(int* v) { __shared__ int t[CELLS]; t[*v] = 1; __syncthreads(); *v = t[v[1]]; }\n")
        for release in RELEASES:
            with self.subTest(release):
                self.use(release)
                self.sh("nvcc", *sass(80), "-fatbin", "saxpy.cu", "-o", "theirs.fatbin")
                self.assertEqual(self.wrap(*sass(80), "-fatbin", "saxpy.cu", "-o", "ours.fatbin").stderr, "")
                self.assertEqual((self.dir / "ours.fatbin").read_bytes(), (self.dir / "theirs.fatbin").read_bytes())

                said = self.wrap(*sass(30, 75, 80), "-c", "large.cu").stderr
                self.assertSays(said, f"CUDA {release} cannot target sm_30", "80,000 bytes of shared memory on", "sm_75")
                self.assertImages("large.o", "sm_80")
