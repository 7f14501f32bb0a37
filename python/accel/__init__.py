"""Checked C++ kernels for NVIDIA, AMD and the CPU, on NumPy, PyTorch, CuPy and JAX arrays.

ops = accel.compile("ops.hpp")
ops.add[len(c)](a, b, c)
"""

import os
from collections.abc import Iterable, Mapping

from . import _accel
from ._accel import CompileError, Error, Kernel, Module, Panic, SizedKernel, wait

__all__ = ["CompileError", "Error", "Kernel", "Module", "Panic", "SizedKernel", "compile", "wait"]

_HOME = os.path.join(os.path.dirname(os.path.abspath(_accel.__file__)), "jit")


def _absolute(path: str | os.PathLike[str]) -> str:
    # Unlike abspath, this leaves ".." after a link to the system.
    return os.path.join(os.getcwd(), path)


def _definition(name: str, value: str | int | float) -> str:
    return f"{name}={int(value) if isinstance(value, bool) else value}"


def compile(
    path: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    definitions: Mapping[str, str | int | float] | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    kernels: Iterable[str] = (),
    fast_math: bool = False,
) -> Module:
    """Compiles a kernel file, or its text as `source`, or finds the result in the cache on disk.

    `definitions` are macros. Each of `kernels`, such as "scale<float, 4>", gets an ACCEL_KERNEL
    after the source. `fast_math` uses a GPU's approximate instructions for floats.
    """
    if (path is None) == (source is None):
        raise TypeError("give either a path or source=")
    for name, items in [("include_dirs", include_dirs), ("kernels", kernels)]:
        if isinstance(items, str):
            raise TypeError(f"{name} is one string, and has to be a list")
    return _accel.compile(
        _HOME,
        path is not None,
        _absolute(path) if path is not None else source or "",
        [_definition(*item) for item in (definitions or {}).items()],
        [_absolute(folder) for folder in include_dirs],
        list(kernels),
        fast_math,
    )
