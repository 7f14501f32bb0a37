"""Writes random kernels that index their spans in many ways: generate.py SEED COUNT FILE.

Each thread writes only to its own slots, so the results do not depend on the threads' order.
"""

import sys
from pathlib import Path
from random import Random

INTEGERS = ["int", "int", "unsigned", "long", "std::size_t"]
ELEMENTS = ["std::uint8_t", "std::uint16_t", "std::uint32_t", "std::uint32_t", "std::uint64_t"]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]


class Kernel:
    """The body of one kernel. `n` and `m` are its numbers, and only `m` bounds loops."""

    def __init__(self, random: Random, rank: int, is_plain: bool) -> None:
        self.random = random
        self.axes = ["x", "y", "z"][:rank]
        # A plain kernel reads its neighbours' elements, as those that can be coarsened do.
        self.is_plain = is_plain
        self.variables = list(self.axes)

    def small(self) -> str:
        return f"T({self.random.choice([1, 1, 2, 3, 4, 5, 7, 8, 16])})"

    def variable(self) -> str:
        return self.random.choice(self.variables)

    def condition(self) -> str:
        other = self.random.choice(["n", "m", "n - 1", self.small(), "T(0)", self.variable()])
        left = self.random.choice([*self.variables * 4, "rank"]) + self.random.choice(
            ["", "", " + 1"]
        )
        simple = f"{left} {self.random.choice(RELATIONS)} {other}"
        if self.random.random() < 0.3:
            return f"({simple} {self.random.choice(['&&', '||'])} {self.condition()})"
        return simple

    def index(self, depth: int = 2) -> str:
        if self.is_plain:
            extra = self.random.choice(["0", "1", "4", "n", "m", "2 * m", self.variables[-1]])
            return f"slot + {extra}" if extra not in self.axes else "slot"
        if depth == 0:
            return self.random.choice([*self.variables * 3, "n", "m", "rank", self.small()])
        a, b, k = self.index(depth - 1), self.index(self.random.randrange(depth)), self.small()
        forms = [
            a,
            f"{a} + {b}",
            f"{a} * {k} + {b}",
            f"{a} * m + {b}",
            f"{a} - {self.random.choice([k, b])}",
            f"{a} >= {b} ? {a} - {b} : {k}",
            f"{a} == 0 ? n : {a} - 1",
            f"{a} {self.random.choice('/%&|^')} {k}",
            f"{a} {self.random.choice('/%')} (m + 1)",
            f"{a} - {a} / (m + 1) * (m + 1)",
            f"{a} & ~T(3)",
            f"{a} >> {self.random.randint(1, 3)}",
            f"std::{self.random.choice(['min', 'max'])}({a}, {b})",
            f"{self.condition()} ? {a} : {b}",
            f"{self.random.choice(['std::uint8_t', 'std::int8_t', 'int', 'unsigned'])}({a})",
            f"table[{a}]",
        ]
        return f"T({self.random.choice(forms)})"

    def read(self) -> list[str]:
        span = self.random.choice("ab")
        forms = [f"{span}[{self.index()}]"] * 4
        if not self.is_plain:
            forms += [
                f"accel::Span2D({span}, m + 9, 40)({self.index(1)}, {self.index(1)})",
                f"{span}.subspan({self.index(1)}, m + 2)[{self.index(0)} % 3]",
                f"{span}[table[{self.variables[-1]}]]",
            ]
        return [f"sum = sum * 31 + {self.random.choice(forms)};"]

    def loop(self, depth: int) -> list[str]:
        k, step, start = f"k{depth}", self.small(), self.variable()
        heads = [
            f"T {k} = 0; {k} < m; ++{k}",
            f"T {k} = 0; {k} <= m; {k} += {step}",
            f"T {k} = 0; {k} != m; ++{k}",
            f"T {k} = m; {k}-- > 0;",
            f"T {k} = m; {k} > 0; {k} /= 2",
            f"T {k} = 1; {k} < m; {k} *= 2",
            f"T {k} = 0, turn = 0; turn < m; ++turn, {k} += {step}",
        ]
        if not self.is_plain:
            heads += [
                f"T {k} = {start}; {k} < 4 * m; {k} += {step}",
                f"T {k} = {start}; {k} < {start} + m; ++{k}",
                *[f"T {k} = T(table[{start}]), end = {k} + m; {k} < end; ++{k}"] * 3,
            ]
        self.variables.append(k)
        body = self.statements(depth + 1)
        self.variables.pop()
        return [f"for ({self.random.choice(heads)}) {{", *body, "}"]

    def statement(self, depth: int) -> list[str]:
        choice = self.random.random() if depth < 2 else 1
        if choice < 0.25:
            return self.loop(depth)
        if choice < 0.45:
            branches = [*self.statements(depth + 1), "} else {", *self.read()]
            return [f"if ({self.condition()}) {{", *branches, "}"]
        if choice < 0.55 and not self.is_plain:
            a, b, c, k = self.variable(), self.index(0), self.index(1), self.random.randrange(3)
            relation = self.random.choice(RELATIONS)
            return [f"if ({a} + {b} + {k} {relation} n) sum += a[{b} + {c} + {a}];"]
        if choice < 0.6:
            return [f"if ({self.condition()}) return;"]
        return self.read()

    def statements(self, depth: int) -> list[str]:
        count = self.random.randint(1, 2 if depth else 3)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth)]

    def body(self) -> list[str]:
        x = self.random.choice(["at.index()", "at.x()"]) if self.axes == ["x"] else "at.x()"
        slots = ["x", "y * T(width) + x", "(z * T(height) + y) * T(width) + x"]
        lines = [f"const T x = T({x});"]
        lines += [f"const T {axis} = T(at.{axis}());" for axis in self.axes[1:]]
        lines += [f"const T slot = {slots[len(self.axes) - 1]}, rank = T(at.rank());"]
        lines += ["std::uint64_t sum = own[slot];", *(s[4:] for s in self.statements(0))]
        lines += ["out[slot] = E(sum);"]
        if self.random.random() < 0.5:
            # `own` may be `out`, and then this has to see the line above.
            lines += ["out[slot] = E(sum + 3 * own[slot]);"]
        return lines


def case_text(number: int, random: Random) -> str:
    rank = [1, 1, 2, 1, 3][number % 5]
    body = "".join(f"        {line}\n" for line in Kernel(random, rank, number % 3 == 0).body())
    return f"""struct Case{number} {{
    using T = {random.choice(INTEGERS)};
    using E = {random.choice(ELEMENTS)};
    static constexpr int dimensions = {rank};
    static void body(const auto& at, const Arguments<T, E>& arguments) {{
        const auto& [a, b, table, own, out, n, m, width, height] = arguments;
{body}    }}
}};
ACCEL_KERNEL(on_device<Case{number}>);
"""


def header_text(seed: int, count: int) -> str:
    random = Random(seed)
    visits = " ".join(f'visit(Case{i}(), "Case{i}");' for i in range(count))
    parts = [
        f"// Written by generate.py with seed {seed}.\n#pragma once\n",
        '#include "cases.hpp"\n',
        "// Random code compares a value with itself, or with what it can never be.",
        "#pragma GCC system_header\n",
        "namespace edges {\n",
        f"inline constexpr std::uint64_t seed = {seed};\n",
        *(case_text(i, random) for i in range(count)),
        f"void for_each_case(auto visit) {{ {visits} }}\n",
        "} // namespace edges\n",
    ]
    return "\n".join(parts)


def main() -> None:
    if len(sys.argv) != 4 or not all(each.isdecimal() for each in sys.argv[1:3]):
        sys.exit("usage: generate.py SEED COUNT FILE, where SEED and COUNT are whole numbers")
    Path(sys.argv[3]).write_text(header_text(int(sys.argv[1]), int(sys.argv[2])))


if __name__ == "__main__":
    main()
