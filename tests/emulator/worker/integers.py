"""The pseudo-code's sized integers, expressed in a formula's 64-bit words.

As in C, operands are widened to at least 32 bits and to each other's width, and the result is
signed only if both are. Unlike C, every result wraps, and a shift may exceed the width.
"""

from typing import NamedTuple

from errors import UnsupportedError
from formula import ONES, Code, Word, apply, possible, select
from pseudocode import Type

BIT = Type(1)


class Value(NamedTuple):
    """`word` is extended to 64 bits as the type's sign says. `top` is bit 64 of a 65-bit value."""

    word: Word
    type: Type
    top: Word = 0

    def known(self) -> int:
        if not isinstance(self.word, int):
            raise UnsupportedError("its pseudo-code needs a value that is not known beforehand")
        return self.word


def _ones(bits: int) -> int:
    return (1 << bits) - 1


def wrap(word: Word, kind: Type) -> Value:
    if kind.signed:
        return Value(apply(Code.SIGN_EXTEND, word, kind.bits), kind)
    return Value(apply(Code.AND, word, _ones(kind.bits)), kind)


def convert(value: Value, kind: Type) -> Value:
    if kind == value.type:
        return value
    if kind.bits <= 64:
        return wrap(value.word, kind)
    if kind.bits > 65:
        raise UnsupportedError(f"its pseudo-code has a value of {kind.bits} bits")
    extends_sign = value.type.signed and value.type.bits <= 64
    top = apply(Code.SHIFT_RIGHT, value.word, 63) if extends_sign else value.top
    return Value(value.word, kind, top)


def truth(value: Value) -> Word:
    return value.word if possible(value.word) <= 1 else negation(apply(Code.EQUAL, value.word, 0))


def negation(bit: Word) -> Word:
    return apply(Code.XOR, bit, 1)


def _common(a: Type, b: Type) -> Type:
    a, b = (kind if kind.bits >= 32 else Type(32, kind.signed) for kind in (a, b))
    return max(a, b) if a.bits != b.bits else Type(a.bits, a.signed and b.signed)


def choose(condition: Word, then: Value, otherwise: Value) -> Value:
    kind = then.type if then.type == otherwise.type else _common(then.type, otherwise.type)
    a, b = convert(then, kind), convert(otherwise, kind)
    return Value(select(condition, a.word, b.word), kind, select(condition, a.top, b.top))


def invert(value: Value) -> Value:
    return wrap(apply(Code.XOR, value.word, ONES), value.type)


_ARITHMETIC = {
    "+": Code.ADD,
    "-": Code.SUBTRACT,
    "*": Code.MULTIPLY,
    "&": Code.AND,
    "|": Code.OR,
    "^": Code.XOR,
}


def binary(operator: str, left: Value, right: Value) -> Value:
    if operator in ("&&", "||"):
        return Value(apply(_ARITHMETIC[operator[0]], truth(left), truth(right)), BIT)
    is_shift = operator in ("<<", ">>")
    kind = _common(left.type, left.type if is_shift else right.type)
    if kind.bits > 64:
        return _wide(operator, convert(left, kind), convert(right, kind))
    if is_shift:
        to_right = Code.SHIFT_RIGHT_SIGNED if kind.signed else Code.SHIFT_RIGHT
        code = Code.SHIFT_LEFT if operator == "<<" else to_right
        return wrap(apply(code, left.word, right.word), kind)
    if operator in _ARITHMETIC:
        return wrap(apply(_ARITHMETIC[operator], left.word, right.word), kind)
    a, b = convert(left, kind).word, convert(right, kind).word
    if operator in ("==", "!="):
        holds = apply(Code.EQUAL, a, b)
    else:
        less = Code.LESS_SIGNED if kind.signed else Code.LESS
        holds = apply(less, a, b) if operator in ("<", ">=") else apply(less, b, a)
    return Value(negation(holds) if operator in ("!=", ">=", "<=") else holds, BIT)


def _wide(operator: str, a: Value, b: Value) -> Value:
    """Sums and products of 65 bits, which is how the manual defines a 64-bit carry."""
    if operator == "+":
        word = apply(Code.ADD, a.word, b.word)
        terms = (apply(Code.LESS, word, a.word), a.top, b.top)
    elif operator == "*":
        word = apply(Code.MULTIPLY, a.word, b.word)
        high = apply(Code.MULTIPLY_HIGH, a.word, b.word)
        terms = (high, apply(Code.AND, a.top, b.word), apply(Code.AND, b.top, a.word))
    else:
        raise UnsupportedError(f"its pseudo-code applies {operator} to more than 64 bits")
    top = apply(Code.XOR, apply(Code.XOR, terms[0], terms[1]), terms[2])
    return Value(word, a.type, apply(Code.AND, top, 1))


def extract(value: Value, low: Word, bits: int) -> Value:
    if (low, bits, value.type.bits) == (64, 1, 65):
        return Value(value.top, BIT)
    if isinstance(low, int) and low + bits > min(value.type.bits, 64):
        raise UnsupportedError("its pseudo-code reads past the end of a value")
    return wrap(apply(Code.SHIFT_RIGHT, value.word, low), Type(bits))


def insert(into: Value, low: Word, bits: int, part: Value) -> Value:
    if isinstance(low, int) and low + bits > 64:
        raise UnsupportedError("its pseudo-code has a value of more than 64 bits")
    others = apply(Code.XOR, apply(Code.SHIFT_LEFT, _ones(bits), low), ONES)
    field = apply(Code.SHIFT_LEFT, convert(part, Type(bits)).word, low)
    word = apply(Code.OR, apply(Code.AND, into.word, others), field)
    needed = low + bits if isinstance(low, int) else 0
    return wrap(word, Type(max(into.type.bits, needed), into.type.signed))


def join(parts: list[Value]) -> Value:
    """The first part is the most significant."""
    whole = Value(0, Type(0))
    for part in reversed(parts):
        whole = insert(whole, whole.type.bits, part.type.bits, part)
    return whole
