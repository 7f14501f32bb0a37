"""Where each encoding of an arithmetic instruction keeps its operands and their modifiers."""

from dataclasses import dataclass
from typing import NamedTuple

from errors import UnsupportedError
from instruction import FIRST_VECTOR, Instruction
from steps import EXEC, SCC, VCC, File, Format, Operand, scalar, vector


class Type(NamedTuple):
    format: Format
    bits: int

    @staticmethod
    def named(name: str) -> "Type":
        """From a suffix such as F32."""
        return Type(
            {"F": Format.FLOATING, "I": Format.SIGNED}.get(name[0], Format.UNSIGNED), int(name[1:])
        )


# The first bit and the width of the part of a register that SDWA selects.
_SELECTIONS = ((0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32))
_PRESERVE_UNUSED = 2
_HIGH_HALF = 128  # In RDNA's short encodings, the top bit of a 16-bit register's number.


def _modified(operand: Operand, *, absolute: int, negated: int) -> Operand:
    sign = 1 << operand.bits - 1
    return operand._replace(clear=sign * (absolute & 1), flip=sign * (negated & 1))


@dataclass(frozen=True)
class Operands:
    """The operands of an instruction that is one operation."""

    instruction: Instruction

    def source(self, position: int, kind: Type) -> Operand:
        instruction = self.instruction
        if instruction.layout.startswith("SOP"):
            return instruction.source(instruction[f"ssrc{position}"], kind.bits, kind.format)
        if "SDWA" in instruction.layout:
            return self._selected_source(position, kind)
        if not instruction.layout.startswith("VOP3"):
            code = FIRST_VECTOR + instruction["vsrc1"] if position else instruction["src0"]
            return self._short(instruction.source(code, kind.bits, kind.format))
        operand = instruction.source(instruction[f"src{position}"], kind.bits, kind.format)
        if kind.bits == 16 and instruction["opsel"] >> position & 1:
            operand = operand._replace(shift=16)
        return _modified(
            operand, absolute=instruction["abs"] >> position, negated=instruction["neg"] >> position
        )

    def target(self, kind: Type) -> Operand:
        instruction = self.instruction
        if instruction.name.startswith(("S_", "V_S_", "V_READ")):
            register = instruction[instruction.first_of("sdst", "vdst")]
            return instruction.scalar_target(register, kind.bits)._replace(format=kind.format)
        operand = vector(instruction["vdst"], kind.bits)._replace(format=kind.format)
        if "SDWA" in instruction.layout:
            shift, bits = _SELECTIONS[instruction["dst_sel"]]
            if instruction["dst_unused"] == 1 or (
                bits < kind.bits and kind.format is Format.FLOATING
            ):
                raise UnsupportedError("this selection of the result")
            keep = instruction["dst_unused"] == _PRESERVE_UNUSED
            return operand._replace(shift=shift, bits=min(bits, kind.bits), keep=keep)
        if kind.bits == 16 and instruction["opsel"] & 8:
            return operand._replace(shift=16, keep=True)
        operand = operand._replace(keep=not instruction.is_cdna)
        return operand if instruction.layout.startswith("VOP3") else self._short(operand)

    def condition(self) -> Operand:
        """The lane mask that v_cndmask obeys, or that holds the carries of an addition."""
        instruction = self.instruction
        code = instruction["src2"] if instruction.layout.startswith("VOP3") else VCC
        return instruction.source(code, instruction.wave_width)

    def comparison_targets(self) -> list[Operand]:
        instruction = self.instruction
        if instruction.name.startswith("S_"):
            return [scalar(SCC)]
        if instruction.layout.startswith("VOP3"):
            named = instruction["vdst"]
        else:
            named = instruction["sdst"] if instruction["sd"] else VCC
        registers = [named]
        if "CMPX" in instruction.name:
            registers = [EXEC, named] if instruction.is_cdna else [EXEC]
        return [instruction.lane_mask(register) for register in registers]

    def _short(self, operand: Operand) -> Operand:
        is_half = operand.bits == 16 and operand.file is File.VECTOR
        if is_half and operand.register >= _HIGH_HALF and not self.instruction.is_cdna:
            return operand._replace(register=operand.register - _HIGH_HALF, shift=16)
        return operand

    def _selected_source(self, position: int, kind: Type) -> Operand:
        instruction = self.instruction
        code = instruction[f"vsrc{position}"] + (0 if instruction[f"s{position}"] else FIRST_VECTOR)
        shift, bits = _SELECTIONS[instruction[f"src{position}_sel"]]
        operand = instruction.source(code, kind.bits, kind.format)._replace(shift=shift)
        if bits < kind.bits:
            if kind.format is Format.FLOATING:
                raise UnsupportedError("a selection narrower than the number")
            if instruction[f"src{position}_sext"]:
                operand = operand._replace(sign=1 << bits - 1)
            else:
                operand = operand._replace(bits=bits, format=Format.UNSIGNED)
        return _modified(
            operand,
            absolute=instruction[f"src{position}_abs"],
            negated=instruction[f"src{position}_neg"],
        )


@dataclass(frozen=True)
class DualOperands(Operands):
    """The operands of one half, x or y, of an RDNA dual instruction."""

    half: str

    def source(self, position: int, kind: Type) -> Operand:
        instruction, half = self.instruction, self.half
        code = (
            FIRST_VECTOR + instruction[f"vsrc{half}1"] if position else instruction[f"src{half}0"]
        )
        return instruction.source(code, kind.bits, kind.format)

    def target(self, kind: Type) -> Operand:
        # The two targets differ in their lowest bit, so y's is left out.
        x = self.instruction["vdstx"]
        register = x if self.half == "x" else self.instruction["vdsty"] << 1 | ~x & 1
        return vector(register)._replace(format=kind.format)


@dataclass(frozen=True)
class PackedOperands(Operands):
    """The operands of the low or the high half of a packed instruction."""

    high: bool

    def source(self, position: int, kind: Type) -> Operand:
        instruction = self.instruction
        selects = _high_selects(instruction) if self.high else instruction["opsel"]
        operand = instruction.source(instruction[f"src{position}"], kind.bits, kind.format)
        if selects >> position & 1:
            operand = _upper(operand)
        negated = instruction["neg_hi" if self.high else "neg"] >> position
        return _modified(operand, absolute=0, negated=negated)

    def target(self, kind: Type) -> Operand:
        operand = vector(self.instruction["vdst"], kind.bits)._replace(
            format=kind.format, keep=True
        )
        return _upper(operand) if self.high else operand


@dataclass(frozen=True)
class MixedOperands(Operands):
    """The operands of v_fma_mix, each of which is a float or either half of a register."""

    def source(self, position: int, kind: Type) -> Operand:
        instruction = self.instruction
        bits = 16 if _high_selects(instruction) >> position & 1 else 32
        operand = instruction.source(instruction[f"src{position}"], bits, kind.format)
        if bits == 16 and instruction["opsel"] >> position & 1:
            operand = _upper(operand)
        return _modified(
            operand,
            absolute=instruction["neg_hi"] >> position,
            negated=instruction["neg"] >> position,
        )

    def target(self, kind: Type) -> Operand:
        operand = vector(self.instruction["vdst"], kind.bits)._replace(
            format=kind.format, keep=True
        )
        return _upper(operand) if "MIXHI" in self.instruction.name else operand


def _high_selects(instruction: Instruction) -> int:
    return instruction["opsel_hi2"] << 2 | instruction["opsel_hi"]


def _upper(operand: Operand) -> Operand:
    if operand.bits == 16 or operand.file is File.CONSTANT:
        return operand._replace(shift=operand.bits)
    return operand._replace(register=operand.register + 1)
