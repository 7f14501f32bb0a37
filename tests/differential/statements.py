"""Random C++ statements on operations.hpp. Each defines one variable from earlier ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from random import Random

INTEGERS = [f"{sign}{bits}" for bits in (8, 16, 32, 64, 128) for sign in "iu"]
FLOATS = ["f32", "f64"]
TYPES = INTEGERS + FLOATS


def width(kind: str) -> int:
    return int(kind[1:])


@dataclass
class Function:
    """The body of one kernel, and the declarations that it needs."""

    random: Random
    #: The type of each variable: v0, v1 and so on.
    kinds: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)

    def define(self, kind: str, expression: str) -> None:
        self.statements.append(f"const {kind} v{len(self.kinds)} = {expression};")
        self.kinds.append(kind)

    def variable(self, kind: str) -> str:
        """Half of the time it is the input, since long chains of operations tend to zero."""
        numbers = [number for number, each in enumerate(self.kinds) if each == kind]
        return f"v{numbers[0] if self.random.random() < 0.5 else self.random.choice(numbers)}"

    def constant(self, kind: str) -> str:
        random = self.random
        if kind in FLOATS:
            return f"{kind}({(random.randint(-4096, 4096) * 2.0 ** random.randint(-20, 20)).hex()})"
        power = 1 << random.randrange(width(kind))
        choices = [random.randint(3, 100), power, power - 1, random.getrandbits(width(kind))]
        bits = random.choice(choices) * random.choice([1, 1, 1, -1]) % (1 << width(kind))
        if bits >> 64:
            return f"{kind}(join({bits >> 64:#x}, {bits % (1 << 64):#x}))"
        return f"{kind}({bits:#x})"

    def narrow(self, kind: str, signs: str = "iu") -> str:
        """A wide value of which the optimiser knows many bits, so it may use a narrow operation."""
        narrower = [each for each in INTEGERS if width(each) < width(kind) and each[0] in signs]
        if narrower and self.random.random() < 0.7:
            return f"{kind}({self.variable(self.random.choice(narrower))})"
        # GPUs have their own instructions for 24 bits, and a float holds as many.
        kept = self.random.choice([bits for bits in (4, 23, 24, 25, 33) if bits < width(kind)])
        return f"{kind}({self.variable(kind)} >> {width(kind) - kept})"

    def operand(self, kind: str) -> str:
        chance = self.random.random()
        if chance < 0.1:
            return f"convert<{kind}>({self.variable(self.random.choice(INTEGERS[:8]))})"
        if chance < 0.3 and kind in INTEGERS:
            return self.narrow(kind)
        return self.variable(kind)

    def second(self, kind: str) -> str:
        return self.constant(kind) if self.random.random() < 0.25 else self.operand(kind)

    def condition(self, kind: str) -> str:
        relation = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{self.operand(kind)} {relation} {self.second(kind)}"

    def declare(self, prefix: str, pattern: str) -> str:
        name = f"{prefix}{len(self.declarations)}"
        self.declarations.append(pattern.replace("@", name))
        return name


#: Gives an expression of the type.
Maker = Callable[[Function, str], str]


def from_pattern(pattern: str, f: Function, kind: str) -> str:
    count = f.variable("u8") if f.random.random() < 0.7 else f.constant("u8")
    return pattern.format(
        T=kind, a=f.operand(kind), b=f.second(kind), c=f.operand(kind), count=count
    )


INTEGER_PATTERNS = [
    "plus({a}, {b})",
    "minus({a}, {b})",
    "plus(times({a}, {b}), {c})",
    "{T}(({a} & ~{b}) ^ ({c} | 5))",
    "shift_left({a}, {count})",
    "shift_right({a}, {count})",
    "rotate({a}, {count})",
    "saturating_plus({a}, {b})",
    "count_bits({a})",
]

FLOAT_PATTERNS = [
    "finite({a} + {b})",
    "finite({a} - {b})",
    "finite({a} / {b})",
    "finite({b} / {a})",
    "short_factor({a}) * short_factor({b})",
    "finite(short_factor({a}) * short_factor({b}) - {c})",
    "std::fma({a}, {b}, {c})",
    "std::sqrt({a})",
    "std::floor({a})",
    "std::ceil({a})",
    "std::trunc({a})",
    "std::rint({a})",
    "std::round({a})",
    "-std::abs({a})",
    "std::copysign({a}, finite({c}))",
    "std::bit_cast<{T}>(bits_of({a}) ^ bits_of({c}) >> 9)",
]


def divide(operation: str, form: str, f: Function, kind: str) -> str:
    if form == "wide":
        return f"{operation}({f.variable(kind)}, {f.variable(kind)})"
    divisor = f.constant(kind) if f.random.random() < 0.5 else f.narrow(kind)
    if form == "narrow":
        return f"{operation}({f.narrow(kind)}, {divisor})"
    # Its upper bits are all ones, which an unsigned division must not take for a sign.
    return f"{operation}({kind}(~{f.narrow(kind, 'u')}), {divisor})"


def divide_tiny(f: Function, kind: str) -> str:
    """Operands of a few bits, so that the least over -1 comes up, which needs one bit more."""
    a, b = (f"{kind}({f.variable(each)} >> {width(each) - 3})" for each in ("i32", "i64"))
    return f"quotient({a}, {b})"


def divide_upper_ones(f: Function, kind: str) -> str:
    """The dividend's upper half is a constant, and its lower half is sometimes 0."""
    return f"remainder(~{kind}({f.variable('u64')}), {kind}({f.variable('u16')}))"


def choose(f: Function, kind: str) -> str:
    return f"{f.condition(kind)} ? {f.operand(kind)} : {f.second(kind)}"


def clamp(f: Function, kind: str) -> str:
    a, b = f.variable(kind), f.operand(kind)
    return f"{a} {f.random.choice(['<', '<=', '>', '>='])} {b} ? {a} : {b}"


def convert(source: str, f: Function, kind: str) -> str:
    return f"convert<{kind}>({f.variable(source)})"


def combine(kind: str, a: str, b: str) -> str:
    return f"finite({a} - {b})" if kind in FLOATS else f"plus(times({a}, {kind}(3)), {b})"


def constant_table(f: Function, kind: str) -> str:
    size = f.random.randint(3, 24)
    values = ", ".join(f.constant(kind) for _ in range(size))
    table = f.declare("table", f"static constexpr {kind} @[] = {{{values}}};")
    return f"{table}[{f.variable('u16')} % {size}]"


def shared_table(f: Function, kind: str) -> str:
    return f"shared.{kind}s[{f.variable('u8')} % std::size(shared.{kind}s)]"


def local_table(f: Function, kind: str) -> str:
    size = f.random.randint(3, 12)
    first = ", ".join(f.operand(kind) for _ in range(3))
    return (
        f"[&] {{ {kind} t[{size}] = {{{first}}}; "
        f"t[{f.variable('u8')} % {size}] = {f.second(kind)}; "
        f"return t[{f.variable('u32')} % {size}]; }}()"
    )


def loop(f: Function, kind: str) -> str:
    step = f"convert<{kind}>(i)"
    other = f.random.choice(INTEGERS[:8])
    leave = f.random.choice(["break", "continue", "return y"])
    return (
        f"[&] {{ {kind} x = {f.operand(kind)}, y = {f.second(kind)}; "
        f"for (int i = {f.variable('u8')} % {f.random.randint(2, 20)}; i > 0; --i) {{ "
        f"const {kind} z = {combine(kind, 'x', 'y')}; x = y; "
        f"if (shift_right({f.variable(other)}, u8(i)) % 4 == 1) {{ {leave}; }} "
        f"y = {combine(kind, 'z', step)}; }} return x; }}()"
    )


def switch(f: Function, kind: str) -> str:
    labels = f.random.sample(range(7), 3)
    cases = " ".join(
        f"case {label}: return {combine(kind, f.operand(kind), f.second(kind))};"
        for label in labels
    )
    # A truncation is no instruction, so the code generator may treat its branch as empty.
    default = f"convert<{kind}>({f.variable(f.random.choice(['u64', 'i64']))})"
    return f"[&] {{ switch ({f.variable('u8')} % 7) {{ {cases} default: return {default}; }} }}()"


def through_struct(f: Function, kind: str) -> str:
    """A struct with padding and bit-fields goes to a real call and comes back, by value."""
    kinds = [kind, *f.random.choices(TYPES, k=f.random.randint(1, 3))]
    f.random.shuffle(kinds)
    members = " ".join(f"{each} m{i};" for i, each in enumerate(kinds))
    low, high = f.random.randint(1, 15), f.random.randint(2, 16)
    record = f.declare("Record", f"struct @ {{ {members} u32 low : {low}; i32 high : {high}; }};")
    changes = " ".join(
        f"r.m{i} = {combine(each, f'r.m{i}', f'convert<{each}>(i32(r.high) + i32(r.low))')};"
        for i, each in enumerate(kinds)
    )
    change = f.declare(
        "change", f"[[gnu::noinline]] static {record} @({record} r) {{ {changes} return r; }}"
    )
    values = ", ".join(f.operand(each) for each in kinds)
    fields = f"{f.variable('u32')} % {1 << low}, {f.variable('i32')} >> {32 - high}"
    member = f"{change}({{{values}, {fields}}}).m{kinds.index(kind)}"
    return f"{kind}({member})"


def every_statement() -> list[tuple[str, Maker]]:
    """Each operation on each type that has it."""
    general: list[Maker] = [choose, clamp, constant_table, shared_table, local_table, loop]
    general += [switch, through_struct]
    on_integers: list[Maker] = [partial(from_pattern, each) for each in INTEGER_PATTERNS]
    on_integers += [divide_tiny, *(partial(convert, each) for each in FLOATS)]
    on_integers += [
        partial(divide, operation, form)
        for operation in ("quotient", "remainder")
        for form in ("wide", "narrow", "complement")
    ]
    on_floats: list[Maker] = [partial(from_pattern, each) for each in FLOAT_PATTERNS]
    on_floats += [partial(convert, each) for each in TYPES]
    high_product: Maker = partial(from_pattern, "high_product({a}, {b})")
    return [
        *((kind, maker) for kind in INTEGERS for maker in general + on_integers),
        *((kind, high_product) for kind in INTEGERS if width(kind) < 128),
        ("u128", divide_upper_ones),
        *((kind, maker) for kind in FLOATS for maker in general + on_floats),
    ]
