"""What accel-cc refuses or warns of, and how it says so."""

from probe import LIBRARY, ProbeTest
from project import main, require


class Refusals(ProbeTest):
    def test_missing_definitions_come_with_the_chain_of_calls(self) -> None:
        output = self.refusal("""
            namespace far { int away(float); extern int count; }
            [[gnu::noinline]] inline int inner(int n) { return far::away(n); }
            inline int outer(int n) { return inner(n) * 3; }
            inline void kernel(int* out) {
                *out = outer(*out) + far::count;
            }""")
        self.assertIn(
            "kernel.hpp:3: error: far::away(float) has no definition on a GPU "
            "in inner, at kernel.hpp:3 called by outer, at kernel.hpp:4 "
            "called by the kernel kernel, at kernel.hpp:6",
            output,
        )
        self.assertIn("kernel.hpp:6: error: far::count has no definition", output)

    def test_a_file_stream_is_named_at_the_line_of_the_user(self) -> None:
        output = self.refusal("""
            #include <fstream>
            inline void kernel() { std::ofstream("log").put('x'); }""")
        self.assertRegex(
            output, r"kernel.hpp:3: error: std::(__basic_file|basic_filebuf)<char[^(]*>::open"
        )

    def test_a_global_constructor_is_refused_only_if_a_kernel_needs_it(self) -> None:
        tables = "#include <vector>\ninline std::vector<int> table(3);\n"
        output = self.refusal(tables + "inline void kernel(int* out) { *out = table[1]; }")
        self.assertIn("kernel.hpp:4: error: the global variable table needs a constructor", output)
        self.build(tables + "inline void kernel(int* out) { *out = 1; }")

    def test_what_no_gpu_has(self) -> None:
        output = self.refusal("""
            #include <atomic>
            struct alignas(16) Pair { long a, b; };
            inline void kernel(Pair* pair, int* out) {
                std::atomic_ref(pair[0]).store(pair[1]);
                volatile int* local = static_cast<int*>(__builtin_alloca(out[0]));
                out[1] = local[out[2]];
                out[3] = __builtin_return_address(0) == pair;
            }""")
        self.assertIn("kernel.hpp:5: error: a GPU's atomic operations take at most 8", output)
        self.assertIn("kernel.hpp:6: error: a GPU has no alloca", output)
        self.assertIn("kernel.hpp:8: error: code on a GPU cannot inspect", output)

    def test_the_limits_of_nvidia(self) -> None:
        require("cuda")
        output = self.refusal(
            """
            struct Large { char bytes[40000]; };
            struct alignas(2048) Aligned { int value; };
            inline void kernel(Large large, int* out) {
                const auto aligned = accel::shared<Aligned, 25>();
                aligned[out[0]].value = large.bytes[out[1]];
                out[2] = aligned[out[3]].value;
            }""",
            'set(ACCEL_HIP_ARCHITECTURES "")' + LIBRARY,
        )
        self.assertIn("kernel.hpp:4: error: the parameters of kernel take 40008 bytes", output)
        self.assertIn("kernel has 51200 bytes of static shared memory", output)
        self.assertRegex(output, r"kernel.hpp:\d: error: this shared memory is aligned to 2048")

    def test_the_code_generator_of_amd_speaks_through_accel(self) -> None:
        require("hip")
        for_amd = 'set(ACCEL_CUDA_ARCHITECTURES "")' + LIBRARY
        output = self.refusal(
            """
            inline void kernel(int* out) {
                const auto all = accel::shared<int, 20000>();
                all[out[0]] = 1;
                out[1] = all[out[2]];
            }""",
            for_amd,
        )
        self.assertIn("kernel.hpp:2: error: local memory is 80000, over the limit of 65536", output)
        output = self.refusal(
            """
            #if ACCEL_DETAIL_GPU
            extern "C" int for_nvidia() asm("llvm.nvvm.read.ptx.sreg.warpid");
            inline void kernel(int* out) { *out = for_nvidia(); }
            #else
            inline void kernel(int*) {}
            #endif""",
            for_amd,
        )
        self.assertRegex(output, "error: LLVM cannot compile this for the GPU .*warpid")

    def test_another_source_gives_no_variable_and_no_exception(self) -> None:
        self.write(
            "other.cpp",
            """
            int changed_by_the_host = 1;
            int checked(int n) { if (n < 0) throw n; return n; }""",
        )
        self.write("only_x86.cpp", 'int ticks() { int n; asm("rdtsc" : "=a"(n)); return n; }')
        output = self.refusal(
            """
            extern int changed_by_the_host;
            int checked(int), ticks();
            inline void kernel(int* out) { *out = checked(*out) + changed_by_the_host + ticks(); }
            """,
            LIBRARY + "\ntarget_sources(probe PRIVATE other.cpp only_x86.cpp)",
        )
        self.assertIn("changed_by_the_host is a variable of another source file", output)
        self.assertIn("other.cpp:2: error: a GPU has no exceptions", output)
        self.assertIn("only_x86.cpp: note: it may be defined here, but this file does not", output)

    def test_warnings_are_shown_once(self) -> None:
        output = self.build("""
            #include <cmath>
            inline void kernel(float* x) {
                x[0] = abs(x[0]);
                x[1] = sin(x[1] * 2);
                x[2] = std::sin(x[2]) + sin(static_cast<double>(x[3])) + std::pow(x[4], 2);
            }""")
        self.assertRegex(output, r"kernel.hpp:4:\d+: warning: using integer absolute value")
        self.assertRegex(output, r"kernel.hpp:5:\d+: warning: this sin takes a float")
        self.assertEqual(output.count("warning:"), 2)


class Layouts(ProbeTest):
    def disagreement(self, types: str, parameter: str, options: str = "") -> str:
        cmake = f"{LIBRARY}\ntarget_compile_options(probe PRIVATE {options})"
        return self.refusal(f"{types}\ninline void kernel(int, {parameter} x) {{}}", cmake)

    def test_long_double_behind_a_span(self) -> None:
        self.assertRegex(
            self.disagreement("", "accel::Span<const long double>"),
            r"kernel.hpp:2: error: the host and \w+ disagree on the parameters of kernel: an "
            "element of parameter `x`, of type long double, is a floating-point number of 16 bytes "
            "on the host and a floating-point number of 8 bytes on the GPU",
        )

    def test_an_alignment_under_a_macro_of_the_host(self) -> None:
        types = """
            #if defined(__AVX__) || defined(__aarch64__)
            #define WIDE alignas(32)
            #else
            #define WIDE
            #endif
            struct Body { int id; WIDE float position[3]; };
            struct World { accel::Span<Body> bodies; };"""
        self.assertIn(
            "member `position` of Body is at byte 32 on the host, and is at byte 4 on the GPU",
            self.disagreement(
                types, "World", "$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mavx>"
            ),
        )

    def test_a_member_in_the_padding_of_a_base(self) -> None:
        types = "struct B { B() = default; double m; int k; }; struct P : B { int id, cell; };"
        cmake = LIBRARY + '\nmessage(STATUS "compiler ${CMAKE_CXX_COMPILER_ID}")'
        if "compiler GNU" not in self.build("inline void kernel() {}", cmake):
            self.skipTest("only g++ reuses this padding")
        self.assertIn(
            "member `id` of P is at byte 12 on the host, and is at byte 16 on the GPU",
            self.disagreement(types, "P"),
        )

    def test_members_and_values_that_only_one_side_has(self) -> None:
        for types, expected in {
            "struct T { int a : 3 + ACCEL_DETAIL_GPU; };": "`a` of T has 3 bits at bit 0",
            "enum class T { a = ACCEL_DETAIL_GPU };": "T::a is 0 on the host and 1 on the GPU",
            "struct T { int a;\n#if !ACCEL_DETAIL_GPU\nint b;\n#endif\n};": "`b` of T does not",
        }.items():
            self.assertIn(expected, self.disagreement(types, "T*"))

    def test_types_that_agree_are_not_refused(self) -> None:
        code = """
            #include <array>
            #include <bitset>
            #include <complex>
            #include <fstream>
            #include <mutex>
            #include <optional>
            #include <random>
            #include <tuple>
            #include <variant>
            struct Empty {};
            struct Unknown;
            struct Logger { std::mutex mutex; std::ofstream file; };
            struct Node : Empty {
                static constexpr int fixed = 1;
                Node* next;
                Unknown* hidden;
                Logger* for_a_host_function;
                [[no_unique_address]] Empty nothing;
                signed low : 3;
                unsigned : 2;
                unsigned long high : 40;
                union { float real; struct { char a, b; }; };
                enum : signed char { minus = -1 } sign;
                enum : unsigned char { top = 255 } level;
                int Node::*member;
                double grid[2][3];
                char long_enough_to_look_negative[200];
                Node (*rows)[2];
                wchar_t letter;
                __int128 wide;
                float lanes __attribute__((vector_size(16)));
            };
            inline void kernel(accel::Span<Node>, accel::Span2D<std::complex<double>>,
                               std::optional<int>, std::span<std::tuple<char, long, char>, 2>,
                               std::variant<int, double>, std::array<std::bitset<70>, 2>,
                               std::mt19937*, accel::Half, Empty, accel::HostFunction<int(int)>,
                               std::string_view, std::nullptr_t, const bool&) {}"""
        for options in ("", "-gdwarf-4 -gsplit-dwarf -gz -fdebug-types-section", "-g1"):
            cmake = f"{LIBRARY}\ntarget_compile_options(probe PRIVATE {options})"
            self.assertNotIn("warning:", self.build(code, cmake))


if __name__ == "__main__":
    main()
