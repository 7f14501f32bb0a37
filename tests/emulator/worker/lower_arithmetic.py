"""Steps for the arithmetic that the engine does itself. The rest follows AMD's pseudo-code."""

import re

from errors import UnsupportedError
from instruction import LITERAL, Instruction
from operands import DualOperands, MixedOperands, Operands, PackedOperands, Type
from steps import (
    FIRST_ACCUMULATOR,
    SOURCE_INDEX,
    TARGET_INDEX,
    TEMPORARY_VECTOR,
    ZERO,
    Format,
    Step,
    scalar,
    vector,
)

_NAME = re.compile(
    r"(?:V_S|V_DUAL|V_PK|V|S)_(?P<operation>.+?)(?:_NUM|_NC|_IFLAG|_MIX|_MIXLO|_MIXHI)?"
    r"(?:_(?P<result>[FIU]\d+))?_(?P<type>[BFIU]\d+)"
)
_WORD = Type(Format.UNSIGNED, 32)
_OUTPUT_SCALES = (1.0, 2.0, 4.0, 0.5)


def _taking(count: int, names: str) -> dict[str, int]:
    return dict.fromkeys(names.split(), count)


_FLOAT_SOURCES = (
    _taking(1, "CVT FLOOR CEIL TRUNC RNDNE FRACT FREXP_MANT FREXP_EXP RCP RSQ SQRT EXP LOG SIN COS")
    | _taking(2, "ADD SUB SUBREV MUL MIN MAX MINIMUM MAXIMUM")
    | _taking(3, "FMA MIN3 MAX3 MED3 MINMAX MAXMIN DIV_SCALE DIV_FMAS DIV_FIXUP")
)
_INTEGER_HANDLERS = {
    "ADD": "add",
    "SUB": "sub",
    "SUBREV": "subrev",
    "MUL": "mad",
    "MUL_LO": "mad",
    "MUL_HI": "mul_hi",
    "MAD": "mad",
    "MAD_LEGACY": "mad",
    "AND": "and",
    "MIN": "min",
    "MAX": "max",
    "LSHLREV": "shift_left",
    "LSHRREV": "shift_right",
    "ASHRREV": "shift_right",
}
_LANE_HANDLERS = {
    "READFIRSTLANE": ("read_first_lane", 1),
    "READLANE": ("read_lane", 2),
    "WRITELANE": ("write_lane", 2),
}
# A condition's position is the set of outcomes that pass it: less, equal, greater, unordered.
_CONDITIONS = "F LT EQ LE GT LG GE O U NGE NLG NGT NLE NEQ NLT T"
_OUTCOMES = {name: n for n, name in enumerate(_CONDITIONS.split())} | {"NE": 5, "TRU": 15}


def lower_arithmetic(instruction: Instruction) -> list[Step] | None:
    name = instruction.name
    if "DPP" in instruction.layout:
        raise UnsupportedError("DPP is not emulated")
    if instruction.layout.startswith("VOPD"):
        return _together(
            _lower(name, DualOperands(instruction, "x")),
            _lower(instruction.names[1], DualOperands(instruction, "y")),
        )
    if steps := _irregular(instruction):
        return steps
    if name == "V_PK_MOV_B32":
        # Both halves are chosen by the bits that other packed instructions use for the low one.
        low, high = PackedOperands(instruction, high=False), PackedOperands(instruction, high=True)
        return _together(
            [Step("move", low.target(_WORD), (low.source(0, _WORD),))],
            [Step("move", high.target(_WORD), (low.source(1, _WORD),))],
        )
    if name.startswith("V_PK_") and instruction.layout.startswith("VOP3P"):
        return _together(
            _lower(name, PackedOperands(instruction, high=False)),
            _lower(name, PackedOperands(instruction, high=True)),
        )
    if "_MIX" in name:
        return _lower(name.replace("MAD", "FMA"), MixedOperands(instruction))
    return _lower(name, Operands(instruction))


def _irregular(instruction: Instruction) -> list[Step] | None:
    """Instructions whose names do not give their operands' types."""
    name, operands = instruction.name, Operands(instruction)
    if match := re.fullmatch(r"V_CVT_F32_UBYTE(\d)", name):
        step = _step("float_cvt", operands, Type.named("F32"), [_WORD])
        [word] = step.sources
        if word.bits <= 8 * int(match[1]) or word.sign:
            raise UnsupportedError("a byte beyond the selection")
        byte = word._replace(bits=8, shift=word.shift + 8 * int(match[1]))
        return [step._replace(sources=(byte,))]
    if name == "S_CVT_HI_F32_F16":
        step = _step("float_cvt", operands, Type.named("F32"), [Type.named("F16")])
        return [step._replace(sources=(step.sources[0]._replace(shift=16),))]
    if name == "V_PACK_B32_F16":
        half, low = Type.named("F16"), vector(instruction["vdst"], 16)._replace(keep=True)
        return _together(
            [Step("move", low, (operands.source(0, half),))],
            [Step("move", low._replace(shift=16), (operands.source(1, half),))],
        )
    if match := re.fullmatch(r"V_ACCVGPR_(READ|WRITE|MOV)(_B32)?", name):
        source, target = instruction.source(instruction["src0"]), instruction["vdst"]
        if match[1] != "WRITE":
            source = vector(FIRST_ACCUMULATOR + instruction["src0"] % 256)
        if match[1] != "READ":
            target += FIRST_ACCUMULATOR
        return [Step("move", vector(target), (source,))]
    if name in ("V_PERMLANE16_B32", "V_PERMLANEX16_B32"):
        step = _step("permute_rows", operands, _WORD, [_WORD] * 3)
        return [step._replace(immediate=16 if "X" in name else 0)]
    return None


def _together(first: list[Step] | None, second: list[Step] | None) -> list[Step] | None:
    """Two operations that both read their sources before either writes."""
    if first is None or second is None:
        return None
    [one], [other] = first, second
    if all(source.register != one.target.register for source in other.sources):
        return [one, other]
    held = one.target._replace(register=TEMPORARY_VECTOR)
    return [one._replace(target=held), other, Step("move", one.target, (held,))]


def _lower(name: str, operands: Operands) -> list[Step] | None:
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    operation, kind = match["operation"], Type.named(match["type"])
    result = Type.named(match["result"] or match["type"])
    is_float = Format.FLOATING in (kind.format, result.format)
    if operation.startswith("CMP"):
        return _comparison(operation, kind, operands) if is_float or kind.bits == 16 else None
    if is_float:
        return _float(operation, kind, result, operands)
    if name.startswith("S_"):
        return None
    if operation in _INTEGER_HANDLERS:
        return _integer(operation, kind, result, operands)
    return _move(operation, kind, operands)


def _step(handler: str, operands: Operands, result: Type, kinds: list[Type]) -> Step:
    instruction = operands.instruction
    return Step(
        handler,
        operands.target(result),
        tuple(operands.source(position, kind) for position, kind in enumerate(kinds)),
        clamp=bool(instruction["clmp"]),
        scale=_OUTPUT_SCALES[instruction["omod"]],
    )


def _integer(operation: str, kind: Type, result: Type, operands: Operands) -> list[Step] | None:
    clamps = kind.bits == 32 and operands.instruction["clmp"]
    if not (kind.bits < 32 or clamps or isinstance(operands, DualOperands)):
        return None
    kinds = [kind, kind, result] if operation.startswith("MAD") else [kind, kind]
    return [_step(f"integer_{_INTEGER_HANDLERS[operation]}", operands, result, kinds)]


def _move(operation: str, kind: Type, operands: Operands) -> list[Step] | None:
    if operation in _LANE_HANDLERS:
        handler, count = _LANE_HANDLERS[operation]
        return [_step(handler, operands, kind, [kind] * count)]
    if operation == "CNDMASK":
        step = _step("select", operands, kind, [kind, kind])
        return [step._replace(sources=(*step.sources, operands.condition()))]
    if operation == "MOV":
        step = _step("move", operands, kind, [kind])
        if operands.instruction.is_cdna and kind.bits == 32:
            indices = (scalar(SOURCE_INDEX), scalar(TARGET_INDEX))
            step = step._replace(handler="move_indexed", sources=step.sources + indices)
        return [step]
    return None


def _float(operation: str, kind: Type, result: Type, operands: Operands) -> list[Step] | None:
    if operation in ("FMAC", "FMAAK", "FMAMK"):
        step = _step("float_fma", operands, kind, [kind, kind])
        a, b = step.sources
        literal = operands.instruction.source(LITERAL, kind.bits, kind.format)
        orders = {"FMAC": (a, b, step.target), "FMAAK": (a, b, literal), "FMAMK": (a, literal, b)}
        return [step._replace(sources=orders[operation])]
    if operation in ("LDEXP", "TRIG_PREOP"):
        exponent = Type(Format.SIGNED, min(kind.bits, 32))
        return [_step(f"float_{operation.lower()}", operands, kind, [kind, exponent])]
    if operation not in _FLOAT_SOURCES:
        return None
    step = _step(f"float_{operation.lower()}", operands, result, [kind] * _FLOAT_SOURCES[operation])
    if operation != "DIV_SCALE":
        return [step]
    flag = step.target._replace(register=TEMPORARY_VECTOR)
    flags = operands.instruction.lane_mask(operands.instruction["sdst"])
    return [
        step._replace(handler="float_div_flag", target=flag),
        step,
        Step("compare", flags, (flag, ZERO), immediate=_OUTCOMES["NE"]),
    ]


def _comparison(operation: str, kind: Type, operands: Operands) -> list[Step]:
    condition = operation.split("_")[1]
    target, *copies = operands.comparison_targets()
    if condition == "CLASS":
        classes = operands.source(1, Type(Format.UNSIGNED, min(kind.bits, 32)))
        step = Step("classify", target, (operands.source(0, kind), classes))
    else:
        handler = "compare_scalars" if operands.instruction.name.startswith("S_") else "compare"
        sources = (operands.source(0, kind), operands.source(1, kind))
        step = Step(handler, target, sources, immediate=_OUTCOMES[condition])
    return [step, *(Step("move", copy, (target,)) for copy in copies)]
