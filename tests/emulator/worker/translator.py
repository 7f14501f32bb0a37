"""Turns an instruction into steps in memory, the first time that a wave reaches it."""

import ctypes
import mmap

from architecture import Architecture
from cache import Cache
from checkout import Checkout
from engine import Engine
from errors import UnsupportedError
from instruction import Instruction
from lower_arithmetic import lower_arithmetic
from lower_control import lower_control
from lower_memory import lower_memory
from steps import VCC, Step

# Sources that tinygrad reads as zero: the apertures, and whether VCC or EXEC is empty.
_UNKNOWN_SOURCES = frozenset((235, 236, 237, 238, 251, 252))


class _Store:
    """Memory that is filled piece by piece and never freed."""

    _CHUNK_BYTES = 1 << 20
    _ALIGNMENT = 64

    def __init__(self, protection: int) -> None:
        self._protection = protection
        self._chunks: list[mmap.mmap] = []
        self._next = self._end = 0

    def add(self, data: bytes) -> int:
        if self._next + len(data) > self._end:
            size = max(self._CHUNK_BYTES, len(data))
            self._chunks.append(mmap.mmap(-1, size, mmap.MAP_PRIVATE, self._protection))
            self._next = ctypes.addressof(ctypes.c_char.from_buffer(self._chunks[-1]))
            self._end = self._next + size
        address = self._next
        ctypes.memmove(address, data, len(data))
        self._next += len(data) + -len(data) % self._ALIGNMENT
        return address


class Translator:
    def __init__(self, checkout: Checkout, engine: Engine, cache: Cache) -> None:
        self._checkout = checkout
        self._engine = engine
        self._cache = cache
        self._data = _Store(mmap.PROT_READ | mmap.PROT_WRITE)
        self._code = _Store(mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        self._placed: dict[Architecture, dict[bytes, int]] = {a: {} for a in Architecture}
        self._routines: dict[int | None, tuple[int, bytes]] = {None: (0, b"")}

    def translate(self, architecture: Architecture, pc: int) -> int:
        """The address of the first step. Steps do not depend on where their instruction lies."""
        code = ctypes.string_at(pc, 16)
        placed = self._placed[architecture]
        # No instruction is the start of a longer one.
        if address := placed.get(code[:4]) or placed.get(code[:8]) or placed.get(code[:12]):
            return address
        known = self._cache.instruction(architecture, code)
        encoding, steps = known or self._lower(architecture, code)
        placed[encoding] = self._place(encoding, steps)
        return placed[encoding]

    def _lower(self, architecture: Architecture, code: bytes) -> tuple[bytes, list[Step]]:
        instruction = self._checkout.decode(architecture, code)
        try:
            steps = (
                lower_control(instruction)
                or lower_memory(instruction)
                or lower_arithmetic(instruction)
                or self._leave_to_tinygrad(instruction)
            )
        except UnsupportedError as error:
            name = " :: ".join(instruction.names).lower()
            raise UnsupportedError(f"{name} [{instruction.encoding.hex()}]: {error}") from error
        self._cache.add_instruction(architecture, instruction.encoding, steps)
        return instruction.encoding, steps

    def _leave_to_tinygrad(self, instruction: Instruction) -> list[Step]:
        steps = [Step("routine", routine=self._routine_for(instruction))]
        if "_CO_" in instruction.name and instruction.layout.startswith("VOP2"):
            # The routine also computes carries for inactive lanes, where the hardware writes zero.
            steps.append(Step("clear_inactive", instruction.lane_mask(VCC)))
        return steps

    def _routine_for(self, instruction: Instruction) -> int:
        sources = {
            instruction[field] for field in instruction.fields if field.startswith(("src", "ssrc"))
        }
        if instruction["omod"] or sources & _UNKNOWN_SOURCES or len(instruction.encoding) > 12:
            raise UnsupportedError("tinygrad would ignore one of its modifiers or sources")
        family = " ".join((instruction.architecture.value, instruction.layout, *instruction.names))
        for number, routine in self._cache.routines(family):
            if routine.executes(instruction.encoding):
                return number
        return self._cache.add_routine(family, self._checkout.compile(instruction))

    def _place(self, encoding: bytes, steps: list[Step]) -> int:
        following = 0
        for step in reversed(steps):
            if step.routine is not None and step.routine not in self._routines:
                routine = self._cache.routine(step.routine)
                self._routines[step.routine] = self._code.add(routine.code), routine.buffers
            code, buffers = self._routines[step.routine]
            following = self._data.add(
                step.pack(
                    handler=self._engine.handler(step.handler),
                    following=following,
                    routine=code,
                    buffers=buffers,
                    encoding=encoding,
                )
            )
        return following
