"""Tests of the accel tool. Run in the fixtures' folder as `tool_test.py TOOL GROUP`."""

import json
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

TOOL = sys.argv[1]

KERNELS = {
    "demo::scale<float>": [4, 8, 16, 2],
    "demo::scale<double>": [8, 8, 16, 2],
    "large": [5000, 8],
    "idle": [],
}


def accel(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [TOOL, *arguments], input=stdin, capture_output=True, check=False, timeout=60
    )


class ToolTest(unittest.TestCase):
    def output(self, *arguments: str, stdin: bytes = b"") -> str:
        result = accel(*arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout.decode()

    def images(self, path: str, stdin: bytes = b"") -> Any:
        return json.loads(self.output("inspect", "--json", path, stdin=stdin))["images"]

    def check_fixture(self, path: str, *targets: str) -> None:
        images = self.images(path)
        self.assertCountEqual([f"{each['target']} {each['format']}" for each in images], targets)
        for image in images:
            kernels = {each["name"]: each["parameter_bytes"] for each in image["kernels"]}
            self.assertEqual(kernels, KERNELS)
            registers = {each["name"]: each["registers"] for each in image["kernels"]}
            self.assertEqual(bool(registers["large"]), image["format"] != "PTX")
        text = self.output("inspect", path)
        for part in (*targets, "kernel demo::scale<float>\n    parameter bytes: 4, 8, 16, 2\n"):
            self.assertIn(part, text)

    def check_failure(self, status: int, cause: str, *arguments: str, stdin: bytes = b"") -> None:
        result = accel(*arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stdout), (status, b""))
        self.assertIn(cause, result.stderr.decode())


class AnyTest(ToolTest):
    def test_each_backend_has_devices_or_a_reason(self) -> None:
        backends = json.loads(self.output("devices", "--json"))["backends"]
        self.assertIn("cpu", [each["backend"] for each in backends])
        text = self.output("devices")
        for backend in backends:
            self.assertNotEqual(bool(backend["devices"]), bool(backend["problem"]))
            self.assertIn(backend["problem"] or f"{backend['backend']}:0", text)
            for index, device in enumerate(backend["devices"]):
                self.assertEqual(device["id"], f"{backend['backend']}:{index}")
                self.assertGreater(device["limits"]["threads_per_block"], 0)

    def test_ptx_from_a_pipe(self) -> None:
        ptx = b".version 8.5 .target sm_80 .const .u32 c; .entry _Z1kPf(.param .u64 p) {}"
        expected = {
            "format": "PTX",
            "target": "sm_80",
            "version": "8.5",
            "relocatable": False,
            "debug": False,
            "unit": 0,
            "kernels": [
                {
                    "name": "k",
                    "symbol": "_Z1kPf",
                    "parameter_bytes": [8],
                    "registers": None,
                    "required_block": None,
                    "required_cluster": None,
                }
            ],
            "globals": [{"name": "c", "symbol": "c", "bytes": 4}],
        }
        self.assertEqual(self.images("/dev/stdin", ptx), [expected])

    def test_required_block(self) -> None:
        self.assertIn("required block: 32 x 3 x 1\n", self.output("inspect", "required.ptx"))
        (image,) = self.images("required.ptx")
        self.assertEqual(image["kernels"][0]["required_block"], [128, 1, 1])

    def test_bad_files(self) -> None:
        self.check_failure(1, "'missing.ptx': No such file", "inspect", "missing.ptx")
        self.check_failure(1, "/dev/stdin: the image is empty", "inspect", "--json", "/dev/stdin")
        cut = Path("declarations.ptx").read_bytes()[:-3]
        self.check_failure(1, "truncated", "inspect", "/dev/stdin", stdin=cut)

    def test_command_line(self) -> None:
        self.assertIn("inspect", self.output("--help"))
        self.check_failure(2, "devices")
        self.check_failure(2, "FILE", "inspect")
        self.check_failure(2, "nonsense", "nonsense")

    def test_output_that_cannot_be_written(self) -> None:
        with Path("/dev/full").open("wb") as full:
            command = [TOOL, "inspect", "declarations.ptx"]
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"cannot write", result.stderr)


class NvccTest(ToolTest):
    def test_formats(self) -> None:
        self.check_fixture("nvcc.ptx", "sm_80 PTX")
        self.check_fixture("sm_90a.cubin", "sm_90a cubin")
        self.check_fixture("plain.fatbin", "sm_80 cubin", "sm_80 PTX", "sm_100a cubin")
        self.check_fixture("zstd.fatbin", "sm_90 cubin", "sm_90 PTX")
        self.check_fixture("nvcc.o", "sm_80 cubin", "sm_80 PTX")

    def test_translation_units(self) -> None:
        self.assertEqual([each["unit"] for each in self.images("nvcc.so")], [0, 0, 1, 1])
        self.assertIn("\nunit 1: sm_90 cubin\n", self.output("inspect", "nvcc.so"))


class ClangTest(ToolTest):
    def test_formats(self) -> None:
        self.check_fixture("clang.ptx", "sm_80 PTX")
        self.check_fixture("v4.hsaco", "gfx90a:sramecc+:xnack- code object")

    def test_any_bytes_in_a_name(self) -> None:
        code = Path("v5.hsaco").read_bytes()
        names = {
            b'"\\\n\x1b': '"\\\n\x1b',
            "\U0001f600".encode(): "\U0001f600",
            b"\xff\xc0\x80\xe2": "\ufffd" * 4,
            b"a\xed\xa0\x80": "a" + "\ufffd" * 3,
            b"\xf4\x90\x80\x80": "\ufffd" * 4,
        }
        for raw, shown in names.items():
            renamed = code.replace(b"idle", raw)
            (image,) = self.images("/dev/stdin", renamed)
            self.assertIn(shown, [each["name"] for each in image["kernels"]])
            self.assertNotIn("\x1b", self.output("inspect", "/dev/stdin", stdin=renamed))


class BundleTest(ToolTest):
    def test_formats(self) -> None:
        for path in ("plain.hipfb", "zstd.hipfb", "hip.o"):
            self.check_fixture(path, "gfx1100 code object", "gfx90a:xnack- code object")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], defaultTest=f"{sys.argv[2].capitalize()}Test")
