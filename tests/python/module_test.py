"""A module of accel_add_python_module. CMakeLists.txt builds it."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import accel

built_in = pytest.importorskip("built_in")


def test_it_needs_no_compiler_and_no_other_file(tmp_path):
    shutil.copy(built_in.__file__, tmp_path)
    code = """
import built_in, numpy as np, sys
x = np.arange(3, dtype=np.int32)
built_in.twice[3](x)
built_in.greet[1](x[2])
built_in.wait()
assert "accel" not in sys.modules
"""
    environment = os.environ | {"PYTHONPATH": "", "PATH": "", "ACCEL_CLANG": "/absent"}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert output == b"hello 4\n"


def test_it_works_beside_the_package(ops):
    x = np.ones(2, np.float32)
    getattr(built_in, "twice<float>")[2](x)
    ops.add[2](x, x, x)
    assert x.tolist() == [4, 4]
    with pytest.raises(built_in.Panic, match=r"twice<float> panicked at .*first.hpp"):
        built_in.twice[3](x)
    with pytest.raises(accel.Panic):
        ops.add[3](x, x, x)
    with pytest.raises(AttributeError, match="no kernel named 'add'"):
        built_in.add  # noqa: B018
