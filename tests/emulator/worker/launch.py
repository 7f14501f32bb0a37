"""Prepares what a kernel finds when it starts: its arguments, its packet and its registers.

LLVM's "User Guide for AMDGPU Backend" specifies all three.
"""

import ctypes
import math
import struct
from typing import Any, NamedTuple

from architecture import Architecture
from code_object import Module
from engine import Dispatch
from errors import RefusedError
from instruction import INLINE_FLOATS, INLINE_INTEGERS, float_bits
from steps import DISCARDED_SCALAR, SHARED_APERTURE, STACK_APERTURE

_MAX_SHARED_BYTES = 64 << 10
_MAX_STACK_BYTES = 256 << 10
# The dispatch area holds the packet, then a queue of zeros, then the arguments.
_QUEUE_OFFSET = 256
_ARGUMENTS_OFFSET = 512
_TTMP7, _TTMP9 = 115, 117


class Launch(NamedTuple):
    kernel: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    stack_bytes: int
    parameters: bytes


class _Descriptor(NamedTuple):
    shared_bytes: int
    stack_bytes: int
    entry_offset: int
    resources: int  # COMPUTE_PGM_RSRC2
    properties: int
    preload: int


def prepare(module: Module, launch: Launch, area: range) -> Dispatch:
    """Fills the dispatch area. The result lacks only its arena and its translator."""
    kernel = module.kernel(launch.kernel)
    address = module.symbol(kernel[".symbol"])
    descriptor = _Descriptor(*struct.unpack("<II8xq28xIHH4x", ctypes.string_at(address, 64)))
    architecture = module.code.architecture
    stack_bytes = descriptor.stack_bytes
    if kernel.get(".uses_dynamic_stack"):
        # As in HIP, the limit is the whole stack and not an addition to the known frames.
        stack_bytes = max(stack_bytes, launch.stack_bytes)
    shared_bytes = descriptor.shared_bytes + launch.shared_bytes
    dispatch = Dispatch(
        image=module.base,
        image_bytes=module.code.code_bytes,
        entry=address + descriptor.entry_offset,
        steps=ctypes.addressof(module.steps),
        grid=launch.grid,
        block=launch.block,
        wave_width=architecture.wave_width,
        shared_bytes=shared_bytes + -shared_bytes % 16,
        stack_bytes=stack_bytes + -stack_bytes % 16,
    )
    _check_shape(kernel, launch, architecture)
    _check_limit("shared memory", shared_bytes, _MAX_SHARED_BYTES)
    _check_limit("stack", stack_bytes, _MAX_STACK_BYTES)
    _check_limit("arguments", kernel[".kernarg_segment_size"], len(area) - _ARGUMENTS_OFFSET)

    arguments = _arguments(kernel, launch)
    packet = struct.pack(
        "<HH3H2x3IIIQQ",
        2,  # A kernel dispatch,
        3,  # in three dimensions.
        *launch.block,
        *(blocks * threads for blocks, threads in zip(launch.grid, launch.block, strict=True)),
        stack_bytes,
        shared_bytes,
        address,
        area.start + _ARGUMENTS_OFFSET,
    )
    contents = packet.ljust(_ARGUMENTS_OFFSET, b"\0") + arguments
    ctypes.memmove(area.start, contents, len(contents))

    user_registers = _user_registers(descriptor, area, stack_bytes, arguments)
    dispatch.scalars[: len(user_registers)] = user_registers
    # tinygrad reads inline constants as if they were registers.
    for code, integer in INLINE_INTEGERS.items():
        dispatch.scalars[code] = integer
    for code, real in INLINE_FLOATS.items():
        dispatch.scalars[code] = float_bits(real, 32)
    _locate_block_index(dispatch, descriptor, architecture)
    return dispatch


def _check_shape(kernel: dict[str, Any], launch: Launch, architecture: Architecture) -> None:
    if kernel[".wavefront_size"] != architecture.wave_width:
        raise RefusedError(
            f"{launch.kernel} has waves of {kernel['.wavefront_size']} lanes, but the emulator "
            f"runs {architecture.name} with {architecture.wave_width}"
        )
    most = kernel[".max_flat_workgroup_size"]
    if not 0 < math.prod(launch.block) <= most:
        raise RefusedError(
            f"{launch.kernel} takes blocks of 1 to {most} threads, not {launch.block}"
        )
    if not all(0 < g * b < 1 << 32 for g, b in zip(launch.grid, launch.block, strict=True)):
        raise RefusedError(f"the grid {launch.grid} must have 1 to 2^32 - 1 threads on each axis")


def _check_limit(what: str, wanted: int, limit: int) -> None:
    if wanted > limit:
        raise RefusedError(f"the launch needs {wanted} bytes of {what}; the limit is {limit}")


def _arguments(kernel: dict[str, Any], launch: Launch) -> bytes:
    hidden = {
        "hidden_grid_dims": 3,
        "hidden_dynamic_lds_size": launch.shared_bytes,
        "hidden_shared_base": SHARED_APERTURE >> 32,
        "hidden_private_base": STACK_APERTURE >> 32,
    }
    for axis, blocks, threads in zip("xyz", launch.grid, launch.block, strict=True):
        hidden[f"hidden_block_count_{axis}"] = blocks
        hidden[f"hidden_group_size_{axis}"] = threads

    segment, used = bytearray(kernel[".kernarg_segment_size"]), 0
    for argument in kernel.get(".args", ()):
        kind, offset, size = argument[".value_kind"], argument[".offset"], argument[".size"]
        if kind.startswith("hidden_"):
            value = hidden.get(kind, 0).to_bytes(size, "little")
        else:
            value = launch.parameters[used : used + size]
            used += size
        segment[offset : offset + len(value)] = value
    if used != len(launch.parameters):
        raise RefusedError(
            f"{launch.kernel} takes {used} bytes of parameters, not {len(launch.parameters)}"
        )
    return bytes(segment)


def _user_registers(
    descriptor: _Descriptor, area: range, stack_bytes: int, arguments: bytes
) -> list[int]:
    # Each bit of the descriptor's properties asks for one of these, given with its size in bytes.
    offered = (
        (0, 16),  # The stack's buffer descriptor, which these processors do not use.
        (area.start, 8),
        (area.start + _QUEUE_OFFSET, 8),
        (area.start + _ARGUMENTS_OFFSET, 8),
        (0, 8),  # The dispatch's number.
        (0, 8),  # The stack's flat address, also unused.
        (stack_bytes, 4),
    )
    data = b"".join(
        value.to_bytes(size, "little")
        for bit, (value, size) in enumerate(offered)
        if descriptor.properties >> bit & 1
    )
    first_preloaded, preloaded = divmod(descriptor.preload, 128)
    data += arguments[4 * first_preloaded :][: 4 * preloaded]
    return [word for (word,) in struct.iter_unpack("<I", data)]


def _locate_block_index(
    dispatch: Dispatch, descriptor: _Descriptor, architecture: Architecture
) -> None:
    if architecture is Architecture.RDNA4:
        dispatch.block_index_registers = (_TTMP9, _TTMP7, _TTMP7)
        dispatch.block_index_shifts = (0, 0, 16)
        return
    register = descriptor.resources >> 1 & 31
    for axis in range(3):
        wanted = descriptor.resources >> 7 + axis & 1
        dispatch.block_index_registers[axis] = register if wanted else DISCARDED_SCALAR
        register += wanted
