"""The binding to the native library in engine/, which runs steps."""

import ctypes
from pathlib import Path

from errors import UnsupportedError
from steps import SCALAR_REGISTERS

TRANSLATE = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_uint64)


class Dispatch(ctypes.Structure):
    """engine/dispatch.cpp declares and explains the same structure."""

    _fields_ = (
        ("arena", ctypes.c_uint64),
        ("image", ctypes.c_uint64),
        ("image_bytes", ctypes.c_uint64),
        ("entry", ctypes.c_uint64),
        ("steps", ctypes.c_uint64),
        ("translate", TRANSLATE),
        ("grid", ctypes.c_uint32 * 3),
        ("block", ctypes.c_uint32 * 3),
        ("wave_width", ctypes.c_uint32),
        ("shared_bytes", ctypes.c_uint32),
        ("stack_bytes", ctypes.c_uint32),
        ("block_index_registers", ctypes.c_uint32 * 3),
        ("block_index_shifts", ctypes.c_uint32 * 3),
        ("scalars", ctypes.c_uint32 * SCALAR_REGISTERS),
    )


class Engine:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.accel_engine_handler.restype = ctypes.c_uint64
        self._library.accel_engine_run.restype = ctypes.c_char_p

    def handler(self, name: str) -> int:
        address: int = self._library.accel_engine_handler(name.encode())
        if not address:
            raise UnsupportedError(f"the engine has no step called {name}")
        return address

    def run(self, dispatch: Dispatch) -> str | None:
        """Returns what stopped the kernel, if anything did. Other threads run meanwhile."""
        failure: bytes | None = self._library.accel_engine_run(ctypes.byref(dispatch))
        return None if failure is None else failure.decode()
