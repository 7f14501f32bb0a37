"""Runs an instruction's pseudo-code once, on unknown operands, to obtain its formula.

Loops are unrolled. Both sides of a branch run, and each assignment takes effect only under the
condition that leads to it.
"""

import re
from collections.abc import Callable, Mapping

import integers
from errors import UnsupportedError
from formula import LANE, Code, Word, apply
from integers import BIT, Value, choose, convert, extract, insert, negation, truth
from pseudocode import Node, Type, parse

_INT = Type(32, signed=True)
_UNSET = Value(0, Type(32))
_WIDENING = re.compile(r"[iu](4|8|16)_to_([iu])32")
_LANE_NAME = Node("name", text="laneId")


def lane_bit_of(name: str) -> str:
    """The variable for this lane's bit of a mask, which the pseudo-code writes `name[laneId]`."""
    return f"{name}[laneId]"


class Interpreter:
    def __init__(self, manual: Mapping[str, str], operand: Callable[[str], Value | None]) -> None:
        """`manual` has each instruction's pseudo-code. `operand` supplies names such as S0."""
        self.variables: dict[str, Value] = {}
        self._manual = manual
        self._operand = operand
        self._arrays: dict[str, list[Value]] = {}
        self._functions: dict[str, Node] = {}
        self._reached: Word = 1
        self._result: Value | None = None

    def run(self, node: Node) -> None:
        if self._reached == 0:
            return
        match node.kind, node.parts:
            case "block", statements:
                for statement in statements:
                    self.run(statement)
            case "assign", (Node("name", _, name), Node("lambda") as function):
                self._functions[name] = function
            case "assign", (*targets, expression):
                value = self._evaluate(expression)
                for target in targets:
                    self._assign(target, value)
            case "declare", (length,):
                self._arrays[node.text] = [Value(0, node.type)] * self._evaluate(length).known()
            case "declare", ():
                self.variables[node.text] = Value(0, node.type)
            case "if", (condition, then, otherwise):
                self._branch(truth(self._evaluate(condition)), then, otherwise)
            case "for", (first, last, body):
                self._loop(node.text, self._evaluate(first), self._evaluate(last), body)
            case "return", (expression,):
                value = self._evaluate(expression)
                self._result = choose(self._reached, value, self._result or value)
                self._reached = 0
            case "break", ():
                self._reached = 0

    def _branch(self, condition: Word, then: Node, otherwise: Node) -> None:
        before = self._reached
        entered = (apply(Code.AND, before, condition), apply(Code.AND, before, negation(condition)))
        left = []
        for self._reached, side in zip(entered, (then, otherwise), strict=True):
            self.run(side)
            left.append(self._reached)
        self._reached = before if tuple(left) == entered else apply(Code.OR, *left)

    def _loop(self, name: str, first: Value, last: Value, body: Node) -> None:
        before, result = self._reached, self._result
        for count in range(first.known(), last.known() + 1):
            self.variables[name] = Value(count, _INT)
            self.run(body)
        if self._result is not result:
            raise UnsupportedError("its pseudo-code returns from inside a loop")
        self._reached = before

    def _read(self, name: str) -> Value | None:
        if name == _LANE_NAME.text:
            return Value(LANE, _INT)
        return self.variables.get(name) or self._operand(name)

    def _evaluate(self, node: Node) -> Value:
        match node.kind, node.parts:
            case "number", ():
                return integers.wrap(int(node.text, 0), node.type)
            case "name", ():
                if value := self._read(node.text):
                    return value
                raise UnsupportedError(f"its pseudo-code uses {node.text}")
            case "index", (Node("name", _, name), at) if name in self._arrays:
                return self._element(self._arrays[name], self._evaluate(at))
            case "call", arguments:
                return self._call(node.text, [self._evaluate(argument) for argument in arguments])
        return self._operate(node, [self._evaluate(part) for part in node.parts])

    @staticmethod
    def _operate(node: Node, operands: list[Value]) -> Value:
        match node.kind, operands:
            case "view", [value]:
                return convert(value, node.type)
            case "index", [value, at]:
                return extract(value, at.word, 1)
            case "slice", [value, high, low] if high.known() < low.known():
                bits = range(high.known(), low.known() + 1)
                return integers.join([extract(value, bit, 1) for bit in bits])
            case "slice", [value, high, low]:
                return extract(value, low.word, high.known() - low.known() + 1)
            case "join", parts:
                return integers.join(parts)
            case "~", [value]:
                return integers.invert(value)
            case "?", [condition, then, otherwise]:
                return choose(truth(condition), then, otherwise)
            case operator, [left, right]:
                return integers.binary(operator, left, right)
        raise UnsupportedError(f"its pseudo-code has a {node.kind} where a value belongs")

    @staticmethod
    def _element(array: list[Value], at: Value) -> Value:
        found = array[0]
        for position, element in enumerate(array):
            found = choose(apply(Code.EQUAL, at.word, position), element, found)
        return found

    def _call(self, name: str, arguments: list[Value]) -> Value:
        match name, arguments:
            case "signext", [value]:
                return convert(convert(value, Type(value.type.bits, True)), Type(64, True))
            case "signext_from_bit", [value, count]:
                return integers.wrap(apply(Code.SIGN_EXTEND, value.word, count.word), value.type)
            case _, [value] if widening := _WIDENING.fullmatch(name):
                return convert(value, Type(32, signed=widening[2] == "i"))
        if function := self._functions.get(name):
            body, *parameters = function.parts
            given = {p.text: value for p, value in zip(parameters, arguments, strict=True)}
            callee = Interpreter(self._manual, given.get)
            callee.run(body)
            result = callee._result
        elif text := self._manual.get(name.upper()):
            # Another instruction, used as a function.
            given = {f"S{position}": value for position, value in enumerate(arguments)}
            callee = Interpreter(self._manual, given.get)
            callee.run(parse(text))
            result = callee.variables.get("D0")
        else:
            result = None
        if result is None:
            raise UnsupportedError(f"its pseudo-code calls {name}")
        return result

    def _assign(self, target: Node, value: Value) -> None:
        match target.kind, target.parts:
            case "name", ():
                self._set(target.text, value)
            case "view", (inner,):
                self._assign(inner, convert(value, target.type))
            case "index", (Node("name", _, name), at) if name in self._arrays:
                array, position = self._arrays[name], self._evaluate(at).known()
                element = convert(value, array[position].type)
                array[position] = choose(self._reached, element, array[position])
            case "index", (whole, at) if at == _LANE_NAME:
                self._set(lane_bit_of(_variable_in(whole)), convert(value, BIT))
            case "index", (whole, at):
                self._assign_bits(whole, self._evaluate(at).word, 1, value)
            case "slice", (whole, high, low):
                first = self._evaluate(low).known()
                self._assign_bits(whole, first, self._evaluate(high).known() - first + 1, value)
            case "join", parts:
                low_bit = 0
                for part in reversed(parts):
                    self._assign(part, extract(value, low_bit, part.type.bits))
                    low_bit += part.type.bits
            case _:
                raise UnsupportedError(f"its pseudo-code assigns to a {target.kind}")

    def _assign_bits(self, whole: Node, low: Word, bits: int, value: Value) -> None:
        name = _variable_in(whole)
        self._set(name, insert(self._read(name) or _UNSET, low, bits, value))

    def _set(self, name: str, value: Value) -> None:
        if self._reached != 1:
            value = choose(self._reached, value, convert(self._read(name) or value, value.type))
        self.variables[name] = value


def _variable_in(node: Node) -> str:
    """The name in `D0` or `D0.u32`."""
    inner = node.parts[0] if node.kind == "view" else node
    if inner.kind != "name":
        raise UnsupportedError("its pseudo-code assigns to a register by number")
    return inner.text
