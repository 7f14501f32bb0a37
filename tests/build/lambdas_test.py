"""What accel_add_sources takes, what it refuses, and how it says so."""

import re

from probe import ProbeTest
from project import CHECKOUT, main, require

SOURCE = """#include <accel/parallel.hpp>
{declarations}
int main(int count, char**) {{
    const auto device = accel::Device::open().value();
    const accel::View out = device.allocate<int>(1).value();
    {body}
    accel::println("{{}}", out.read(0).value());
}}"""
PROGRAM = """
    add_executable(probe)
    target_link_libraries(probe PRIVATE accel::algorithms)
    accel_add_sources(probe lambdas.cpp)
    """
NO_GPU = 'set(ACCEL_CUDA_ARCHITECTURES "")\nset(ACCEL_HIP_ARCHITECTURES "")\n'
STORE = "accel::for_each(device, 1, [=](int i) { out[i] = 41 + count; }).value();"


class Lambdas(ProbeTest):
    def attempt(
        self, body: str, declarations: str = "", cmake: str = PROGRAM, succeeds: bool = True
    ) -> str:
        """With declarations of one line, the body starts on line 6."""
        self.write("lambdas.cpp", SOURCE.format(declarations=declarations, body=body))
        return self.build("inline void kernel() {}", cmake, succeeds)

    def refused(self, body: str, declarations: str = "", cmake: str = PROGRAM) -> str:
        return self.attempt(body, declarations, cmake, succeeds=False)

    def test_the_first_program_of_the_readme(self) -> None:
        blocks = re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
        first = dict(reversed(blocks))
        self.write("main.cpp", first["cpp"])
        self.build("inline void kernel() {}", re.sub(r"\bapp\b", "probe", first["cmake"]))
        self.assertEqual(self.consumer.run("probe/probe"), "[1, 4, 9]")

    def test_each_bad_capture_is_named(self) -> None:
        output = self.refused(
            """accel::for_each(device, 1, [&](int i) { out[i] = count; }).value();
            const std::vector<int> table(3);
            const auto inner = [=](int i) { return table[i]; };
            accel::for_each(device, 1, [=](int i) { out[i] = inner(i); }).value();
            const std::vector<int> list(3);
            accel::sort(device, out, [list](int a, int b) { return list[a] < list[b]; }).value();
            Grid{}.fill(device, out);""",
            "struct Grid { int n; void fill(accel::Device on, accel::View<int> v) { "
            "accel::for_each(on, 1, [v, this](int i) { v[i] = n; }).value(); } };",
        )
        here = "lambdas.cpp:6: error: for_each in main (lambdas.cpp:6) captures"
        self.assertIn(f"{here} `out` by reference", output)
        self.assertIn(f"{here} `count` by reference", output)
        self.assertRegex(output, r"lambdas.cpp:9: error: [^`]* `table`, a std::vector<int")
        self.assertRegex(output, r"lambdas.cpp:11: error: sort in main [^`]* `list`, a std::vector")
        self.assertIn("for_each in Grid::fill (lambdas.cpp:2) captures `this`", output)

    def test_the_variables_and_exceptions_of_the_host_are_refused(self) -> None:
        output = self.refused(
            """static int local = 1;
            accel::for_each(device, 1, [=](int i) { out[i] = local; }).value();
            accel::for_each(device, 1, [=](int i) { out[i] = global + late; }).value();
            accel::for_each(device, 1, [=](int) { if (count) throw 1; }).value();""",
            "int global = 2; const int late = std::rand();",
        )
        self.assertIn("lambdas.cpp:7: error: main::local is a variable of host code", output)
        self.assertIn("lambdas.cpp:8: error: global is a variable of host code", output)
        self.assertIn("lambdas.cpp:8: error: late is a variable of host code", output)
        self.assertIn("lambdas.cpp:9: error: a GPU has no exceptions", output)

    def test_passes_that_see_other_code_are_refused(self) -> None:
        on_host = "\n#if !defined(__NVPTX__) && !defined(__AMDGCN__)\n{}\n#endif\n"
        self.assertIn("do not see the same lambdas", self.refused(on_host.format(STORE) + STORE))
        output = self.refused(
            "const accel::View<Cell> cells;\n"
            "accel::for_each(device, 0, [=](int i) { out[i] = cells[i].value; }).value();",
            f"struct Cell {{ {on_host.format('int extra;')} int value; }};",
        )
        self.assertIn("member `value` of Cell is at byte 4 on the host", output)

    def test_mistakes_that_any_compiler_finds(self) -> None:
        launch = "accel::for_each(device, 1, {}).value();"
        total = "accel::transform_reduce(device, 1, 0, accel::Plus{{}}, {}).value();"
        output = self.refused(
            "const std::vector<int> table(3);"
            + launch.format("[&](int i) { out[i] = count; }")
            + launch.format("[=](int i) { out[i] = table[i]; }")
            + launch.format("[=](int i, int j) { out[i] = j; }")
            + total.format("[](int) { return 0.5; }")
            + total.format("[](long i) { return i; }"),
            cmake=NO_GPU + PROGRAM,
        )
        self.assertIn("this lambda captures by reference", output)
        self.assertIn("this lambda captures a container", output)
        self.assertIn("must take one index for each axis", output)
        self.assertIn("an integer total would drop each fraction", output)
        self.assertIn("the total is narrower than its terms", output)

    def test_a_plain_source_is_told_what_to_do(self) -> None:
        cmake = PROGRAM.replace("accel_add_sources(probe", "target_sources(probe PRIVATE")
        self.assertIn("Pass this file to accel_add_sources", self.refused(STORE, cmake=cmake))

    def test_any_host_code_under_the_options_of_gcc(self) -> None:
        headers = ["fmt/format.h", "filesystem", "future", "immintrin.h", "regex", "alloca.h"]
        declarations = "".join(f"#include <{name}>\n" for name in headers)
        declarations += """
            struct Shape { virtual int sides() const; };
            int Shape::sides() const { return 1; }
            __attribute__((target("avx2"))) int wide() { return _mm256_movemask_ps(__m256{}); }"""
        body = """
            asm volatile("pause");
            *static_cast<int*>(alloca(4 * count)) = std::async([] { return 0; }).get();
            const int n = static_cast<int>(fmt::format("{:.39f}", 0.5L).size());
            accel::for_each(device, 1, [=](int i) {
                const Shape shape;
                const Shape* volatile hidden = &shape;
                out[i] = n + hidden->sides();
            }).value();"""
        options = "-O2 -g -fsanitize=address,undefined"
        cmake = f"""{PROGRAM.replace("add_executable(probe)", "add_executable(probe lambdas.cpp)")}
            target_compile_definitions(probe PRIVATE FMT_HEADER_ONLY)
            target_compile_options(probe PRIVATE {options} -flto -Wall -Werror
                $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique -Wlogical-op -fipa-pta>)
            target_link_options(probe PRIVATE {options})"""
        self.assertNotIn("warning:", self.attempt(body, declarations, cmake))
        self.assertEqual(self.consumer.run("probe/probe"), "42")

    def test_libraries_that_build_one_file_differently(self) -> None:
        self.write(
            "store.cpp",
            """
            #include <accel/parallel.hpp>
            void NAME(const accel::Device& device, const accel::View<int>& out) {
                accel::for_each(device, 1, [=](int i) { out[i] += AMOUNT; }).value();
            }""",
        )
        libraries = {"one": ("STATIC", 1), "two": ("STATIC", 10), "three": ("SHARED", 100)}
        cmake = PROGRAM + "".join(
            f"""
            add_library({name} {kind})
            target_compile_definitions({name} PRIVATE NAME={name} AMOUNT={amount})
            target_link_libraries({name} PRIVATE accel::algorithms)
            accel_add_sources({name} store.cpp)
            target_link_libraries(probe PRIVATE {name})
            """
            for name, (kind, amount) in libraries.items()
        )
        declarations = "using Store = void(const accel::Device&, const accel::View<int>&);"
        declarations += "Store one, two, three;"
        for settings in ("", NO_GPU):
            body = "one(device, out); two(device, out); three(device, out);"
            self.attempt(body, declarations, settings + cmake)
            self.assertEqual(self.consumer.run("probe/probe"), "111")

    def test_a_profiler_finds_the_place_or_the_label(self) -> None:
        require("cuda")
        self.attempt(STORE + "\n" + STORE.replace("for_each", 'for_each<"the answer">'))
        code = self.built("*_source/sm_80.ptx")[0].read_text()
        for entry in ("for_each_in_main_lambdas_cpp_6", "the_answer", "the_answer_lean"):
            self.assertIn(f".entry {entry}(", code)


if __name__ == "__main__":
    main()
