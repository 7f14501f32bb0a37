"""Tests that each write a small program, and build it against the installed package."""

import atexit
import os
import re
import shutil
import tempfile
import textwrap
from pathlib import Path

from project import BACKENDS, CMAKE, ONE_OF_EACH, BuildTest, Consumer, require, run

MAIN = """
    #include "kernel.hpp"
    #include <accel/accel.hpp>
    #include <cstdio>
    int main() {
        const auto device = accel::Device::open().value();
        auto out = device.allocate<int>(1).value();
        accel::run<kernel>(device, accel::Threads{1}, out).value();
        std::printf("%d\\n", out.download().value()[0]);
    }"""
LIBRARY = """
    add_library(probe STATIC)
    target_link_libraries(probe PRIVATE accel::core)
    accel_add_kernels(probe kernel.hpp)"""
PROGRAM = """
    add_executable(probe probe.cpp)
    target_link_libraries(probe PRIVATE accel::core)
    accel_add_kernels(probe kernel.hpp)"""


class ProbeTest(BuildTest):
    """The consumer's folder probe/ has what a test writes. Its kernel's code starts on line 2."""

    @classmethod
    def setUpClass(cls) -> None:
        if BACKENDS == ["cpu"]:
            require("a GPU backend")
        # Building the device library takes longer than most tests, so all share one consumer.
        if hasattr(ProbeTest, "consumer"):
            return
        ProbeTest.folder = Path(tempfile.mkdtemp(prefix="accel test "))
        atexit.register(shutil.rmtree, cls.folder)
        ProbeTest.consumer = Consumer(cls.folder)
        run(CMAKE, "--install", os.environ["ACCEL_BUILD"], "--prefix", cls.folder / "prefix")
        (cls.consumer.source / "probe").mkdir()
        cls.write("CMakeLists.txt", "")
        cls.write("probe.cpp", MAIN)
        cls.consumer.configure(f"-DCMAKE_PREFIX_PATH={cls.folder / 'prefix'}", *ONE_OF_EACH)

    @classmethod
    def write(cls, name: str, text: str) -> None:
        path = cls.consumer.source / "probe" / name
        text = textwrap.dedent(text).lstrip("\n") + "\n"
        if not path.exists() or path.read_text() != text:
            path.write_text(text)

    def build(self, code: str, cmake: str = LIBRARY, succeeds: bool = True) -> str:
        """The output of the build, with the probe's folder taken out of paths."""
        code = textwrap.dedent(code).lstrip("\n")
        self.write("kernel.hpp", f"#include <accel/kernel.hpp>\n{code}\nACCEL_KERNEL(kernel);")
        self.write("CMakeLists.txt", cmake)
        if "Make" in os.environ["CMAKE_GENERATOR"]:
            self.consumer.configure()
        output = self.consumer.build("probe", succeeds=succeeds)
        self.assertNotRegex(output, "Stack dump|LLVM ERROR|PLEASE submit")
        return re.sub(r"[^ ]*accel test [^/]*/my project/probe/", "", output)

    def refusal(self, code: str, cmake: str = LIBRARY) -> str:
        return self.build(code, cmake, succeeds=False)

    def built(self, pattern: str) -> list[Path]:
        found = sorted((self.consumer.binary / "probe/probe.kernels").rglob(pattern))
        self.assertTrue(found, f"no {pattern} was built")
        return found

    def check_stores(self, value: int) -> None:
        """The kernel stores this constant, in its CPU form and in the code of each GPU."""
        self.assertEqual(self.consumer.run("probe/probe"), str(value))
        for ir in self.built("*.ll"):
            self.assertIn(f"store i32 {value},", ir.read_text(), ir.name)
        program = (self.consumer.binary / "probe/probe").read_bytes()
        for image in (path for path in self.built("*") if path.suffix in (".ptx", ".hsaco")):
            self.assertTrue(image.read_bytes() in program, image.name)
