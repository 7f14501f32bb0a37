"""Straight-line arithmetic on 64-bit words, which engine/formula.cpp runs for each lane."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

ONES = (1 << 64) - 1
_NO_CELL = 0xFFFF
_OPERATION = struct.Struct("<Q4H")


class Code(IntEnum):
    """As Operation::Code in engine/step.hpp, but for INPUT."""

    INPUT = -1
    CONSTANT = 0
    LANE = 1
    ADD = 2
    SUBTRACT = 3
    MULTIPLY = 4
    MULTIPLY_HIGH = 5
    AND = 6
    OR = 7
    XOR = 8
    SHIFT_LEFT = 9
    SHIFT_RIGHT = 10
    SHIFT_RIGHT_SIGNED = 11
    SIGN_EXTEND = 12
    EQUAL = 13
    LESS = 14
    LESS_SIGNED = 15
    SELECT = 16


@dataclass(frozen=True, eq=False)
class Cell:
    """A word that is known only when the instruction runs."""

    code: Code
    operands: tuple["Word", ...] = ()
    name: str = ""
    possible: int = ONES  # The bits that may be set.


Word = int | Cell
LANE = Cell(Code.LANE, possible=63)


def as_signed(value: int, bits: int = 64) -> int:
    sign = 1 << bits >> 1
    return (value % (1 << bits) ^ sign) - sign


_MEANINGS: dict[Code, Callable[[int, int], int]] = {
    Code.ADD: lambda a, b: a + b,
    Code.SUBTRACT: lambda a, b: a - b,
    Code.MULTIPLY: lambda a, b: a * b,
    Code.MULTIPLY_HIGH: lambda a, b: a * b >> 64,
    Code.AND: lambda a, b: a & b,
    Code.OR: lambda a, b: a | b,
    Code.XOR: lambda a, b: a ^ b,
    Code.SHIFT_LEFT: lambda a, b: a << min(b, 64),
    Code.SHIFT_RIGHT: lambda a, b: a >> min(b, 64),
    Code.SHIFT_RIGHT_SIGNED: lambda a, b: as_signed(a) >> min(b, 64),
    Code.SIGN_EXTEND: lambda a, b: as_signed(a, min(b, 64)),
    Code.EQUAL: lambda a, b: a == b,
    Code.LESS: lambda a, b: a < b,
    Code.LESS_SIGNED: lambda a, b: as_signed(a) < as_signed(b),
}
_COMMUTATIVE = {Code.ADD, Code.MULTIPLY, Code.AND, Code.OR, Code.XOR, Code.EQUAL}
_UNCHANGED_BY_ZERO = {Code.ADD, Code.SUBTRACT, Code.OR, Code.XOR, Code.SHIFT_LEFT, Code.SHIFT_RIGHT}


def possible(word: Word) -> int:
    return word if isinstance(word, int) else word.possible


def _possible_result(code: Code, a: Word, b: Word) -> int:
    x, y = possible(a), possible(b)
    if code in (Code.EQUAL, Code.LESS, Code.LESS_SIGNED):
        return 1
    if code is Code.AND:
        return x & y
    if code in (Code.OR, Code.XOR):
        return x | y
    if code in (Code.SHIFT_LEFT, Code.SHIFT_RIGHT) and isinstance(b, int):
        return _MEANINGS[code](x, b) & ONES
    if code in (Code.ADD, Code.MULTIPLY, Code.MULTIPLY_HIGH):
        return (1 << _MEANINGS[code](x, y).bit_length()) - 1 & ONES
    return ONES


@cache
def apply(code: Code, a: Word, b: Word) -> Word:
    """Adds no operation where the result is known, or has been computed before."""
    if isinstance(a, int) and isinstance(b, int):
        return _MEANINGS[code](a, b) & ONES
    if isinstance(a, int) and code in _COMMUTATIVE:
        a, b = b, a
    if isinstance(b, int) and _leaves_unchanged(code, b, possible(a)):
        return a
    bits = _possible_result(code, a, b)
    return Cell(code, (a, b), possible=bits) if bits else 0


def _leaves_unchanged(code: Code, constant: int, bits: int) -> bool:
    return (
        (code in _UNCHANGED_BY_ZERO and constant == 0)
        or (code is Code.AND and bits & ~constant == 0)
        or (code is Code.EQUAL and constant == bits == 1)
        or (code is Code.SIGN_EXTEND and (constant >= 64 or bits.bit_length() < constant))
    )


def select(condition: Word, then: Word, otherwise: Word) -> Word:
    if isinstance(condition, int):
        return then if condition else otherwise
    if then == otherwise:
        return then
    if (then, otherwise, condition.possible) == (1, 0, 1):
        return condition
    bits = possible(then) | possible(otherwise)
    return Cell(Code.SELECT, (condition, then, otherwise), possible=bits)


@dataclass(frozen=True)
class Formula:
    """`inputs` names the first cells, and `outputs` gives the cell of each result."""

    inputs: tuple[str, ...]
    operations: bytes
    outputs: dict[str, int]


def _cells_of(word: Cell) -> tuple[Word, ...]:
    """The operands that need a cell. A binary operation holds a second one that is constant."""
    holds_constant = len(word.operands) == 2 and isinstance(word.operands[1], int)
    return word.operands[:1] if holds_constant else word.operands


def _in_order(results: list[Word]) -> list[Word]:
    """All that the results depend on, each after its operands."""
    done: dict[Word, None] = {}
    pending = list(results)
    while pending:
        word = pending[-1]
        operands = _cells_of(word) if isinstance(word, Cell) else ()
        if missing := [operand for operand in operands if operand not in done]:
            pending += missing
        else:
            done[pending.pop()] = None
    return list(done)


def assemble(results: dict[str, Word]) -> Formula:
    words = _in_order(list(results.values()))
    inputs = [word for word in words if isinstance(word, Cell) and word.code is Code.INPUT]
    computed = [word for word in words if word not in inputs]
    numbers = {word: number for number, word in enumerate([*inputs, *computed])}

    def encode(word: Word) -> bytes:
        if isinstance(word, int):
            return _OPERATION.pack(word, Code.CONSTANT, 0, 0, 0)
        cells = [numbers[operand] for operand in _cells_of(word)]
        match word.operands:
            case (_, int(constant)):
                return _OPERATION.pack(constant, word.code, cells[0], _NO_CELL, 0)
        return _OPERATION.pack(0, word.code, *(*cells, 0, 0, 0)[:3])

    return Formula(
        tuple(word.name for word in inputs),
        b"".join(encode(word) for word in computed),
        {name: numbers[word] for name, word in results.items()},
    )
