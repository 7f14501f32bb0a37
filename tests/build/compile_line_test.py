"""Whatever the target's compile line says reaches its kernels."""

import os
import re
from pathlib import Path

from probe import LIBRARY, PROGRAM, ProbeTest
from project import BACKENDS, main, require, run

LLVM = Path(os.environ["ACCEL_LLVM_DIR"])
STORES = "inline void kernel(int* out) {{ *out = {}; }}"


class CompileLine(ProbeTest):
    def test_each_way_to_set_a_flag(self) -> None:
        for name, value in {"forced": 2, "precompiled": 16}.items():
            self.write(f"{name}.hpp", f"#pragma once\n#define {name.upper()} {value}")
        settings = """
            target_compile_options(probe PRIVATE -funsigned-char -Wp,-DWRAPPED=64
                "SHELL:-include \\"${CMAKE_CURRENT_SOURCE_DIR}/forced.hpp\\"")
            set_target_properties(probe PROPERTIES COMPILE_FLAGS -DPROPERTY=4 CXX_EXTENSIONS OFF)
            target_precompile_headers(probe PRIVATE precompiled.hpp)
            string(APPEND CMAKE_CXX_FLAGS " -D APART=1")"""
        terms = "APART + FORCED + PROPERTY + 8 * __STRICT_ANSI__ + PRECOMPILED + WRAPPED"
        self.build(STORES.format(f"{terms} + 32 * (char(200) > 0)"), PROGRAM + settings)
        self.check_stores(127)

    def test_a_precompiled_header_for_the_host_alone_is_left_out_with_a_warning(self) -> None:
        self.write("host.hpp", "#include <accel/accel.hpp>\nstruct App { accel::Device device; };")
        settings = "\ntarget_precompile_headers(probe PRIVATE host.hpp)"
        output = self.build(STORES.format(3), PROGRAM + settings)
        self.assertIn("kernel.hpp: warning: its kernels do not see the target's precomp", output)
        self.check_stores(3)

    def test_a_cache_that_trusts_the_listed_dependencies_keeps_no_old_code(self) -> None:
        require("ccache")
        cache = f'env "CCACHE_DIR={self.folder / "cache"}" CCACHE_DEPEND=1 ccache'
        prebuilt = """
            accel_add_kernels(probe PREBUILT image image.ptx)
            target_link_options(probe PRIVATE LINKER:--no-gc-sections)"""
        cmake = f"set(CMAKE_CXX_COMPILER_LAUNCHER {cache})" + PROGRAM + prebuilt
        for value in (41, 42):
            self.write("image.ptx", f"// edition {value}")
            self.build(STORES.format(value), cmake)
            self.check_stores(value)
            program = (self.consumer.binary / "probe/probe").read_bytes()
            self.assertTrue(f"// edition {value}".encode() in program)

    def test_one_more_architecture_does_not_rebuild_the_others(self) -> None:
        require("hip")
        self.build(STORES.format(5), PROGRAM)
        more = "set(ACCEL_HIP_ARCHITECTURES gfx1100 gfx1030)"
        output = self.build(STORES.format(5), more + PROGRAM)
        self.assertEqual(re.findall(r"Building kernels kernel.hpp for (\w+)", output), ["gfx1030"])
        self.check_stores(5)
        for stale in self.built("gfx1030.*"):
            stale.unlink()

    def test_editing_another_source_rebuilds_the_kernels_that_use_it(self) -> None:
        cmake = PROGRAM + "\ntarget_sources(probe PRIVATE value.cpp)"
        for value in (51, 52):
            self.write("value.cpp", f"int value() {{ return {value}; }}")
            self.build("int value();\n" + STORES.format("value()"), cmake)
            self.check_stores(value)
        self.assertNotIn("Building", self.consumer.build("probe"))

    def test_static_libraries_that_link_each_other(self) -> None:
        self.write("nothing.cpp", "")
        cmake = """
            add_executable(probe probe.cpp)
            add_library(first STATIC nothing.cpp)
            add_library(second STATIC nothing.cpp)
            target_link_libraries(first PUBLIC second accel::core)
            target_link_libraries(second PUBLIC first)
            target_link_libraries(probe PRIVATE second)
            accel_add_kernels(first kernel.hpp)"""
        self.build(STORES.format(7), cmake)
        self.assertEqual(self.consumer.run("probe/probe"), "7")

    def test_debug_information_is_there_when_it_is_asked_for(self) -> None:
        code = "inline void kernel(accel::Span<int> out) {\nout.data()[out.size()] = 1;\n}"
        for settings, has_lines in {
            "": False,
            "target_compile_options(probe PRIVATE -g)": True,
            "set(ACCEL_GPU_FLAGS -g)": True,
        }.items():
            first, last = (settings, "") if settings.startswith("set") else ("", settings)
            self.build(code, f"{first}{LIBRARY}\n{last}")
            for ptx in self.built("*.ptx") if "cuda" in BACKENDS else []:
                text = ptx.read_text()
                self.assertNotRegex(text, r"\.target .*debug")
                numbers = re.findall(r'\.file\s+(\d+) ".*kernel.hpp"', text)
                stores = [
                    rf"\.loc\s+{number} 3 [^\n]*\n[^.]*(\w+\.\w+[^\n]*\n\s*)*st\."
                    for number in numbers
                ]
                self.assertEqual(any(re.search(store, text) for store in stores), has_lines)
            for image in self.built("*.hsaco") if "hip" in BACKENDS else []:
                listing = run(LLVM / "llvm-objdump", "--disassemble", "--line-numbers", image)
                self.assertEqual("kernel.hpp:3" in listing, has_lines)
            (linked,) = self.built("kernel_hpp_*.o")
            sections = run(LLVM / "llvm-readelf", "--sections", linked)
            self.assertEqual(".debug_info" in sections, "target_compile_options" in settings)


if __name__ == "__main__":
    main()
