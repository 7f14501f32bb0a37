"""tinygrad's own emulator, from the checkout that ACCEL_AMD_EMULATOR names.

It compiles each kind of instruction into a routine for the host, which takes long enough to cache.
"""

import hashlib
import importlib
import os
import platform
import re
import sqlite3
import sys
from pathlib import Path

from errors import UnsupportedError
from instruction import Instruction
from steps import Routine

COMMIT = "a9069c177a9da9cca18593edf55acd2e6073cca6"
# The worker calls private functions, so it checks that the files which hold them are the commit's.
_PINNED_FILES = ("test/mockgpu/amd/emu.py", "test/mockgpu/amd/pcode.py")
_PINNED_DIGEST = "0d019608610b2318879066406150d48025ae98a5e6f931b0141ae6d16f4a1915"
# Sources that tinygrad reads as zero: the apertures, and whether VCC or EXEC is empty.
_UNKNOWN_SOURCES = frozenset((235, 236, 237, 238, 251, 252))
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS routines (
        number INTEGER PRIMARY KEY, family TEXT, pattern BLOB, mask BLOB, buffers BLOB, code BLOB);
    CREATE INDEX IF NOT EXISTS routines_by_family ON routines (family);
"""


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "accel" / "emulator"


def _open_cache() -> sqlite3.Connection:
    # Routines use every feature of the processor that compiled them.
    features = re.search(r"^(flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    name = hashlib.sha256((COMMIT + (features[0] if features else platform.node())).encode())
    try:
        _cache_folder().mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(_cache_folder() / f"{name.hexdigest()[:16]}.sqlite", timeout=60)
        database.executescript(_SCHEMA)
    except (OSError, sqlite3.Error):
        # Without a usable folder the emulator is only slower to start.
        database = sqlite3.connect(":memory:")
        database.executescript(_SCHEMA)
    return database


class Checkout:
    def __init__(self, folder: Path) -> None:
        advice = f"set ACCEL_AMD_EMULATOR to a checkout of tinygrad at commit {COMMIT}, or unset it"
        try:
            text = b"".join((folder / name).read_bytes() for name in _PINNED_FILES)
        except OSError as error:
            sys.exit(f"'{folder}' holds no AMD emulator ({error.strerror}); {advice}")
        if hashlib.sha256(text).hexdigest() != _PINNED_DIGEST:
            sys.exit(f"'{folder}' holds another version of the AMD emulator; {advice}")
        # First, because the standard library also has a package called `test`.
        sys.path.insert(0, str(folder.resolve()))
        sys.pycache_prefix = str(_cache_folder() / "bytecode")
        sys.dont_write_bytecode = False
        # No probing for GPUs, no helper processes, and no cache besides ours.
        os.environ.update(DEV="CPU", PARALLEL="0", CACHELEVEL="0")
        self._cache = _open_cache()

    @staticmethod
    def is_reliable_for(instruction: Instruction) -> bool:
        """False where its routine is known to depart from AMD's manual."""
        name, fields = instruction.name, instruction.fields
        sources = {instruction[field] for field in fields if field.startswith(("src", "ssrc"))}
        return not (
            instruction.wave_width != instruction.architecture.usual_wave_width
            or instruction["omod"]
            or sources & _UNKNOWN_SOURCES
            or len(instruction.encoding) > 12
            # It reads only 32 bits of these instructions' targets.
            or name.startswith(("S_CMOV_", "S_BITSET"))
            # It overwrites a source before it has computed the carry from it.
            or ("_CO_" in name and "SDWA" in instruction.layout)
        )

    @staticmethod
    def writes_lane_masks(instruction: Instruction) -> bool:
        """It leaves out the carry of a 64-bit multiply-add."""
        return not instruction.name.startswith("V_MAD_")

    def routine(self, instruction: Instruction) -> Routine:
        family = " ".join((instruction.architecture.value, instruction.layout, *instruction.names))
        query = "SELECT pattern, mask, buffers, code FROM routines WHERE family = ?"
        for columns in self._cache.execute(query, (family,)).fetchall():
            if (routine := Routine(*columns)).executes(instruction.encoding):
                return routine
        routine = _compile(instruction)
        with self._cache:
            query = "INSERT INTO routines VALUES (NULL, ?, ?, ?, ?, ?)"
            self._cache.execute(query, (family, *routine))
        return routine


def _compile(instruction: Instruction) -> Routine:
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
