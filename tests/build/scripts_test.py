"""What scripts/run and scripts/test install, on machines whose apt offers different packages."""

import shutil
import tempfile
import unittest
from pathlib import Path

from project import CHECKOUT, main, run

FAKE_TOOLS = Path(__file__).with_name("fake_tools.sh")

BUILD = {"cmake", "ninja-build", "g++", "python3", "libboost-dev", "libboost-context-dev"}
BUILD |= {"libfmt-dev", "libmsgpack-cxx-dev", "libzstd-dev", "liblz4-dev", "libcli11-dev"}
BUILD |= {"doctest-dev", "libstb-dev"}
TESTS = {"git", "make", "libeigen3-dev", "libglm-dev", "libopenmpi-dev", "openmpi-bin"}
HIP = "libamdhip64-dev"


def llvm(release: int) -> set[str]:
    return {f"clang-{release}", f"llvm-{release}-dev", f"lld-{release}"}


DEBIAN_12 = BUILD | llvm(14) | llvm(19) | llvm(22) | {HIP, "rocm-device-libs"}
DEBIAN_13 = BUILD | llvm(17) | llvm(19) | llvm(22) | {HIP, "rocm-device-libs-17"}
# Later releases of clang come with its updates.
UBUNTU_24_04 = BUILD | llvm(17) | llvm(18) | {HIP, "rocm-device-libs-17"}


class Scripts(unittest.TestCase):
    def setUp(self) -> None:
        self.machine = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="accel test ")))
        self.checkout = self.machine / "accel"
        for folder in ("scripts", "examples/add"):
            shutil.copytree(CHECKOUT / folder, self.checkout / folder)
        tools = ("sudo", "apt-get", "apt-cache", "dpkg-query", "cmake", "ctest", "ninja")
        for program in (*(f"bin/{tool}" for tool in tools), "accel/build/examples/add"):
            (self.machine / program).parent.mkdir(parents=True, exist_ok=True)
            (self.machine / program).symlink_to(FAKE_TOOLS)
        for name in ("offered", "broken", "installed", "apt-get.log"):
            self.write(name, set())

    def write(self, name: str, packages: set[str]) -> None:
        (self.machine / name).write_text("".join(f"{package}\n" for package in packages))

    def read(self, name: str) -> list[str]:
        return (self.machine / name).read_text().splitlines()

    def script(self, name: str, *arguments: str) -> str:
        return run(
            self.checkout / "scripts" / name,
            *arguments,
            PATH=f"{self.machine / 'bin'}:/usr/bin:/bin",
            MACHINE=str(self.machine),
            ACCEL_PRESET="default",
            ACCEL_DEVICE="cpu",
            CUDA_HOME="/nowhere",
            ROCM_PATH="/nowhere",
        )

    def check_run(self, offered: set[str], expected: set[str]) -> str:
        self.write("offered", offered)
        output = self.script("run", "add")
        self.assertIn("add ran", output)
        self.assertEqual(set(self.read("installed")), expected)
        return output

    def test_debian_12(self) -> None:
        self.check_run(DEBIAN_12, BUILD | llvm(22) | {HIP, "rocm-device-libs"})

    def test_debian_13(self) -> None:
        self.check_run(DEBIAN_13, BUILD | llvm(22) | {HIP, "rocm-device-libs-17"})

    def test_no_recent_clang_costs_only_the_gpu_backends(self) -> None:
        output = self.check_run(UBUNTU_24_04, BUILD | {HIP, "rocm-device-libs-17"})
        self.assertIn("apt does not offer clang-19, for the GPU backends", output)

    def test_a_later_clang_and_the_latest_bitcode_that_it_reads(self) -> None:
        offered = UBUNTU_24_04 | llvm(20) | {"rocm-device-libs-19", "rocm-device-libs-21"}
        self.check_run(offered, BUILD | llvm(20) | {HIP, "rocm-device-libs-19"})

    def test_an_installed_clang_is_completed(self) -> None:
        self.write("installed", {"clang-19"})
        self.check_run(DEBIAN_13, BUILD | llvm(19) | {HIP, "rocm-device-libs-17"})

    def test_no_hip_costs_only_its_backend(self) -> None:
        output = self.check_run(BUILD | llvm(19), BUILD | llvm(19))
        self.assertIn(f"apt does not offer {HIP}, for the HIP backend", output)

    def test_hip_that_cannot_be_installed_costs_only_its_backend(self) -> None:
        self.write("broken", {HIP})
        output = self.check_run(DEBIAN_12, BUILD | {"clang-22", "llvm-22-dev"})
        self.assertIn("could not install the packages for the HIP backend", output)

    def test_apt_is_left_alone_when_nothing_is_missing(self) -> None:
        complete = BUILD | llvm(19) | {HIP, "rocm-device-libs-17"}
        self.write("installed", complete)
        self.check_run(DEBIAN_13, complete)
        self.assertEqual(self.read("apt-get.log"), [])

    def test_the_tests_get_the_tools_of_the_same_clang(self) -> None:
        wanted = BUILD | TESTS | llvm(20) | {"clang-tools-20"}
        self.write("offered", wanted | {"clang-tools-18"})
        self.script("test")
        self.assertEqual(set(self.read("installed")), wanted)
        self.assertEqual(sum("update" in call for call in self.read("apt-get.log")), 1)
        self.assertRegex(self.read("build.log")[-1], "^ctest ")


if __name__ == "__main__":
    main()
