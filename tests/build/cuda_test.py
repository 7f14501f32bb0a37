"""What <accel/cuda.hpp> takes, what it refuses, and how it says so."""

from probe import LIBRARY, PROGRAM, ProbeTest
from project import main, require

INCLUDE = "#include <accel/cuda.hpp>\n"


class Dialect(ProbeTest):
    def refused(self, code: str) -> str:
        """The code starts on line 3."""
        return self.refusal(INCLUDE + code)

    def test_a_file_keeps_its_vendors_includes(self) -> None:
        self.build(
            """
            #include <cooperative_groups.h>
            #include <cuda_fp16.h>
            #include <cuda_runtime.h>
            #include <hip/hip_runtime.h>
            __device__ inline float lerp(float a, float b, float t) { return a + t * (b - a); }
            __global__ void kernel(int* out) {
                __shared__ __half tile[1];
                tile[threadIdx.x] = __float2half(lerp(40, 44, 0.5f));
                cooperative_groups::this_thread_block().sync();
                *out = __half2float(tile[0]);
            }""",
            PROGRAM + "\ntarget_link_libraries(probe PRIVATE accel::cuda_headers)",
        )
        self.assertEqual(self.consumer.run("probe/probe"), "42")

    def test_what_it_lacks_is_refused_by_name(self) -> None:
        for code, expected in {
            "__managed__ int n; __global__ void kernel() {}": "lacks __managed__: use ACCEL_GLOBAL",
            "using namespace nvcuda; __global__ void kernel() {}": "use <accel/matrix.hpp>",
            "__global__ void kernel(float* x, cudaTextureObject_t t) { "
            "*x = tex1Dfetch<float>(t, 0); }": "lacks tex1Dfetch: pass the buffer",
            "__global__ void kernel(void** p) { cudaMalloc(p, 4); }": "lacks cudaMalloc: port host",
        }.items():
            output = self.refused(code)
            self.assertIn("kernel.hpp:3:", output)
            self.assertIn(expected, output)

    def test_a_lambda_cannot_copy_shared_memory(self) -> None:
        kernel = """__global__ void kernel(int* out) {{
            {} __shared__ int tile[32];
            tile[threadIdx.x] = 1;
            *out = [{}] {{ return tile[0]; }}();
        }}"""
        self.assertIn(
            "kernel.hpp:6: error: this lambda would copy the __shared__ variable tile",
            self.refused(kernel.format("", "=")),
        )
        self.build(INCLUDE + kernel.format("", "&"))
        self.build(INCLUDE + kernel.format("static", "="))

    def test_constant_memory_cannot_be_written(self) -> None:
        self.assertIn(
            "kernel.hpp:4: error: a kernel cannot write to __constant__ memory",
            self.refused("""__constant__ int table[4];
                __global__ void kernel(int* at) { table[*at] = 1; at[1] = table[at[2]]; }"""),
        )

    def test_constant_memory_has_a_limit(self) -> None:
        require("cuda")
        code = """__constant__ char table[65540];
            ACCEL_GLOBAL(table);
            __global__ void kernel(int* at) { *at = table[*at]; }"""
        self.assertIn(
            "has 65540 bytes of __constant__ memory, and NVIDIA allows 65536", self.refused(code)
        )

    def test_fast_math_holds_for_the_files_after_it(self) -> None:
        require("cuda")
        self.write(
            "fast.hpp",
            """
            #include <accel/kernel.hpp>
            inline void fast(float* x) { x[0] /= x[1]; }
            ACCEL_KERNEL(fast);""",
        )
        self.build(
            "inline void kernel(float* x) { x[0] /= x[1]; }",
            LIBRARY.replace("kernel.hpp", "kernel.hpp FAST_MATH fast.hpp"),
        )
        code = {"_Z4fast" in ptx: ptx for ptx in (path.read_text() for path in self.built("*.ptx"))}
        self.assertIn("rcp.approx", code[True])
        self.assertIn("div.rn.f32", code[False])


if __name__ == "__main__":
    main()
