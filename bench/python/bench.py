"""The Python package beside PyTorch and Triton, on a GPU. docs/performance.md has the method."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import triton_kernels
from torch.nn import functional

import accel

Work = Callable[[], object]
ROWS, COLUMNS, ROW_THREADS = 16384, 4096, 128

# It prints the seconds until the first result, in a process whose PyTorch has its context.
FIRST_RESULT = """
import sys, time, torch, accel
x = torch.zeros(4, dtype=torch.int32, device="cuda")
start = time.perf_counter()
source = "#include <accel/kernel.hpp>\\nvoid put(accel::Span<int> x) { x[accel::index()] += TERM; }"
accel.compile(source=source, definitions={"TERM": sys.argv[1]}, kernels=["put"]).put[4](x)
torch.cuda.synchronize()
print(time.perf_counter() - start)
assert x.tolist() == [int(sys.argv[1])] * 4
"""


def microseconds(works: list[Work], calls: int, turns: int = 31) -> list[float]:
    """The median wall-clock time of a call of each, which run in turns."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(turns):
        for work, times in zip(works, samples, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) / calls * 1e6)
    return [statistics.median(times) for times in samples]


def compare(name: str, ours: float, theirs: float, goal: float | None = None) -> None:
    verdict = "" if goal is None else f"goal {goal}{'' if theirs / ours >= goal else ' MISSED'}"
    print(f"{name:34} {ours:8.2f} {theirs:8.2f} us  speedup {theirs / ours:5.2f}  {verdict}")


def bound(name: str, value: float, unit: str, limit: float) -> None:
    print(
        f"{name:34} {value:8.2f} {unit:26} goal under {limit}{'' if value < limit else ' MISSED'}"
    )


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def launches(ops: accel.Module, stream: str) -> None:
    a, b, c = (torch.randn(1024, device="cuda") for _ in range(3))
    works: list[Work] = [
        lambda: ops.add[1024](a, b, c),
        lambda: torch.add(a, b),
        lambda: torch.add(a, b, out=c),
        lambda: triton_kernels.add[(1,)](a, b, c, 1024, BLOCK=1024),
    ]
    works[0]()
    assert torch.equal(c, a + b)
    ours, new, into, triton = microseconds(works, 2000)
    compare(f"launch/{stream}/torch.add", ours, new, 1)
    compare(f"launch/{stream}/torch.add(out=)", ours, into)
    compare(f"launch/{stream}/triton", ours, triton, 2)

    before = resident_bytes()
    microseconds(works[:1], 100_000, turns=1)
    bound(f"memory/{stream}/100000 launches", (resident_bytes() - before) / 1e5, "bytes each", 1)


def fused(ops: accel.Module) -> None:
    x = torch.randn(ROWS, COLUMNS, device="cuda", dtype=torch.bfloat16)
    w, y, wide = torch.randn_like(x[0]), torch.empty_like(x), x.float()
    flat_x, flat_y, size = x.view(-1), y.view(-1), (ROWS, ROW_THREADS)
    rows = [
        (
            "bias_gelu",
            partial(ops.bias_gelu[size], flat_x, w, flat_y),
            (x, w, y),
            functional.gelu(wide + w),
        ),
        (
            "rms_norm",
            partial(ops.rms_norm[size], flat_x, w, flat_y),
            (x, w, y),
            functional.rms_norm(wide, [COLUMNS], w.float(), 1e-6),
        ),
        (
            "softmax",
            partial(ops.narrow_softmax[size], flat_x, flat_y, COLUMNS),
            (x, y),
            wide.softmax(1),
        ),
    ]
    for name, ours, arrays, expected in rows:
        peer = partial(getattr(triton_kernels, name)[(ROWS,)], *arrays, COLUMNS, BLOCK=COLUMNS)
        works: list[Work] = [ours, *(partial(peer, num_warps=warps) for warps in (2, 4, 8, 16))]
        for work in works:
            y.zero_()
            work()
            torch.testing.assert_close(y, expected.bfloat16())
        times = microseconds(works, 50)
        compare(f"{name}/triton", times[0], min(times[1:]), 0.95)


def compiling() -> None:
    # A new constant misses the driver's cache too.
    command = [sys.executable, "-c", FIRST_RESULT, str(random.randrange(1 << 30))]
    bound("compile and first launch", float(subprocess.check_output(command)), "s", 3)
    bound("the same from the cache", 1e3 * float(subprocess.check_output(command)), "ms", 50)


def main() -> None:
    print(f"{torch.cuda.get_device_name():34} {'accel':>8} {'peer':>8}")
    ops = accel.compile(Path(__file__).with_name("kernels.hpp"))
    launches(ops, "default")
    with torch.cuda.stream(torch.cuda.Stream()):
        launches(ops, "side")
    fused(ops)
    compiling()
    accel.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        main()
