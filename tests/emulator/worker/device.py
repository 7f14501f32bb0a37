"""The emulated device: its modules, and the dispatch that is running."""

import ctypes
import itertools
import mmap
import os
from pathlib import Path

from cache import Cache, cache_folder
from checkout import Checkout
from code_object import CodeObject, Module
from engine import TRANSLATE, Engine
from errors import FaultError, RefusedError, UnsupportedError
from launch import Launch, prepare
from translator import Translator


def map_arena(file: int, arena: range) -> None:
    """Maps the client's memory at the address that it has in the client."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.mmap.restype = ctypes.c_uint64
    start, size = ctypes.c_uint64(arena.start), ctypes.c_uint64(len(arena))
    protection = mmap.PROT_READ | mmap.PROT_WRITE
    if libc.mmap(start, size, protection, mmap.MAP_SHARED, file, ctypes.c_int64(0)) != arena.start:
        reason = os.strerror(ctypes.get_errno()) if ctypes.get_errno() else "the range is in use"
        raise RefusedError(f"the worker cannot map device memory at {arena.start:#x}: {reason}")
    libc.madvise(start, size, mmap.MADV_DONTDUMP)


class Device:
    """One thread may call `run` while another calls the rest."""

    def __init__(self, checkout: Path, engine: Path, arena: range, dispatch_area: range) -> None:
        tinygrad = Checkout(checkout, cache_folder())
        self._engine = Engine(engine)
        self._cache = Cache()
        self._translator = Translator(tinygrad, self._engine, self._cache)
        self._arena = arena
        self._dispatch_area = dispatch_area
        self._modules: dict[int, Module] = {}
        self._numbers = itertools.count(1)

    def load(self, image: bytes, memory: int) -> int:
        number = next(self._numbers)
        self._modules[number] = Module(CodeObject(image), memory)
        return number

    def unload(self, number: int) -> None:
        self._modules.pop(number, None)

    def module(self, number: int) -> Module:
        if (module := self._modules.get(number)) is None:
            raise RefusedError(f"module {number} is not loaded")
        return module

    def run(self, number: int, launch: Launch) -> None:
        module = self.module(number)
        reasons: list[str] = []

        def translate(pc: int) -> int:
            # An exception cannot pass through the engine.
            try:
                return self._translator.translate(module.code.architecture, pc)
            except Exception as error:
                reasons.append(str(error) if isinstance(error, UnsupportedError) else repr(error))
                return 0

        dispatch = prepare(module, launch, self._dispatch_area)
        dispatch.arena = self._arena.start
        dispatch.translate = TRANSLATE(translate)
        failure = self._engine.run(dispatch)
        self._cache.save()
        if failure is not None:
            raise FaultError(": ".join((f"kernel {launch.kernel} {failure}", *reasons)))
