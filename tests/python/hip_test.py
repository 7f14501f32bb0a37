"""Launches on an AMD GPU, real or emulated, with arrays that need no library but HIP."""

import ctypes as c
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from producer import Foreign, WithTable

import accel

pytestmark = pytest.mark.skipif(
    not os.environ.get("ACCEL_DEVICE", "").startswith("hip"), reason="ACCEL_DEVICE is not hip"
)


@pytest.fixture(scope="module")
def hip(ops):
    with open("/proc/self/maps") as maps:
        return c.CDLL(next(line.split()[-1] for line in maps if "libamdhip64" in line))


@pytest.fixture
def upload(hip):
    def make(library, values):
        address, size = c.c_void_p(), c.c_size_t(values.nbytes)
        assert hip.hipMalloc(c.byref(address), size) == 0
        assert hip.hipMemcpy(address, c.c_void_p(values.ctypes.data), size, 1) == 0
        array = library(address, values.shape, (10, 0), code=2 if values.dtype.kind == "f" else 0)

        def download():
            copy = np.empty_like(values)
            assert hip.hipMemcpy(c.c_void_p(copy.ctypes.data), address, size, 2) == 0
            return copy.tolist()

        array.download = download
        return array

    return make


@pytest.fixture(params=["default", "side"])
def stream(request, hip):
    handle = c.c_void_p()
    if request.param == "side":
        assert hip.hipStreamCreateWithFlags(c.byref(handle), 1) == 0
    WithTable.stream = handle.value
    yield handle
    WithTable.stream = None


def test_work_goes_on_the_callers_stream(ops, hip, upload, stream):
    a = upload(WithTable, np.arange(100, dtype=np.float32))
    for _ in range(3):
        ops.add[100](a, a, a)
    assert hip.hipStreamSynchronize(stream) == 0
    assert a.download() == list(range(0, 800, 8))


def test_an_array_of_an_unknown_stream_is_told_of_it_and_waited_for(ops, upload, stream):
    a, b = (upload(library, np.ones(4, np.float32)) for library in (Foreign, WithTable))
    with pytest.raises(accel.Panic, match="hip:0: kernel add panicked"):
        ops.add[5](a, a, b)
    assert a.streams == [stream.value or 0] * 2


def test_a_panic_comes_from_a_wait_or_the_next_launch(ops, hip, upload, stream, capsys):
    numbers = upload(WithTable, np.array([7], np.int32))
    ops.say_and_fail[1](numbers)
    with pytest.raises(accel.Panic, match="7 is too much"):
        accel.wait()
    ops.say_and_fail[1](numbers)
    assert hip.hipStreamSynchronize(stream) == 0
    with pytest.raises(accel.Panic, match="triangle was not launched.*7 is too much"):
        ops.triangle[1](numbers)
    assert capsys.readouterr().out == "before\n" * 2
    ops.triangle[1](numbers)
    accel.wait()
    assert numbers.download() == [8]


def test_the_launching_thread_is_told_even_after_another(ops, upload, stream):
    numbers = upload(WithTable, np.array([7], np.int32))
    with ThreadPoolExecutor(1) as other:
        other.submit(ops.say_and_fail[1], numbers).result()
        with pytest.raises(accel.Panic):
            accel.wait()
        ops.triangle[1](numbers)
        with pytest.raises(accel.Panic):
            other.submit(ops.triangle[1], numbers).result()
    accel.wait()
    assert numbers.download() == [8]


def test_text_arrives_with_no_wait(ops, upload, stream, capsys):
    ops.say[1](upload(WithTable, np.array([3], np.int32)))
    text, deadline = "", time.monotonic() + 60
    while not text and time.monotonic() < deadline:
        time.sleep(0.01)
        text = capsys.readouterr().out
    assert text == "number 3 é\n"


def test_two_copies_of_hip_are_refused(run_python, tmp_path):
    # Only its name matters.
    other = shutil.copy(accel._accel.__file__, tmp_path / "libamdhip64.so")
    result = run_python(f"""
        import ctypes, sys
        sys.path.append({str(Path(__file__).parent)!r})
        from producer import Foreign
        ctypes.CDLL({str(other)!r})
        ops.scale[1](Foreign(64, [1], device=(10, 0)), 2)
    """)
    assert "accel.Error: this process has two copies of HIP" in result.stderr


def test_the_cpu_gets_its_code_later_unless_the_file_has_changed(tmp_path):
    file = tmp_path / "k.hpp"
    file.write_text("void put(int* out) { *out = 1; }")
    used, unused = (accel.compile(file, kernels=["put"]) for _ in range(2))
    out = np.zeros(1, np.int32)
    used.put[1](out)
    assert out[0] == 1
    file.write_text("void put(int* out) { *out = 2; }")
    with pytest.raises(accel.CompileError, match="cpu:0, because their files have changed"):
        unused.put[1](out)
