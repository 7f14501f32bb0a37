"""A decoded instruction, and the meaning of its operand fields."""

import math
import struct
from dataclasses import dataclass

from architecture import Architecture
from errors import UnsupportedError
from steps import (
    DISCARDED_SCALAR,
    SHARED_APERTURE,
    STACK_APERTURE,
    Format,
    Operand,
    constant,
    scalar,
    vector,
)

NULL = 124  # On RDNA. CDNA has M0 here.
LITERAL = 255
FIRST_VECTOR = 256
INLINE_INTEGERS = {128 + n: n for n in range(65)} | {192 + n: -n for n in range(1, 17)}
INLINE_FLOATS = dict(enumerate((0.5, -0.5, 1, -1, 2, -2, 4, -4, 0.5 / math.pi), start=240))
APERTURES = {235: SHARED_APERTURE, 237: STACK_APERTURE}


def float_bits(value: float, bits: int) -> int:
    code = {16: "<e", 32: "<f", 64: "<d"}[bits]
    return int.from_bytes(struct.pack(code, value), "little")


@dataclass(frozen=True)
class Instruction:
    architecture: Architecture
    wave_width: int
    encoding: bytes
    layout: str  # The encoding's name, such as VOP2_SDWA.
    names: tuple[str, ...]  # The operation, such as V_ADD_F32; two for a dual instruction.
    fields: dict[str, tuple[int, int]]  # Lowest bit and width.

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def title(self) -> str:
        """How errors name it."""
        return f"{' :: '.join(self.names).lower()} [{self.encoding.hex()}]"

    @property
    def is_cdna(self) -> bool:
        return self.architecture is Architecture.CDNA

    def __getitem__(self, field: str) -> int:
        """A field's bits, or zero if this layout lacks it."""
        lowest, width = self.fields.get(field, (0, 0))
        return int.from_bytes(self.encoding, "little") >> lowest & (1 << width) - 1

    def signed(self, field: str) -> int:
        sign = 1 << self.fields[field][1] - 1
        return (self[field] ^ sign) - sign

    def first_of(self, *fields: str) -> str:
        """The name that this layout has for a field."""
        return next(field for field in fields if field in self.fields)

    def source(self, code: int, bits: int = 32, form: Format = Format.UNSIGNED) -> Operand:
        """The register or constant that a nine-bit source field names."""
        if code >= FIRST_VECTOR:
            operand = vector(code - FIRST_VECTOR)
        elif code == NULL and not self.is_cdna:
            operand = constant(0)
        elif code < min(INLINE_INTEGERS):
            operand = scalar(code)
        else:
            operand = constant(self._constant(code, bits, form))
        return operand._replace(bits=bits, format=form)

    def scalar_target(self, code: int, bits: int = 32) -> Operand:
        return scalar(DISCARDED_SCALAR if code == NULL and not self.is_cdna else code, bits)

    def lane_mask(self, register: int) -> Operand:
        """A scalar register, or a pair, to hold one bit for each lane."""
        return self.scalar_target(register, self.wave_width)

    def _constant(self, code: int, bits: int, form: Format) -> int:
        if code in INLINE_INTEGERS:
            return INLINE_INTEGERS[code]
        if code in INLINE_FLOATS:
            narrow_integer = bits < 32 and form is not Format.FLOATING
            return float_bits(INLINE_FLOATS[code], 32 if narrow_integer else bits)
        if code in APERTURES:
            return APERTURES[code]
        if code == LITERAL and bits == 64 and form is Format.SIGNED:
            return self.signed("literal")
        if code == LITERAL:
            return self["literal"] << (32 if bits == 64 and form is Format.FLOATING else 0)
        raise UnsupportedError(f"source operand {code}")
