"""Builds copies of the consumer project, as a user would, in folders whose names have spaces."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CMAKE = os.environ["CMAKE_COMMAND"]
BACKENDS = os.environ["ACCEL_BACKENDS"].split(",")
ONE_OF_EACH = ("-DACCEL_CUDA_ARCHITECTURES=sm_80", "-DACCEL_HIP_ARCHITECTURES=gfx1100")


def run(*command: str | Path, succeeds: bool = True, **environment: str) -> str:
    """The command's output, with each run of white space as one space: CMake wraps its lines."""
    result = subprocess.run(
        command,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if (result.returncode == 0) != succeeds:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}")
    return " ".join(result.stdout.split())


class Consumer:
    def __init__(self, folder: Path) -> None:
        self.source = folder / "my project"
        self.binary = folder / "my build"
        shutil.copytree(Path(__file__).with_name("consumer"), self.source)
        for name in ("add.hpp", "main.cpp"):
            shutil.copy(CHECKOUT / "examples/add" / name, self.source)

    def configure(self, *options: str, succeeds: bool = True) -> str:
        return run(CMAKE, "-S", self.source, "-B", self.binary, *options, succeeds=succeeds)

    def build(self, target: str, succeeds: bool = True) -> str:
        return run(CMAKE, "--build", self.binary, "--target", target, succeeds=succeeds)

    def run(self, program: str, *arguments: str, device: str = "cpu", succeeds: bool = True) -> str:
        return run(self.binary / program, *arguments, succeeds=succeeds, ACCEL_DEVICE=device)

    def images(self, target: str) -> dict[str, bytes]:
        found = (self.binary / f"{target}.kernels").rglob("*")
        return {p.name: p.read_bytes() for p in found if p.suffix in (".ptx", ".hsaco")}


class BuildTest(unittest.TestCase):
    """The tests of a class share one temporary folder and one consumer."""

    folder: Path
    consumer: Consumer

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="accel test ")))
        cls.consumer = Consumer(cls.folder)

    def check_add(self) -> None:
        self.consumer.build("add")
        self.assertIn("all 1000 sums are right", self.consumer.run("add", "1000"))


def require(*needs: str) -> None:
    """Skips unless each is a backend of this build, or a program."""
    for need in needs:
        if need not in BACKENDS and not shutil.which(need):
            raise unittest.SkipTest(f"this needs {need}")


def main() -> None:
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
