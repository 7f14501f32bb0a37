"""Keeps translated instructions and compiled routines on disk, for all workers to share."""

import hashlib
import os
import pickle
import platform
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from architecture import Architecture
from checkout import COMMIT, Routine
from steps import Step

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS routines (
        number INTEGER PRIMARY KEY, family TEXT, pattern BLOB, mask BLOB, buffers BLOB, code BLOB);
    CREATE INDEX IF NOT EXISTS routines_by_family ON routines (family);
    CREATE TABLE IF NOT EXISTS instructions (
        translator TEXT, encoding BLOB, steps BLOB, PRIMARY KEY (translator, encoding));
"""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "accel" / "emulator"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _open_database() -> sqlite3.Connection:
    # Routines use every feature of the processor that compiled them.
    features = re.search(r"^(flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    name = _digest(COMMIT + (features[0] if features else platform.node()))
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(
            cache_folder() / f"{name}.sqlite", timeout=60, check_same_thread=False
        )
        database.executescript(_SCHEMA)
    except (OSError, sqlite3.Error):
        # Without a usable folder the emulator is only slower to start.
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.executescript(_SCHEMA)
    return database


class Cache:
    def __init__(self) -> None:
        self._database = _open_database()
        sources = sorted(Path(__file__).parent.glob("*.py"))
        self._version = _digest("".join(path.read_text() for path in sources))
        self._unsaved: list[tuple[str, bytes, bytes]] = []

    def routines(self, family: str) -> Iterator[tuple[int, Routine]]:
        query = "SELECT number, pattern, mask, buffers, code FROM routines WHERE family = ?"
        for number, *columns in self._database.execute(query, (family,)).fetchall():
            yield number, Routine(*columns)

    def routine(self, number: int) -> Routine:
        query = "SELECT pattern, mask, buffers, code FROM routines WHERE number = ?"
        return Routine(*self._database.execute(query, (number,)).fetchall()[0])

    def add_routine(self, family: str, routine: Routine) -> int:
        with self._database:
            query = "INSERT INTO routines VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number"
            return int(self._database.execute(query, (family, *routine)).fetchall()[0][0])

    def instruction(
        self, architecture: Architecture, code: bytes
    ) -> tuple[bytes, list[Step]] | None:
        """The encoding and steps of the instruction that starts `code`, whatever its length."""
        rows = self._database.execute(
            "SELECT encoding, steps FROM instructions "
            "WHERE translator = ? AND encoding IN (?, ?, ?)",
            (architecture.value + self._version, code[:4], code[:8], code[:12]),
        ).fetchall()
        return (rows[0][0], pickle.loads(rows[0][1])) if rows else None

    def add_instruction(
        self, architecture: Architecture, encoding: bytes, steps: list[Step]
    ) -> None:
        self._unsaved.append((architecture.value + self._version, encoding, pickle.dumps(steps)))

    def save(self) -> None:
        """Writes new instructions in one transaction, so that other workers seldom wait."""
        if self._unsaved:
            with self._database:
                query = "INSERT OR IGNORE INTO instructions VALUES (?, ?, ?)"
                self._database.executemany(query, self._unsaved)
            self._unsaved.clear()
