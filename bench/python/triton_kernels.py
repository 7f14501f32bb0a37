"""The peers of kernels.hpp. But for `add`, a program takes one row, as in Triton's tutorials."""

import triton
import triton.language as tl


@triton.jit
def add(a: tl.tensor, b: tl.tensor, c: tl.tensor, count: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(c + at, tl.load(a + at, inside) + tl.load(b + at, inside), inside)


@triton.jit
def bias_gelu(
    x: tl.tensor, bias: tl.tensor, y: tl.tensor, columns: int, BLOCK: tl.constexpr
) -> None:
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(x + at, inside).to(tl.float32) + tl.load(bias + column, inside).to(tl.float32)
    tl.store(y + at, 0.5 * row * (1 + tl.erf(row * 0.70710678)), inside)


@triton.jit
def rms_norm(
    x: tl.tensor, weights: tl.tensor, y: tl.tensor, columns: int, BLOCK: tl.constexpr
) -> None:
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(x + at, inside, 0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(row * row) / columns + 1e-6)
    tl.store(y + at, row * scale * tl.load(weights + column, inside).to(tl.float32), inside)


@triton.jit
def softmax(x: tl.tensor, y: tl.tensor, columns: int, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(x + at, inside, -float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(y + at, powers / tl.sum(powers), inside)
