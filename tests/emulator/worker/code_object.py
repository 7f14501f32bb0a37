"""Loads an amdgcn code object into memory, as the HSA loader does."""

import ctypes
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import metadata
from architecture import Architecture
from errors import RefusedError

_PAGE_BYTES = 4096
_MACHINE_AMDGPU = 224
_SHARED_OBJECT = 3
_LOAD_SEGMENT = 1
_RELOCATION_SECTION, _NOTE_SECTION, _DYNAMIC_SYMBOL_SECTION = 4, 7, 11
_ALLOCATED = 2
_METADATA_NOTE = 32
_ABSOLUTE_64, _RELATIVE_64 = 3, 13


class _Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    physical_address: int
    file_bytes: int
    memory_bytes: int


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class _Symbol(NamedTuple):
    name: str
    address: int | None  # None if another object should define it.


class CodeObject:
    """A parsed file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        if data[:5] != b"\x7fELF\x02" or data[16:20] != struct.pack(
            "<HH", _SHARED_OBJECT, _MACHINE_AMDGPU
        ):
            raise RefusedError("the image is not a linked amdgcn code object")
        try:
            self._parse()
        except (struct.error, LookupError, ValueError, TypeError) as error:
            raise RefusedError(f"the code object is damaged: {error!r}") from error

    def _parse(self) -> None:
        data = self._data
        segments, sections, segment_count, section_count = struct.unpack_from("<QQ8xH2xH", data, 32)
        every_segment = (
            _Segment(*struct.unpack_from("<II5Q", data, segments + 56 * i))
            for i in range(segment_count)
        )
        self._segments = [segment for segment in every_segment if segment.kind == _LOAD_SEGMENT]
        self._sections = [
            _Section(*struct.unpack_from("<II4QI", data, sections + 64 * i))
            for i in range(section_count)
        ]
        self.image_bytes = max(
            s.address + max(s.memory_bytes, s.file_bytes) for s in self._segments
        )
        self.code_bytes = max(s.address + s.file_bytes for s in self._segments)
        self._symbols = list(self._read_symbols())
        self._relocations = list(self._read_relocations())
        note = metadata.unpack(dict(self._read_notes())[_METADATA_NOTE])
        self.kernels: dict[str, dict[str, Any]] = {k[".name"]: k for k in note["amdhsa.kernels"]}
        self.architecture = Architecture.of(note["amdhsa.target"].partition("--")[2])

    @property
    def memory_bytes(self) -> int:
        """What `place` needs: room to align the image, and to read a little past its end."""
        return self.image_bytes + 2 * _PAGE_BYTES

    def place(self, memory: int) -> tuple[int, dict[str, int]]:
        """Copies and relocates the image. Returns its address and those of its symbols."""
        base = memory + -memory % _PAGE_BYTES
        ctypes.memset(base, 0, self.image_bytes)
        for segment in self._segments:
            contents = self._data[segment.offset : segment.offset + segment.file_bytes]
            ctypes.memmove(base + segment.address, contents, len(contents))
        for place, target in self._relocations:
            ctypes.c_uint64.from_address(base + place).value = base + target
        return base, {s.name: base + s.address for s in self._symbols if s.address is not None}

    def _contents(self, section: _Section) -> bytes:
        return self._data[section.offset : section.offset + section.size]

    def _sections_of(self, kind: int) -> Iterator[_Section]:
        return (s for s in self._sections if s.kind == kind and s.flags & _ALLOCATED)

    def _read_symbols(self) -> Iterator[_Symbol]:
        for section in self._sections_of(_DYNAMIC_SYMBOL_SECTION):
            names = self._contents(self._sections[section.link])
            for start, home, address in struct.iter_unpack("<I2xHQ8x", self._contents(section)):
                name = names[start : names.index(0, start)].decode()
                yield _Symbol(name, address if home else None)

    def _read_relocations(self) -> Iterator[tuple[int, int]]:
        """Each pointer's place and target, as offsets into the image."""
        for section in self._sections_of(_RELOCATION_SECTION):
            for place, kind, index, addend in struct.iter_unpack("<QIIq", self._contents(section)):
                symbol = self._symbols[index]
                if kind not in (_ABSOLUTE_64, _RELATIVE_64) or place + 8 > self.image_bytes:
                    raise RefusedError(f"cannot apply a relocation of type {kind} at {place:#x}")
                if kind == _RELATIVE_64:
                    yield place, addend
                elif symbol.address is None:
                    raise RefusedError(f"the code object uses the undefined symbol {symbol.name}")
                else:
                    yield place, symbol.address + addend

    def _read_notes(self) -> Iterator[tuple[int, bytes]]:
        for section in self._sections_of(_NOTE_SECTION):
            notes, offset = self._contents(section), 0
            while offset < len(notes):
                name_bytes, note_bytes, kind = struct.unpack_from("<III", notes, offset)
                start = offset + 12 + name_bytes + -name_bytes % 4
                yield kind, notes[start : start + note_bytes]
                offset = start + note_bytes + -note_bytes % 4


class Module:
    """A code object in device memory."""

    def __init__(self, code: CodeObject, memory: int) -> None:
        self.code = code
        self.base, self._symbols = code.place(memory)
        # The engine's table: the first step of the instruction at each word.
        self.steps = (ctypes.c_uint64 * (code.code_bytes // 4 + 1))()

    def symbol(self, name: str) -> int:
        if name not in self._symbols:
            raise RefusedError(f"the module has no symbol called {name}")
        return self._symbols[name]

    def kernel(self, name: str) -> dict[str, Any]:
        if name not in self.code.kernels:
            raise RefusedError(f"the module has no kernel called {name}")
        return self.code.kernels[name]
