"""Steps for the integer instructions, whose meaning is AMD's pseudo-code."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import pseudocode
from errors import UnsupportedError
from formula import Cell, Code, Formula, assemble
from instruction import Instruction
from integers import Value
from interpreter import Interpreter, lane_bit_of
from operands import Operands, Type
from steps import DISCARDED_SCALAR, EXEC, SCC, VCC, Format, Operand, Step, constant, scalar

_INPUTS = ("S0", "S1", "S2", "D0", "SIMM16", "SCC", "VCC", "EXEC")
_LANE_OUTPUTS = ("D1", *map(lane_bit_of, ("D0", "VCC", "EXEC")))
_OUTPUTS = ("S0", "D0", "SCC", "EXEC", *_LANE_OUTPUTS)
# State that the pseudo-code of other instructions writes, and that a formula cannot.
_OUT_OF_REACH = re.compile(r"\b(PC|M0|MEM|SGPR|VGPR|VSKIP|\w*MODE|WAVE_STATUS)\b")
_MAX_SOURCES = 4


class _Meaning(NamedTuple):
    formula: Formula
    types: dict[str, Type]


def _type_in(text: str, name: str) -> Type:
    """An operand is as wide as the widest view that the pseudo-code takes of it."""
    if name == "SCC":
        return Type(Format.UNSIGNED, 1)
    # The manual also tests some 32-bit results as if they had 64.
    views = re.findall(rf"\b{name}\b(?:\.([biu]\d+)\b(?! != 0U?LL$))?", text.strip())
    named = [Type.named(view.upper()) for view in views if view]
    if wide := [kind for kind in named if kind.bits == 64]:
        return wide[0]
    is_half = named and len(named) == len(views) and all(kind.bits == 16 for kind in named)
    return Type(Format.UNSIGNED, 16 if is_half else 32)


class PseudocodeLowering:
    def __init__(self, manual: Mapping[str, str]) -> None:
        self._manual = manual
        self._meaning = cache(self._derive)

    def lower(self, instruction: Instruction) -> list[Step]:
        """A step that evaluates the formula, and then one that assigns each result."""
        formula, types = self._meaning(instruction.name)
        is_packed = instruction.layout.startswith("VOP3P") and "_DOT" not in instruction.name
        if instruction["clmp"] or instruction["omod"] or is_packed or len(instruction.names) > 1:
            raise UnsupportedError("its pseudo-code does not describe its modifiers")
        sources = tuple(_source(instruction, name, types[name]) for name in formula.inputs)
        unit = "scalar" if instruction.name.startswith("S_") else "vector"
        steps = [
            Step(
                f"evaluate_{unit}",
                sources=sources,
                immediate=len(sources),
                formula=formula.operations,
            )
        ]
        for name, cell in formula.outputs.items():
            target = _target(instruction, name, types)
            if target.register != DISCARDED_SCALAR:
                handler = "assign_mask" if name in _LANE_OUTPUTS else "assign"
                steps.append(Step(handler, target, immediate=cell))
        return steps

    def _derive(self, name: str) -> _Meaning:
        text = re.sub(r"//.*", "", self._manual.get(name, ""))
        if not text:
            raise UnsupportedError("the manual gives no pseudo-code for it")
        if state := _OUT_OF_REACH.search(text):
            raise UnsupportedError(f"its pseudo-code uses {state[0]}")
        types = {operand: _type_in(text, operand) for operand in _INPUTS}
        inputs = {
            operand: Value(
                Cell(Code.INPUT, name=operand, possible=(1 << kind.bits) - 1),
                pseudocode.Type(kind.bits),
            )
            for operand, kind in types.items()
        }
        interpreter = Interpreter(self._manual, inputs.get)
        interpreter.run(pseudocode.parse(text))
        written = interpreter.variables
        formula = assemble({name: written[name].word for name in _OUTPUTS if name in written})
        if not formula.outputs or len(formula.inputs) > _MAX_SOURCES:
            raise UnsupportedError("its pseudo-code has no result, or too many operands")
        return _Meaning(formula, types)


def _source(instruction: Instruction, name: str, kind: Type) -> Operand:
    if instruction.layout.startswith("SOPK"):
        # Some manuals call the immediate S0 or, where the register is only compared, S1.
        compares = "CMPK" in instruction.name
        if name in ("SIMM16", "S1" if compares else "S0"):
            return constant(instruction["simm16"], 16)
        if name == "S0":
            return instruction.source(instruction["sdst"])
    operands = Operands(instruction)
    match name:
        case "SCC":
            return scalar(SCC, 1)
        case "EXEC":
            return scalar(EXEC, kind.bits)
        case "VCC":
            return operands.condition()
        case "D0":
            return operands.target(kind)
    return operands.source(int(name[1]), kind)


def _target(instruction: Instruction, name: str, types: dict[str, Type]) -> Operand:
    operands = Operands(instruction)
    if name == "D0":
        return operands.target(types[name])
    if name not in _LANE_OUTPUTS:
        return _source(instruction, name, types[name])._replace(keep=True)
    if name == lane_bit_of("EXEC"):
        return instruction.lane_mask(EXEC)
    if name == lane_bit_of("D0"):
        return operands.comparison_targets()[-1]
    return instruction.lane_mask(instruction["sdst"] if "sdst" in instruction.fields else VCC)
