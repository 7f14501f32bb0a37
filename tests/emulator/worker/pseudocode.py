"""Parses the pseudo-code with which AMD's manuals define each instruction.

The language is C's expressions, with Verilog's slices and sized numbers, inside Pascal's
statements. This reads the part of it that works on integers.
"""

import re
from typing import NamedTuple

from errors import UnsupportedError


class Type(NamedTuple):
    bits: int
    signed: bool = False


class Node(NamedTuple):
    """A statement or an expression. `kind` is an operator, or one of the words below.

    number(text, type)  name(text)  view(value, type)  slice(value, high, low)  index(value, at)
    join(parts...)  call(text, arguments...)  lambda(body, parameters...)  block(statements...)
    if(condition, then, else)  for(text, first, last, body)  declare(text, type, length?)
    assign(targets..., value)  return(value)  break
    """

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""
    type: Type = Type(32, signed=True)


_TOKEN = re.compile(
    r"\s*(?://.*|(\d+'[A-Z]|(?:\d+')?(?:0x[\da-f]+|\d+)U?(?:LL)?|\w+|\+[:=]|[<>=!]=|<<|>>|&&|\|\||\S))"
)
_NUMBER = re.compile(r"(?:(\d+)')?(0x[\da-f]+|\d+)(U?)(LL)?")
_SIZED_TYPE = re.compile(r"(\d+)'([BUI])")
_FIELD_TYPE = re.compile(r"([bui])(\d+)")
# From the loosest binding to the tightest.
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "*")
_PRECEDENCE = {operator: n for n, level in enumerate(_LEVELS) for operator in level.split()}
_BLOCK_ENDS = ("", ")", "elsif", "else", "endif", "endfor")


def number(value: int) -> Node:
    return Node("number", text=str(value))


def parse(text: str) -> Node:
    parser = _Parser(text.replace("<>", "!="))
    program = parser.block()
    parser.expect("")
    return program


class _Parser:
    def __init__(self, text: str) -> None:
        # Reversed, so that the next one is last. The empty token is the end.
        self._tokens: list[str] = [
            "",
            *reversed([token for token in _TOKEN.findall(text) if token]),
        ]

    def _take(self) -> str:
        return self._tokens.pop() if len(self._tokens) > 1 else ""

    def _accept(self, token: str) -> bool:
        if is_next := self._tokens[-1] == token:
            self._take()
        return is_next

    def expect(self, token: str) -> None:
        if not self._accept(token):
            raise UnsupportedError(
                f"its pseudo-code has '{self._tokens[-1]}' in place of '{token}'"
            )

    def block(self) -> Node:
        statements = []
        while self._tokens[-1] not in _BLOCK_ENDS:
            statements.append(self._statement())
            self._accept(";")
        return Node("block", tuple(statements))

    def _statement(self) -> Node:
        if self._accept("if"):
            return self._conditional()
        if self._accept("for"):
            return self._loop()
        if self._accept("declare"):
            name = self._take()
            self.expect(":")
            kind = _type(_SIZED_TYPE, self._take())
            return Node("declare", self._list("]") if self._accept("[") else (), name, kind)
        if self._accept("return"):
            return Node("return", (self._expression(),))
        if self._accept("break"):
            return Node("break")
        chain = [self._expression()]
        if self._accept("+="):
            return Node("assign", (chain[0], Node("+", (chain[0], self._expression()))))
        while self._accept("="):
            chain.append(self._expression())
        # A function's body may be a bare expression.
        return Node("assign" if len(chain) > 1 else "return", tuple(chain))

    def _conditional(self) -> Node:
        condition = self._expression()
        self.expect("then")
        then = self.block()
        if self._accept("elsif"):
            return Node("if", (condition, then, self._conditional()))
        otherwise = self.block() if self._accept("else") else Node("block")
        self.expect("endif")
        return Node("if", (condition, then, otherwise))

    def _loop(self) -> Node:
        name = self._take()
        self.expect("in")
        first = self._expression()
        self.expect(":")
        last = self._expression()
        self.expect("do")
        body = self.block()
        self.expect("endfor")
        return Node("for", (first, last, body), name)

    def _expression(self) -> Node:
        condition = self._binary(0)
        if not self._accept("?"):
            return condition
        then = self._expression()
        self.expect(":")
        return Node("?", (condition, then, self._expression()))

    def _binary(self, loosest: int) -> Node:
        left = self._unary()
        while (level := _PRECEDENCE.get(self._tokens[-1], -1)) >= loosest:
            left = Node(self._take(), (left, self._binary(level + 1)))
        return left

    def _unary(self) -> Node:
        if self._accept("-"):
            return Node("-", (number(0), self._unary()))
        if self._accept("!"):
            return Node("==", (self._unary(), number(0)))
        if self._accept("~"):
            return Node("~", (self._unary(),))
        value = self._primary()
        while True:
            if self._accept("."):
                value = Node("view", (value,), type=_type(_FIELD_TYPE, self._take()))
            elif self._accept("["):
                value = self._subscript(value)
                self.expect("]")
            else:
                return value

    def _subscript(self, value: Node) -> Node:
        first = self._expression()
        if self._accept(":"):
            return Node("slice", (value, first, self._expression()))
        if self._accept("+:"):
            high = Node("-", (Node("+", (first, self._expression())), number(1)))
            return Node("slice", (value, high, first))
        return Node("index", (value, first))

    def _primary(self) -> Node:
        token = self._take()
        if token == "(":
            [inner] = self._list(")")
            return inner
        if token == "{":
            return Node("join", self._list("}"))
        if match := _NUMBER.fullmatch(token):
            bits = int(match[1] or (64 if match[4] else 32))
            return Node("number", text=match[2], type=Type(bits, signed=not match[3]))
        if not self._accept("("):
            return Node("name", text=token)
        arguments = self._list(")")
        if token == "lambda":
            self.expect("(")
            body = self.block()
            self.expect(")")
            return Node("lambda", (body, *arguments))
        if "'" in token:
            return Node("view", arguments, type=_type(_SIZED_TYPE, token))
        return Node("call", arguments, token)

    def _list(self, closer: str) -> tuple[Node, ...]:
        items = [self._expression()]
        while self._accept(","):
            items.append(self._expression())
        self.expect(closer)
        return tuple(items)


def _type(pattern: re.Pattern[str], token: str) -> Type:
    if not pattern.fullmatch(token):
        raise UnsupportedError(f"its pseudo-code uses {token}, which is no integer type")
    return Type(int(re.sub(r"\D", "", token)), signed="i" in token.lower())
