"""Text, panics and the heap, beside Python's threads, its exit and fork."""

import contextlib
import io
import sys
import threading
import time

import numpy as np
import pytest

import accel


def test_text_has_reached_sys_stdout_after_a_launch(ops):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        for number in range(200):
            ops.say[1](np.array([number], np.int32))
            print("then")
        ops.hello[1]()
    assert text.getvalue() == "".join(f"number {n} é\nthen\n" for n in range(200)) + "hello\n"


def test_no_line_is_lost(ops, capsys):
    ops.say[50_000](np.arange(50_000, dtype=np.int32))
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(
        f"number {n} é" for n in range(50_000)
    )


def test_python_runs_and_text_arrives_while_a_kernel_does(ops):
    flags = np.ones(1, np.int32)
    launcher = threading.Thread(target=lambda: ops.spin[1](flags))
    with contextlib.redirect_stdout(io.StringIO()) as text:
        launcher.start()
        deadline = time.monotonic() + 60
        while not text.getvalue() and time.monotonic() < deadline:
            time.sleep(0.001)
        seen = text.getvalue()
        flags[0] = 0
        launcher.join()
    assert seen == "spinning\n"


def test_a_panic_comes_after_its_text_and_the_device_stays_usable(ops, capsys):
    with pytest.raises(accel.Panic, match=r"say_and_fail panicked at .*kernels.hpp:\d+.*7 is too"):
        ops.say_and_fail[1](np.array([7], np.int32))
    assert capsys.readouterr().out == "before\n"
    a = np.ones(4, np.float32)
    with pytest.raises(accel.Error, match="index 4 is out of range for size 4"):
        ops.add[5](a, a, a)
    ops.add[4](a, a, a)
    accel.wait()


def test_kernels_allocate(ops):
    out = np.zeros(50, np.int32)
    ops.triangle[50](out)
    assert out.tolist() == list(range(1, 51))


def test_threads_launch_at_once(ops):
    arrays = [np.zeros(100, np.float32) for _ in range(4)]

    def count(array):
        for _ in range(300):
            ops.add[100](array, np.ones(100, np.float32), array)

    threads = [threading.Thread(target=count, args=[array]) for array in arrays]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all((array == 300).all() for array in arrays)


def test_a_launch_keeps_no_reference(ops):
    a = np.ones(4, np.float32)
    before = sys.getrefcount(a)
    ops.add[4](a, a, a)
    with pytest.raises(TypeError):
        ops.add[4](a, a, None)
    assert sys.getrefcount(a) == before


def test_a_forked_child_launches_and_prints(run_python):
    result = run_python("""
        import os, sys
        ops.hello[1]()
        if os.fork() == 0:
            ops.say[1](np.array([3], np.int32))
            sys.exit(0)
        assert os.wait()[1] == 0
        ops.hello[1]()
    """)
    assert (result.stdout, result.returncode) == ("hello\nnumber 3 é\nhello\n", 0), result.stderr


def test_exit_is_quiet_with_no_stdout_and_with_a_busy_thread(run_python):
    result = run_python("""
        import sys, threading, time
        sys.stdout = None
        def launch():
            while True:
                ops.say[1](np.zeros(1, np.int32))
        threading.Thread(target=launch, daemon=True).start()
        time.sleep(0.05)
    """)
    assert (result.stdout, result.stderr, result.returncode) == ("", "", 0)
