"""What the tinygrad package knows of an instruction set: its encodings, and AMD's pseudo-code."""

import importlib

from architecture import Architecture
from errors import UnsupportedError
from instruction import Instruction

# The decoder lacks RDNA3's buffer instructions. Fences use two, here by their top 14 bits.
_RDNA3_CACHE_CONTROLS = {0x382B: "BUFFER_GL0_INV", 0x382C: "BUFFER_GL1_INV"}


def _plain(name: str) -> str:
    """An operation's name without that of its encoding."""
    return name.removesuffix("_E32").removesuffix("_E64")


class InstructionSet:
    def __init__(self, architecture: Architecture) -> None:
        self._architecture = architecture
        self._decoder = importlib.import_module("tinygrad.renderer.amd")
        manual = f"tinygrad.runtime.autogen.amd.{architecture.value}.str_pcode"
        self.pseudocode: dict[str, str] = {
            _plain(operation.name): text
            for operation, text in importlib.import_module(manual).PCODE.items()
        }

    def decode(self, code: bytes, wave_width: int) -> Instruction:
        """The instruction at the start of `code`."""
        architecture = self._architecture
        opcode = int.from_bytes(code[:4], "little") >> 18
        if architecture is Architecture.RDNA3 and opcode in _RDNA3_CACHE_CONTROLS:
            names = (_RDNA3_CACHE_CONTROLS[opcode],)
            return Instruction(architecture, wave_width, code[:8], "MUBUF", names, {})
        try:
            decoded = self._decoder.decode_inst(code, architecture.value)
            operations = (decoded.opx, decoded.opy) if hasattr(decoded, "opx") else (decoded.op,)
        except ValueError as error:
            raise UnsupportedError(f"the unknown encoding [{code[:8].hex()}]") from error
        return Instruction(
            architecture,
            wave_width,
            code[: decoded.size()],
            type(decoded).__name__,
            tuple(_plain(operation.name) for operation in operations),
            {name: (field.lo, field.hi - field.lo + 1) for name, field in decoded._fields},
        )
