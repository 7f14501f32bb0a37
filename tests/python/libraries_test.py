"""PyTorch, CuPy and JAX, as far as they are installed and have a GPU."""

import contextlib
import os
import runpy
from pathlib import Path

import numpy as np
import pytest

import accel

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
COUNT = 1 << 22
EXAMPLE = Path(__file__).parents[2] / "examples" / "torch_operator" / "swish.py"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def gpu(torch):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture(scope="module")
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def jax():
    return pytest.importorskip("jax")


@pytest.fixture(params=["default", "side"])
def torch_stream(request, torch, gpu):
    side = request.param == "side"
    with torch.cuda.stream(torch.cuda.Stream()) if side else contextlib.nullcontext():
        yield
    torch.cuda.synchronize()


@pytest.fixture(params=["default", "side"])
def cupy_stream(request, cupy):
    with cupy.cuda.Stream(non_blocking=True) if request.param == "side" else cupy.cuda.Stream.null:
        yield
    cupy.cuda.Device().synchronize()


def hold_up(torch):
    """Keeps the current stream busy, so that work which ignores its order comes too early."""
    torch.cuda._sleep(100_000_000)


def hold_up_cupy(cupy):
    spin = "long long start = clock64(); while (clock64() - start < 100000000); y = 0"
    cupy.ElementwiseKernel("", "int8 y", spin)(size=1)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "int64", "complex64"])
def test_torch_types(ops, torch, device, dtype):
    x = torch.arange(8, device=device).to(getattr(torch, dtype))
    ops.scale[6](x[2:], 3)
    assert x.tolist() == [0, 1, 6, 9, 12, 15, 18, 21]


def test_what_dlpack_cannot_say_of_a_tensor(ops, torch, device):
    one = torch.ones(1, dtype=torch.complex64, device=device)
    parameter = torch.nn.Parameter(torch.ones(1, device=device))
    for tensor, words in [
        (one.conj(), "conjugated"),
        (one.conj().imag, "negated"),
        (parameter, "requires a gradient"),
        (torch.ones(1, device=device).to_sparse(), "cannot be shared"),
        (torch.ones(1, device="meta"), "cannot be shared"),
    ]:
        with pytest.raises((TypeError, ValueError), match=r"argument 1 \(.* x\) .*" + words):
            ops.scale[1](tensor, 2)
    with torch.no_grad():
        ops.scale[1](parameter, 2)
    assert parameter.item() == 2


def test_autograd_sees_a_write(ops, torch, device):
    x, saved = torch.ones(1, device=device, requires_grad=True), torch.ones(1, device=device)
    product = x * saved
    ops.add[1](saved, saved, torch.ones(1, device=device))
    product.backward(retain_graph=True)
    ops.scale[1](saved, 2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
    with torch.inference_mode():
        ops.scale[1](torch.ones(1, device=device), 2)


@pytest.fixture(scope="module")
def swish(torch):
    return runpy.run_path(str(EXAMPLE))["swish"]


def test_the_example(torch, device, swish):
    x = torch.randn(5, 7, dtype=torch.float64, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: swish(x.t(), 1.5), [x])
    torch.testing.assert_close(swish(x.float(), 1.0), torch.nn.functional.silu(x.float()))
    torch.library.opcheck(swish, (x, 1.5))


def test_torch_streams(ops, torch, gpu, torch_stream):
    a, c = torch.zeros(COUNT, device=gpu), torch.zeros(COUNT, device=gpu)
    ops.add[COUNT](a, a, c)
    hold_up(torch)
    a += 1
    ops.add[COUNT](a, a, c)
    assert not torch.cuda.current_stream().query()
    assert (c + 1 == 3).all()


def test_torch_graphs(ops, torch, gpu, capsys):
    # Its first launch, which loads the code, is inside the capture.
    other = accel.compile(Path(__file__).with_name("kernels.hpp"), definitions={"FOR_A_GRAPH": 1})
    a, numbers = torch.ones(COUNT, device=gpu), torch.zeros(1, dtype=torch.int32, device=gpu)
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        ops.triangle[1](torch.zeros_like(numbers))
    with torch.cuda.graph(graph, stream=stream):
        other.add[COUNT](a, a, a)
        a += 1
        numbers += 1
        ops.say[1](numbers)
    assert (a == 1).all()
    for _ in range(3):
        graph.replay()
    assert (a == 15).all()
    accel.wait()
    assert capsys.readouterr().out == "number 1 é\nnumber 2 é\nnumber 3 é\n"


def test_each_replay_can_panic(ops, torch, gpu):
    a = torch.ones(4, device=gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ops.add[5](a, a, a)
    for meet in [accel.wait, lambda: ops.add[4](a, a, a), accel.wait]:
        graph.replay()
        torch.cuda.synchronize()
        with pytest.raises(accel.Panic, match="index 4 is out of range"):
            meet()


def test_a_panic_on_the_gpu(ops, torch, gpu, torch_stream, capsys):
    numbers = torch.tensor([7], dtype=torch.int32, device=gpu)
    for meet in [accel.wait, lambda: ops.triangle[1](numbers)]:
        ops.say_and_fail[1](numbers)
        torch.cuda.synchronize()
        with pytest.raises(accel.Panic, match="cuda:0: kernel say_and_fail .*7 is too much"):
            meet()
        assert capsys.readouterr().out == "before\n"
    ops.triangle[1](numbers)
    assert numbers.item() == 8


def test_exit_reports_a_panic_that_nobody_has_met(gpu, run_python):
    result = run_python("""
        import torch
        ops.say_and_fail[1](torch.tensor([7], dtype=torch.int32, device="cuda"))
    """)
    assert result.stdout == "before\n"
    assert "accel.Panic" in result.stderr


def test_devices_do_not_mix(ops, torch, gpu):
    a, pinned = torch.ones(4, device=gpu), torch.ones(4).pin_memory()
    with pytest.raises(ValueError, match=r" c\) is on cpu:0, and argument 1 is on cuda:0"):
        ops.add[4](a, a, pinned)
    ops.add[4](pinned, np.ones(4, np.float32), pinned)
    assert pinned.tolist() == [2] * 4


def test_cupy_streams(ops, cupy, cupy_stream):
    a, c = cupy.zeros(COUNT, "f"), cupy.zeros(COUNT, "f")
    for _ in range(2):
        hold_up_cupy(cupy)
        a += 1
        ops.add[COUNT](a, a, c)
    assert not cupy.cuda.get_current_stream().done
    assert (c + 1 == 5).all()


def test_a_stream_may_end_before_the_wait(ops, torch, cupy):
    a, handle = torch.ones(4, device="cuda"), cupy.cuda.runtime.streamCreate()
    with torch.cuda.stream(torch.cuda.ExternalStream(handle)):
        ops.add[5](a, a, a)
    cupy.cuda.runtime.streamDestroy(handle)
    with pytest.raises(accel.Panic):
        accel.wait()


def test_cupy_graphs(ops, cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        a = cupy.zeros(COUNT, "f")
        a += 1
        stream.begin_capture()
        ops.add[COUNT](a, a, a)
        a += 1
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch(stream)
        assert (a == 15).all()


def test_managed_memory(ops, cupy):
    a = cupy.ndarray(1000, "f", cupy.cuda.malloc_managed(4000))
    a[:] = 2
    ops.add[1000](a, a, a)
    assert (a == 4).all()


@pytest.mark.parametrize("first", ["torch", "cupy"])
def test_two_libraries_on_their_own_streams(ops, torch, cupy, torch_stream, cupy_stream, first):
    a, b = torch.zeros(COUNT, device="cuda"), cupy.zeros(COUNT, "f")
    for turn in range(1, 3):
        hold_up_cupy(cupy) if first == "torch" else hold_up(torch)
        a.fill_(turn)
        b.fill(10)
        ops.add[COUNT](*((a, b, b) if first == "torch" else (b, a, a)))
        assert ((b if first == "torch" else a) == 10 + turn).all()


def test_jax_arrays_are_inputs(ops, jax):
    a, c = jax.device_put(np.ones(4, "f"), jax.devices("cpu")[0]), np.zeros(4, "f")
    ops.add[4](a, a, c)
    assert c.tolist() == [2] * 4
    with pytest.raises(ValueError, match=r" c\) is read-only"):
        ops.add[4](c, c, a)


def test_jax_on_the_gpu(ops, torch, jax, torch_stream, capsys):
    square = jax.numpy.ones((4096, 4096))
    c = torch.zeros(4096, device="cuda")
    for scale in [1, 2]:
        a = ((square * scale) @ square @ square)[0] / 4096**2
        ops.add[4096](a, a, c)
        assert (c == 2 * scale).all()
    ops.say[1](jax.numpy.array([5]))
    assert capsys.readouterr().out == "number 5 é\n"


def test_jax_in_a_graph(ops, torch, gpu, jax):
    a, c = jax.numpy.ones(4).block_until_ready(), torch.zeros(4, device=gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ops.add[4](a, c, c)
    graph.replay()
    graph.replay()
    assert c.tolist() == [2] * 4
