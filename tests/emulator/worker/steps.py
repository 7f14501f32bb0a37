"""What an instruction is turned into. engine/step.hpp declares and explains these structures."""

import struct
from enum import IntEnum
from typing import NamedTuple


class File(IntEnum):
    CONSTANT = 0
    SCALAR = 1
    VECTOR = 2


class Format(IntEnum):
    UNSIGNED = 0
    SIGNED = 1
    FLOATING = 2


class Space(IntEnum):
    FLAT = 0
    GLOBAL = 1
    STACK = 2
    SHARED = 3


# Scalar registers, numbered as instructions encode them.
VCC = 106
EXEC = 126
SCC = 253
# Registers that only steps use.
DISCARDED_SCALAR = 310
SOURCE_INDEX = 312
TARGET_INDEX = 313
SCALAR_REGISTERS = 320
FIRST_ACCUMULATOR = 256
TEMPORARY_VECTOR = 512

SHARED_APERTURE = 0x1_0000 << 32
STACK_APERTURE = 0x2_0000 << 32


class Operand(NamedTuple):
    constant: int = 0
    clear: int = 0
    flip: int = 0
    file: File = File.CONSTANT
    register: int = 0
    format: Format = Format.UNSIGNED
    bits: int = 32
    shift: int = 0
    sign: int = 0
    keep: bool = False


ZERO = Operand()


def constant(value: int, bits: int = 32) -> Operand:
    return Operand(constant=value % (1 << 64), bits=bits)


def scalar(register: int, bits: int = 32) -> Operand:
    return Operand(file=File.SCALAR, register=register, bits=bits)


def vector(register: int, bits: int = 32) -> Operand:
    return Operand(file=File.VECTOR, register=register, bits=bits)


class Routine(NamedTuple):
    """Host machine code for every instruction whose bits under `mask` equal `pattern`."""

    pattern: bytes = b""
    mask: bytes = b""
    buffers: bytes = b""
    code: bytes = b""

    def executes(self, encoding: bytes) -> bool:
        return bytes(a & b for a, b in zip(encoding, self.mask, strict=True)) == self.pattern


_FIELDS = struct.Struct("<4si3If")
_OPERAND = struct.Struct("<3Q7I4x")


def sized(data: bytes) -> bytes:
    """How the engine receives anything whose length varies."""
    return len(data).to_bytes(4, "little") + data


class Step(NamedTuple):
    handler: str
    target: Operand = scalar(DISCARDED_SCALAR)
    sources: tuple[Operand, ...] = ()
    immediate: int = 0
    space: Space = Space.GLOBAL
    width: int = 0
    clamp: bool = False
    scale: float = 1.0
    formula: bytes = b""
    routine: Routine = Routine()

    def pack(self) -> bytes:
        operands = (self.target, *self.sources, ZERO, ZERO, ZERO, ZERO)[:5]
        fields = _FIELDS.pack(
            self.routine.buffers, self.immediate, self.space, self.width, self.clamp, self.scale
        ) + b"".join(_OPERAND.pack(*operand) for operand in operands)
        parts = (self.handler.encode(), fields, self.formula, self.routine.code)
        return b"".join(sized(part) for part in parts)
