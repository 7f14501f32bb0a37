"""Steps for loads, stores and atomics."""

import re

from errors import UnsupportedError
from instruction import NULL, Instruction
from steps import (
    FIRST_ACCUMULATOR,
    TEMPORARY_VECTOR,
    ZERO,
    Format,
    Operand,
    Space,
    Step,
    scalar,
    vector,
)

_SPACES = {"FLAT": Space.FLAT, "GLOBAL": Space.GLOBAL, "SCRATCH": Space.STACK, "DS": Space.SHARED}
_CDNA_TYPES = {
    "BYTE": "B8",
    "UBYTE": "U8",
    "SBYTE": "I8",
    "SHORT": "B16",
    "USHORT": "U16",
    "SSHORT": "I16",
    "DWORD": "B32",
    "X2": "B64",
} | {f"DWORDX{n}": f"B{32 * n}" for n in (2, 3, 4, 8, 16)}
_ATOMIC_SYNONYMS = {
    "STOREXCHG": "SWAP",
    "WRXCHG": "SWAP",
    "CMPSTORE": "CMPSWAP",
    "CMPST": "CMPSWAP",
    "UMIN": "MIN",
    "UMAX": "MAX",
}
_PERMUTATIONS = {
    "DS_BPERMUTE_B32": "permute_backward",
    "DS_PERMUTE_B32": "permute_forward",
    "DS_SWIZZLE_B32": "swizzle",
}
_FIRST_UNKNOWN_SWIZZLE = 0xC000


def lower_memory(instruction: Instruction) -> list[Step] | None:
    prefix, *words = instruction.name.split("_")
    if instruction.name.startswith("S_LOAD_"):
        return [_scalar_load(instruction, words)]
    if instruction.name in _PERMUTATIONS:
        return [_permutation(instruction)]
    if prefix not in _SPACES:
        if instruction.layout in ("SMEM", "MUBUF"):
            raise UnsupportedError("buffer descriptors and scalar stores are not emulated")
        return None
    if {"ADDTID", "LDS", "PK", "BLOCK", "TR"} & set(words):
        raise UnsupportedError("an unusual memory access")

    access = _access(instruction, _SPACES[prefix], words)
    if words[0].startswith(("LOAD", "READ")):
        step = _load(instruction, access, words)
    elif words[0] == "STORE" or words[0].startswith("WRITE"):
        step = _store(instruction, access, words)
    else:
        return [_atomic(instruction, access, words)]
    if "2ADDR" in words or words[0].endswith(("2", "2ST64")):
        return _at_two_addresses(instruction, step)
    return [step]


def _data_type(words: list[str]) -> tuple[str, int]:
    """The letter and the bytes of the type in a name, in RDNA's spelling or CDNA's."""
    for word in words:
        if match := re.fullmatch(r"([BUIF])(\d+)", _CDNA_TYPES.get(word, word)):
            return match[1], int(match[2]) // 8
    return "B", 4


def _data_register(instruction: Instruction, *fields: str) -> int:
    return instruction[instruction.first_of(*fields)] + FIRST_ACCUMULATOR * instruction["acc"]


def _shared_offset(instruction: Instruction) -> int:
    return instruction["offset1"] << 8 | instruction["offset0"]


def _access(instruction: Instruction, space: Space, words: list[str]) -> Step:
    """A step with only its address and width filled in."""
    register = instruction[instruction.first_of("vaddr", "addr")]
    has_base = instruction["saddr"] < NULL
    if space is Space.SHARED:
        address, offset = (vector(register), ZERO), _shared_offset(instruction)
    else:
        offset = instruction.signed(instruction.first_of("ioffset", "offset"))
        if space is Space.STACK:
            base = scalar(instruction["saddr"]) if has_base else ZERO
            address = (vector(register) if instruction["sve"] else ZERO, base)
        elif space is Space.GLOBAL and has_base:
            address = (vector(register), scalar(instruction["saddr"], 64))
        else:
            address = (vector(register, 64), ZERO)
        if space is Space.FLAT and instruction.is_cdna:
            offset = instruction["offset"]
    return Step("", sources=address, immediate=offset, space=space, width=_data_type(words)[1])


def _load(instruction: Instruction, access: Step, words: list[str]) -> Step:
    target = vector(_data_register(instruction, "vdst"))
    if _data_type(words)[0] == "I":
        target = target._replace(format=Format.SIGNED)
    if "D16" in words:
        target = target._replace(bits=16, shift=16 * ("HI" in words), keep=True)
    return access._replace(handler=f"load_{access.width}", target=target)


def _store(instruction: Instruction, access: Step, words: list[str]) -> Step:
    data = vector(_data_register(instruction, "data0", "vsrc", "data"))
    data = data._replace(shift=16 * ("HI" in words))
    return access._replace(handler=f"store_{access.width}", sources=(*access.sources, data))


def _at_two_addresses(instruction: Instruction, step: Step) -> list[Step]:
    stride = step.width * (64 if re.search("ST(RIDE)?64", instruction.name) else 1)
    first = step._replace(immediate=stride * instruction["offset0"])
    second = step._replace(immediate=stride * instruction["offset1"])
    if step.handler.startswith("store"):
        data = vector(_data_register(instruction, "data1"))
        return [first, second._replace(sources=(*step.sources[:2], data))]
    # The first load may overwrite the address.
    address = vector(TEMPORARY_VECTOR)
    target = vector(step.target.register + step.width // 4)
    return [
        Step("move", address, step.sources[:1]),
        first,
        second._replace(target=target, sources=(address,)),
    ]


def _atomic(instruction: Instruction, access: Step, words: list[str]) -> Step:
    spelling = words[1] if words[0] == "ATOMIC" else words[0]
    operation = _ATOMIC_SYNONYMS.get(spelling, spelling).lower()
    letter, bits = _data_type(words)[0], 8 * access.width
    if letter == "F":
        operation = "f" + operation
    elif letter == "I" and operation in ("min", "max"):
        operation = "s" + operation

    data = _data_register(instruction, "data0", "vsrc", "data")
    if access.space is Space.SHARED:
        expected, returns = _data_register(instruction, "data1"), "RTN" in words
    else:
        expected = data + access.width // 4
        returns = bool(instruction[instruction.first_of("th", "sc0", "glc")] & 1)
    if spelling == "CMPST":
        data, expected = expected, data
    target = _data_register(instruction, "vdst") if returns else TEMPORARY_VECTOR
    return access._replace(
        handler=f"atomic_{operation}",
        target=vector(target, bits),
        sources=(*access.sources, vector(data, bits), vector(expected, bits)),
    )


def _scalar_load(instruction: Instruction, words: list[str]) -> Step:
    offset = instruction.signed(instruction.first_of("ioffset", "offset"))
    extra: Operand = instruction.source(instruction["soffset"])
    if instruction.is_cdna and not instruction["soffset_en"]:
        extra, offset = (ZERO, offset) if instruction["imm"] else (scalar(offset), 0)
    letter, width = _data_type(words)
    target = scalar(instruction["sdata"])
    if letter == "I":
        target = target._replace(format=Format.SIGNED)
    base = scalar(2 * instruction["sbase"], 64)
    return Step("load_scalars", target, (base, extra), immediate=offset, width=width)


def _permutation(instruction: Instruction) -> Step:
    handler, offset = _PERMUTATIONS[instruction.name], _shared_offset(instruction)
    if handler == "swizzle" and offset >= _FIRST_UNKNOWN_SWIZZLE:
        raise UnsupportedError("the rotating and FFT swizzles are not emulated")
    data = instruction["addr" if handler == "swizzle" else "data0"]
    sources = (vector(instruction["addr"]), ZERO, vector(data))
    return Step(handler, vector(instruction["vdst"]), sources, immediate=offset)
