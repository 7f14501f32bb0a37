"""The Python package as pip installs it, and a user's module from the installed C++ package."""

import os
import re
from pathlib import Path

from project import CHECKOUT, CMAKE, ONE_OF_EACH, BuildTest, main, require, run

PYTHON = os.environ["ACCEL_PYTHON"]


def blocks(page: str, language: str) -> list[str]:
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


class Python(BuildTest):
    def setUp(self) -> None:
        require("cpu")
        if not PYTHON:
            self.skipTest("ACCEL_BUILD_PYTHON is off")
        (self.consumer.source / "ops.hpp").write_text(blocks("docs/python.md", "cpp")[0])
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.consumer.source)

    def test_the_docs_run_after_installing_from_git(self) -> None:
        if not (CHECKOUT / ".git").exists():
            self.skipTest("this needs a git checkout")
        run(PYTHON, "-m", "venv", self.folder / "venv")
        python = self.folder / "venv/bin/python"
        # These only shorten the build.
        settings = [
            "ACCEL_BACKEND=cpu",
            f"ACCEL_CC={os.environ['ACCEL_CC']}",
            "CMAKE_CXX_FLAGS_RELEASE=-O0",
        ]
        options = [f"--config-settings=cmake.define.{setting}" for setting in settings]
        run(
            python,
            "-m",
            "pip",
            "install",
            "--no-compile",
            "numpy",
            f"git+{CHECKOUT.as_uri()}",
            *options,
        )

        (description,) = self.folder.glob("venv/lib/*/site-packages/accel-*/WHEEL")
        self.assertRegex(description.read_text(), r"Tag: (cp3\d+)-\1-linux_x86_64")
        cache = str(self.folder / "cache")
        outputs = [
            run(python, "-c", code, XDG_CACHE_HOME=cache)
            for page in ("README.md", "docs/python.md")
            for code in blocks(page, "python")
        ]
        self.assertEqual(outputs, ["[1. 4. 9.]", ""])

    def test_a_module_and_a_program_that_compiles(self) -> None:
        prefix = self.folder / "prefix"
        run(CMAKE, "--install", os.environ["ACCEL_BUILD"], "--prefix", self.folder / "first")
        (self.folder / "first").rename(prefix)
        self.consumer.configure(
            f"-DCMAKE_PREFIX_PATH={prefix}", f"-DPython_EXECUTABLE={PYTHON}", *ONE_OF_EACH
        )

        self.consumer.build("compiles")
        program = self.consumer.binary / "compiles"
        self.assertEqual(run(program, ACCEL_DEVICE="cpu", ACCEL_CACHE_BYTES="0"), "[2, 4]")

        self.consumer.build("ops")
        code = "import ops, numpy; x = numpy.ones(2); ops.add[2](x, x, x); print(x)"
        self.assertEqual(run(PYTHON, "-c", code, PYTHONPATH=str(self.consumer.binary)), "[2. 2.]")


if __name__ == "__main__":
    main()
