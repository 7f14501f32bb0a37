"""Tests of `accel selftest`. Run as `selftest_test.py TOOL CLASS`, with ACCEL_DEVICE set."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

TOOL = sys.argv[1]
SKIPPED = 77
STEPS = ["open", "add", "print", "heap", "panic", "host calls", "atomics", "barriers", "graph"]
STEPS += ["bandwidth", "exit"]


def start(*arguments: str, **environment: str) -> subprocess.Popen[str]:
    command = [TOOL, "selftest", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )


def statuses(report: Any) -> dict[str, str]:
    return {step["name"]: step["status"] for step in report["steps"]}


class SelfTest(unittest.TestCase):
    def finish(self, process: subprocess.Popen[str], status: int) -> str:
        output, _ = process.communicate()
        self.assertEqual(process.returncode, status, output)
        return output


class Passing(SelfTest):
    def test_every_step_passes(self) -> None:
        report = json.loads(self.finish(start("--json", "--timeout", "600"), 0))
        self.assertEqual(statuses(report), dict.fromkeys(STEPS, "passed"))
        self.assertEqual((report["passed"], report["failed_step"]), (True, None))
        self.assertEqual(report["steps"][0]["detail"], os.environ["ACCEL_DEVICE"] + ":0")
        self.assertRegex(report["steps"][-2]["detail"], r"^[\d.e+]+ GB/s")
        self.assertLessEqual({"accel", "system", "device"}, {f["name"] for f in report["facts"]})


class Refusing(SelfTest):
    def test_a_missing_device_fails_the_first_step(self) -> None:
        text = self.finish(start("cpu:7"), 1)
        self.assertRegex(text, r"\nopen +failed +.*cpu:7.*\nadd +not run\n")
        self.assertTrue(text.endswith("The step 'open' failed.\n"), text)

    def test_a_bad_time_limit_is_a_wrong_command_line(self) -> None:
        for limit in ("0", "-1", "nan", "soon"):
            self.assertEqual(self.finish(start("--timeout", limit), 2), "")


class Stuck(SelfTest):
    """The HIP runtime is a named pipe here, so loading it never ends."""

    def setUp(self) -> None:
        self.rocm = self.enterContext(tempfile.TemporaryDirectory())
        Path(self.rocm, "lib").mkdir()
        os.mkfifo(Path(self.rocm, "lib", "libamdhip64.so.7"))

    def test_a_hang_names_its_step(self) -> None:
        process = start("--json", "--timeout", "0.3", ROCM_PATH=self.rocm)
        report = json.loads(self.finish(process, 1))
        self.assertEqual((report["passed"], report["failed_step"]), (False, "open"))
        self.assertEqual(statuses(report), dict.fromkeys(STEPS, "not run") | {"open": "timed out"})

    def test_a_crash_names_its_step(self) -> None:
        process = start(ROCM_PATH=self.rocm)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        if not children.exists():
            process.kill()
            process.communicate()
            self.skipTest("this kernel does not list a process's children")
        while not (child := children.read_text()):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        os.kill(int(child), signal.SIGKILL)
        self.assertRegex(self.finish(process, 1), r"\nopen +crashed +.*signal 9")


class Emulated(Passing):
    def test_a_gpu_that_aborts_the_process_is_reported_with_its_words(self) -> None:
        report = json.loads(self.finish(start("--json", ACCEL_AMD_EMULATOR="/nowhere"), 1))
        self.assertEqual(statuses(report)[report["failed_step"]], "crashed")
        self.assertIn("'/nowhere' holds no AMD emulator", report["driver_output"])


def has_device() -> bool:
    listing = json.loads(subprocess.check_output([TOOL, "devices", "--json"]))
    wanted = os.environ["ACCEL_DEVICE"]
    return any(each["devices"] for each in listing["backends"] if each["backend"] == wanted)


if __name__ == "__main__":
    if "--if-present" in sys.argv and not has_device():
        print(f"skipped: there is no {os.environ['ACCEL_DEVICE']} device")
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], sys.argv[2]])
