"""A PyTorch operator with a backward pass, on the GPU or the CPU: python swish.py"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import accel

kernels = accel.compile(Path(__file__).with_name("swish.hpp"))


def flat(x: Tensor) -> Tensor:
    return x.contiguous().view(-1)


def new_output(x: Tensor, *_: object) -> Tensor:
    return x.new_empty(x.shape)


@torch.library.custom_op("example::swish", mutates_args=())
def swish(x: Tensor, beta: float) -> Tensor:
    y = new_output(x)
    kernels.forward[x.numel()](flat(x), beta, flat(y))
    return y


@torch.library.custom_op("example::swish_backward", mutates_args=())
def swish_backward(x: Tensor, beta: float, dy: Tensor) -> Tensor:
    dx = new_output(x)
    kernels.backward[x.numel()](flat(x), beta, flat(dy), flat(dx))
    return dx


def save(ctx: Any, inputs: tuple[Tensor, float], output: Tensor) -> None:
    x, ctx.beta = inputs
    ctx.save_for_backward(x)


def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, None]:
    return swish_backward(*ctx.saved_tensors, ctx.beta, dy), None


swish.register_autograd(backward, setup_context=save)
# torch.compile traces these in place of the kernels.
swish.register_fake(new_output)
swish_backward.register_fake(new_output)

if __name__ == "__main__":
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x = torch.randn(4, 8, dtype=torch.float64, device=device, requires_grad=True)
    torch.testing.assert_close(swish(x, 1.0), torch.nn.functional.silu(x))
    torch.autograd.gradcheck(swish, (x, 1.5))
    print(f"swish and its gradient are right on the {device} device")
