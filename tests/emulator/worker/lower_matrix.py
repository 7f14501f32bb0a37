"""Steps for the products of 16 x 16 tiles of 16-bit floats."""

import re

from architecture import Architecture
from errors import UnsupportedError
from instruction import Instruction
from steps import FIRST_ACCUMULATOR, File, Format, Operand, Step, vector

_NAME = re.compile(r"V_(?:WMMA|MFMA)_F32_16X16X16_?(F16|BF16)(?:_1K)?")
_VALUES_IN_A_LANE = {Architecture.RDNA3: 16, Architecture.RDNA4: 8, Architecture.CDNA: 4}


def _in_file(operand: Operand, is_accumulator: int) -> Operand:
    if is_accumulator and operand.file is File.VECTOR:
        return operand._replace(register=operand.register + FIRST_ACCUMULATOR)
    return operand


def lower_matrix(instruction: Instruction) -> list[Step] | None:
    match = _NAME.fullmatch(instruction.name)
    if match is None:
        return None
    modifiers = ("cbsz", "abid", "blgp") if instruction.is_cdna else ("neg", "neg_hi")
    is_usual_wave = instruction.wave_width == instruction.architecture.usual_wave_width
    if any(instruction[name] for name in modifiers) or not is_usual_wave:
        raise UnsupportedError("a matrix product with modifiers, or at this wave width")
    form = Format.FLOATING if match[1] == "F16" else Format.UNSIGNED
    a, b = (
        _in_file(instruction.source(instruction[f"src{n}"], 16, form), instruction["acc"] >> n & 1)
        for n in (0, 1)
    )
    c, d = (
        _in_file(operand._replace(format=Format.FLOATING), instruction["acc_cd"])
        for operand in (instruction.source(instruction["src2"]), vector(instruction["vdst"]))
    )
    count = _VALUES_IN_A_LANE[instruction.architecture]
    return [Step("multiply_tiles", d, (a, b, c), immediate=count)]
