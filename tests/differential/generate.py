"""Writes the differential test's cases as a header: generate.py SEED ROUNDS FILE.

Each round uses every operation on every type once, in a random order and on random operands.
"""

import json
import sys
from pathlib import Path
from random import Random

from statements import TYPES, Function, Maker, every_statement

STATEMENTS_PER_CASE = 40


def struct_text(name: str, members: dict[str, str]) -> str:
    """`members` gives each name's declaration. `each` lets main.cpp fill them."""
    declarations = " ".join(f"{each};" for each in members.values())
    visits = " ".join(f"visit({member});" for member in members)
    return f"struct {name} {{ {declarations} void each(auto&& visit) {{ {visits} }} }};"


def case_text(name: str, random: Random, makers: list[tuple[str, Maker]]) -> str:
    function = Function(random)
    inputs = random.sample(TYPES, len(TYPES))
    for kind in inputs:
        function.define(kind, f"in.one_{kind}")
    for kind, maker in makers:
        function.define(kind, maker(function, kind))

    tables = {
        f"{kind}s": f"{kind} {kind}s[{random.randint(1, 7)}]"
        for kind in random.sample(TYPES, len(TYPES))
    }
    lines = [
        struct_text("Input", {f"one_{kind}": f"{kind} one_{kind}" for kind in inputs}),
        struct_text("Shared", tables),
        *function.declarations,
        f"static constexpr std::size_t count = {len(function.statements)};",
        "static void compute(const Input& in, [[maybe_unused]] const Shared& shared, Value* out) {",
        *(f"    {text} out[{i}] = value_of(v{i});" for i, text in enumerate(function.statements)),
        "}",
        "static constexpr const char* texts[] = {",
        *(f"    {json.dumps(text)}," for text in function.statements),
        "};",
    ]
    body = "".join(f"    {line}\n" for line in lines)
    return f"struct {name} {{\n{body}}};\nACCEL_KERNEL(evaluate<{name}>);\n"


def header_text(seed: int, rounds: int) -> str:
    random = Random(seed)
    makers = every_statement() * rounds
    random.shuffle(makers)
    starts = range(0, len(makers), STATEMENTS_PER_CASE)
    cases = {
        f"Case{i}": case_text(f"Case{i}", random, makers[start : start + STATEMENTS_PER_CASE])
        for i, start in enumerate(starts)
    }
    visits = " ".join(f'visit({name}(), "{name}");' for name in cases)
    parts = [
        f"// Written by generate.py with seed {seed}.\n#pragma once\n",
        '#include "operations.hpp"\n',
        "// Random code compares a value with itself, or with what it can never be.",
        "#pragma GCC system_header\n",
        "namespace differential {\n",
        f"inline constexpr u64 seed = {seed};\n",
        *cases.values(),
        f"void for_each_case(auto visit) {{ {visits} }}\n",
        "} // namespace differential\n",
    ]
    return "\n".join(parts)


def main() -> None:
    if len(sys.argv) != 4 or not all(each.isdecimal() for each in sys.argv[1:3]):
        sys.exit("usage: generate.py SEED ROUNDS FILE, where SEED and ROUNDS are whole numbers")
    seed, rounds = int(sys.argv[1]), int(sys.argv[2])
    if rounds == 0:
        sys.exit("generate.py: with 0 rounds there would be nothing to test")
    Path(sys.argv[3]).write_text(header_text(seed, rounds))


if __name__ == "__main__":
    main()
