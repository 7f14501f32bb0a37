"""What configuring makes of a machine whose tools are incomplete, or have other package names."""

import os
import re
import tempfile
from pathlib import Path

from project import BACKENDS, CHECKOUT, CMAKE, BuildTest, main, require, run

LLVM = Path(os.environ["ACCEL_LLVM_DIR"])
LLVM_TOOLS = {"llvm-link", "llvm-config", "ld.lld"}
ONLY_THE_LIBRARY = [f"-DACCEL_BUILD_{p}=OFF" for p in ("TESTS", "EXAMPLES", "BENCHMARKS", "TOOLS")]


class Toolchain(BuildTest):
    def setUp(self) -> None:
        require("hip")
        self.machine = Path(tempfile.mkdtemp(dir=self.folder))
        self.bin = self.machine / "bin"
        self.bin.mkdir()

    def add_program(self, name: str, script: str) -> None:
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def add_llvm(self, release: int, tools: set[str]) -> None:
        """Hides every clang of the real machine behind one that has only these tools."""
        for suffix in ("", "-19", "-20", "-21", "-22"):
            self.add_program(
                f"clang++{suffix}",
                f'[ "$1" = --version ] && echo clang version {release}.1.0 && exit\n'
                f'[ "$1" = -print-resource-dir ] && echo "{self.machine}/lib/clang/20" && exit\n'
                f'exec "{LLVM}/clang++" "$@"',
            )
        for tool in tools:
            (self.bin / tool).symlink_to(LLVM / tool)

    def configure(self, *options: str, succeeds: bool = True, **environment: str) -> str:
        folders = ("-S", CHECKOUT, "-B", self.machine / "build")
        environment["PATH"] = f"{self.bin}:{os.environ['PATH']}"
        return run(CMAKE, *folders, *ONLY_THE_LIBRARY, *options, succeeds=succeeds, **environment)

    def setting(self, name: str) -> str:
        cache = (self.machine / "build/CMakeCache.txt").read_text()
        (value,) = re.findall(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)
        return str(value)

    def depends(self) -> set[str]:
        settings = (self.machine / "build/CPackConfig.cmake").read_text()
        (field,) = re.findall(r'CPACK_DEBIAN_PACKAGE_DEPENDS "(.*)"', settings)
        return set(field.split(", "))

    def test_no_recent_clang_costs_only_the_gpu_backends(self) -> None:
        self.add_llvm(18, LLVM_TOOLS)
        output = self.configure()
        self.assertRegex(output, "no hip backend: [^:]*'clang version 18.1.0'.*install clang-19")
        self.assertIn("accel: backends: cpu --", output)
        self.assertIn("install clang-19", self.configure("-DACCEL_BACKEND=hip", succeeds=False))

    def test_missing_tools_cost_only_their_backends_until_they_are_installed(self) -> None:
        self.add_llvm(20, set())
        self.assertRegex(self.configure(), "install llvm-20-dev.*accel: backends: cpu --")
        self.add_llvm(20, LLVM_TOOLS - {"ld.lld"})
        left = "cuda, cpu" if "cuda" in BACKENDS else "cpu"
        self.assertRegex(self.configure(), f"install lld-20.*accel: backends: {left} --")
        self.add_llvm(20, {"ld.lld"})
        self.assertRegex(self.configure(), "accel: backends: (cuda, )?hip, cpu --")

    def test_a_clang_that_cannot_read_the_math_library_gives_way_to_that_of_rocm(self) -> None:
        self.add_llvm(20, LLVM_TOOLS - {"llvm-link"})
        self.add_program("llvm-link", "echo 'error: Unknown attribute kind (102)' >&2; exit 1")
        self.assertRegex(
            self.configure(),
            r"no hip backend: LLVM 20 cannot read \S+ocml.bc \(error: Unknown attr.*rocm-llvm-dev",
        )
        own = self.machine / "rocm/lib/llvm/bin/clang++"
        own.parent.mkdir(parents=True)
        own.symlink_to(LLVM / "clang++")
        output = self.configure(ROCM_PATH=str(self.machine / "rocm"))
        self.assertRegex(output, "accel: backends: (cuda, )?hip, cpu --")
        self.assertEqual(self.setting("ACCEL_CLANG"), str(own))

    def test_an_early_llvm_leaves_rdna_4_out_and_warns_if_it_is_named(self) -> None:
        self.add_llvm(20, LLVM_TOOLS)
        self.assertNotIn("hazard", self.configure("-DACCEL_HIP_ARCHITECTURES=gfx1100"))
        self.assertNotIn("gfx12", self.setting("ACCEL_DEFAULT_HIP_ARCHITECTURES"))
        self.assertIn("hazard of gfx1201", self.configure("-DACCEL_HIP_ARCHITECTURES=gfx1201"))
        self.add_llvm(22, set())
        self.assertNotIn("hazard", self.configure())
        self.assertIn("gfx1201", self.setting("ACCEL_DEFAULT_HIP_ARCHITECTURES"))

    def test_the_deb_depends_on_the_packages_that_hold_the_tools(self) -> None:
        self.add_program(
            "dpkg-query",
            """case $2 in
            */bin/clang*) echo "clang-21: $2" ;;
            */llvm-link) echo "llvm-21:amd64: $2" ;;
            */ocml.bc) echo "rocm-device-libs-17: $2" ;;
            *) echo "dpkg-query: no path found matching pattern $2" >&2 && exit 1 ;;
            esac""",
        )
        self.configure()
        always = {"cmake", "g++", "libboost-dev", "libboost-context-dev"}
        self.assertEqual(self.depends(), always | {"clang-21", "llvm-21", "rocm-device-libs-17"})


if __name__ == "__main__":
    main()
