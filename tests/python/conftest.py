import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import accel

HERE = Path(__file__).parent


@pytest.fixture(scope="session", autouse=True)
def cache_of_the_tests(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def ops():
    return accel.compile(HERE / "kernels.hpp")


@pytest.fixture
def run_python(ops):
    """Runs code in a new interpreter, after lines that import numpy and compile the kernels."""

    def run(code, **environment):
        start = f"import accel, numpy as np\nops = accel.compile({str(HERE / 'kernels.hpp')!r})\n"
        return subprocess.run(
            [sys.executable, "-c", start + textwrap.dedent(code)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
