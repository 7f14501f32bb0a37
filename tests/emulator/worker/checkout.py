"""Everything that touches tinygrad: its instruction decoder and its instruction compiler.

Both are imported on first use, because that takes seconds and a warm cache needs neither.
"""

import hashlib
import importlib
import os
import sys
from pathlib import Path
from typing import NamedTuple

from architecture import Architecture
from errors import RefusedError, UnsupportedError
from instruction import Instruction

COMMIT = "a9069c177a9da9cca18593edf55acd2e6073cca6"
# The worker calls private functions, so it checks that the files which hold them are the commit's.
_PINNED_FILES = ("test/mockgpu/amd/emu.py", "test/mockgpu/amd/pcode.py")
_PINNED_DIGEST = "0d019608610b2318879066406150d48025ae98a5e6f931b0141ae6d16f4a1915"
# The decoder lacks RDNA3's buffer instructions. Fences use two, here by their top 14 bits.
_RDNA3_CACHE_CONTROLS = {0x382B: "BUFFER_GL0_INV", 0x382C: "BUFFER_GL1_INV"}


class Routine(NamedTuple):
    """Host machine code for every instruction whose bits under `mask` equal `pattern`."""

    pattern: bytes
    mask: bytes
    buffers: bytes
    code: bytes

    def executes(self, encoding: bytes) -> bool:
        return bytes(a & b for a, b in zip(encoding, self.mask, strict=True)) == self.pattern


class Checkout:
    def __init__(self, folder: Path, cache_folder: Path) -> None:
        advice = f"set ACCEL_AMD_EMULATOR to a checkout of tinygrad at commit {COMMIT}"
        try:
            text = b"".join((folder / name).read_bytes() for name in _PINNED_FILES)
        except OSError as error:
            raise RefusedError(
                f"'{folder}' holds no AMD emulator ({error.filename}: {error.strerror}); {advice}"
            ) from error
        if hashlib.sha256(text).hexdigest() != _PINNED_DIGEST:
            raise RefusedError(f"'{folder}' holds another version of the AMD emulator; {advice}")
        # First, because the standard library also has a package called `test`.
        sys.path.insert(0, str(folder.resolve()))
        sys.pycache_prefix = str(cache_folder / "bytecode")
        sys.dont_write_bytecode = False
        # No probing for GPUs, no helper processes, and no cache besides ours.
        os.environ.update(DEV="CPU", PARALLEL="0", CACHELEVEL="0")

    def decode(self, architecture: Architecture, code: bytes) -> Instruction:
        """The instruction at the start of `code`."""
        opcode = int.from_bytes(code[:4], "little") >> 18
        if architecture is Architecture.RDNA3 and opcode in _RDNA3_CACHE_CONTROLS:
            return Instruction(
                architecture, code[:8], "MUBUF", (_RDNA3_CACHE_CONTROLS[opcode],), {}
            )
        decoder = importlib.import_module("tinygrad.renderer.amd")
        try:
            decoded = decoder.decode_inst(code, architecture.value)
        except ValueError as error:
            raise UnsupportedError(str(error)) from error
        operations = (decoded.opx, decoded.opy) if hasattr(decoded, "opx") else (decoded.op,)
        return Instruction(
            architecture,
            code[: decoded.size()],
            type(decoded).__name__,
            tuple(op.name.removesuffix("_E32").removesuffix("_E64") for op in operations),
            {name: (field.lo, field.hi - field.lo + 1) for name, field in decoded._fields},
        )

    def compile(self, instruction: Instruction) -> Routine:
        emulator = importlib.import_module("test.mockgpu.amd.emu")
        linker = importlib.import_module("tinygrad.runtime.support.elf")
        try:
            program, _ = emulator._get_runner(
                instruction.encoding + bytes(4), instruction.architecture.value
            )
            # Linked against no library, the code runs at any address and in any process.
            code = linker.jit_loader(program.to_elf().lib, base=0, link_libs=[])
        except Exception as error:
            raise UnsupportedError(f"tinygrad failed with {error!r}") from error
        pattern, mask = next(
            (base.to_bytes(size, "little"), mask.to_bytes(size, "little"))
            for _, base, mask, size, (compiled, _) in emulator._canonical_runner_cache
            if compiled is program
        )
        return Routine(pattern, mask, bytes(program.arg.globals), bytes(code))
