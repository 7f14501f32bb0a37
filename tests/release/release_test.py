"""Builds a release's examples and public-API tests against today's package, and runs them.

Usage: release_test.py COMMIT CMAKE BUILD FOLDER [CMAKE OPTION...]

BUILD is the build of accel to install. FOLDER is kept, so that a failure can be examined and the
next run rebuilds only what has changed.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SKIPPED = 77

# The release's library is left behind, so that nothing can reach its headers.
TAKEN = ("cmake/Unity.cmake", "examples", "tests")

# Each must match a test. The wording of compile errors and the machine code are free to change.
SUITES = (
    r"^example\.",
    r"^conformance\.(cpu|cuda_standin|hip6_standin)$",
    r"^algorithms_test\.cpu$",
    r"^stress\.cpu$",
)


def run(*command: str | Path, **environment: str) -> None:
    status = subprocess.run(command, env=os.environ | environment).returncode
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} exited with {status}")


def why_absent(commit: str) -> str | None:
    if not shutil.which("git"):
        return "git is not installed"
    if not (CHECKOUT / ".git").exists():
        return "this is not a git checkout"
    asked = subprocess.run(["git", "-C", CHECKOUT, "cat-file", "-e", f"{commit}^{{commit}}"])
    if asked.returncode == 0:
        return None
    shallow = subprocess.check_output(
        ["git", "-C", CHECKOUT, "rev-parse", "--is-shallow-repository"], text=True
    )
    if shallow.strip() == "true":
        return "this clone is shallow: run git fetch --unshallow"
    if os.environ.get("CI"):
        sys.exit(f"the full history has no commit {commit}: see tests/release/CMakeLists.txt")
    return "this repository has another history"


def extract(commit: str, source: Path) -> None:
    source.mkdir(parents=True)
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", commit, *TAKEN])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    shutil.copy2(Path(__file__).with_name("project") / "CMakeLists.txt", source)


def main(commit: str, cmake: str, build: str, folder: str, *options: str) -> int:
    if reason := why_absent(commit):
        print(f"skipped: release {commit} is taken from git's history, but {reason}")
        return SKIPPED
    source, prefix, binary = (Path(folder, name) for name in ("source", "prefix", "build"))
    for stale in (source, prefix):
        shutil.rmtree(stale, ignore_errors=True)
    extract(commit, source)
    run(cmake, "--install", build, "--prefix", prefix)
    run(cmake, "-S", source, "-B", binary, f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    run(cmake, "--build", binary)
    ctest = (Path(cmake).with_name("ctest"), "--test-dir", binary, "--output-on-failure")
    for suite in SUITES:
        run(
            *ctest,
            "--no-tests=error",
            "-R",
            suite,
            "-E",
            "emulated",
            ACCEL_TEST_SMALL="1",
            ROCM_PATH="",
        )
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
