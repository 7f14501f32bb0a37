"""Holds the layers of docs/architecture.md, which a unity build would let an include cross."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORE = ["base", "hal", "order", "memory", "code", "services", "queue", "device", "api"]
INCLUDE_FOLDERS = [
    "format/include",
    "device-lib/include",
    "core/include",
    "algorithms/include",
    "jit/include",
    "core/src",
    "backends/common",
]
# The two public headers that the backends' interface is written in.
VOCABULARY = ["core/include/accel/result.hpp", "core/include/accel/device_info.hpp"]
PUBLIC = ["format/", "device-lib/include/", "core/include/"]
FOR_BACKENDS = ["format/", "core/src/base/", "core/src/hal/", *VOCABULARY]


def allowed_for(file: str) -> list[str]:
    """The starts of the paths that a file may include."""
    match file.split("/"):
        case ["format", *_]:
            return ["format/"]
        case ["compiler", *_]:
            return ["format/", "compiler/"]
        case ["device-lib", *_]:
            return ["format/", "device-lib/"]
        case ["core", "include", *_]:
            return PUBLIC
        case ["core", "src", "base", *_]:
            return ["format/", "core/src/base/", *VOCABULARY]
        case ["core", "src", "hal", *_]:
            return FOR_BACKENDS
        case ["core", "src", layer, _, *_] if layer in CORE:
            return PUBLIC + [f"core/src/{name}/" for name in CORE[: CORE.index(layer) + 1]]
        case ["backends", *folder, _]:
            own = [f"backends/{name}/" for name in folder]
            return [*FOR_BACKENDS, "backends/backends.hpp", "backends/common/", *own]
        case ["algorithms", *_]:
            return [*PUBLIC, "algorithms/"]
        case ["jit", *_]:
            return [*PUBLIC, "core/src/base/", "jit/"]
        case ["python", "src", *_]:
            return [*PUBLIC, "python/src/"]
        case ["python", *_]:
            return [*PUBLIC, "jit/include/"]
    return []


def sources(*folders: str) -> Iterator[tuple[str, str]]:
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
            yield path.relative_to(ROOT).as_posix(), path.read_text()


def includes(file: str, text: str) -> Iterator[str]:
    """The project's own files among them."""
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.MULTILINE):
        for folder in [str(Path(file).parent), *INCLUDE_FOLDERS]:
            if (path := ROOT / folder / name).is_file():
                yield path.resolve().relative_to(ROOT).as_posix()
                break


def crossings(file: str, text: str) -> list[str]:
    allowed = tuple(allowed_for(file))
    return [f"{file} -> {to}" for to in includes(file, text) if not to.startswith(allowed)]


def naming(pattern: str, *folders: str) -> list[str]:
    return [file for file, text in sources(*folders) if re.search(pattern, text)]


class Layers(unittest.TestCase):
    def test_no_include_runs_against_the_layers(self) -> None:
        files = dict(sources("format", "compiler", "device-lib", "core", "backends", "algorithms"))
        files |= dict(sources("jit", "python"))
        self.assertEqual([found for item in files.items() for found in crossings(*item)], [])
        layers = {file.split("/")[2] for file in files if file.startswith("core/src/")}
        self.assertEqual(layers, set(CORE))

    def test_a_crossing_would_be_seen(self) -> None:
        for file, line in [
            ("core/src/memory/pool.cpp", '#include "queue/queue.hpp"'),
            ("core/src/code/image/elf.cpp", '#include "../../device/registry.hpp"'),
            ("backends/cpu/fiber.cpp", '#include "order/timeline.hpp"'),
            ("backends/hip/hip_api.cpp", '#include "../cuda/cuda_api.hpp"'),
            ("format/include/accel/dim3.hpp", "#include <accel/span.hpp>"),
        ]:
            self.assertEqual(len(crossings(file, line)), 1, line)

    def test_only_the_top_layers_name_the_whole_device(self) -> None:
        below = [f"core/src/{layer}" for layer in CORE[: CORE.index("device")]]
        self.assertEqual(naming(r"\bDeviceState\b", *below, "backends"), [])

    def test_core_never_asks_which_backend_it_has(self) -> None:
        self.assertEqual(naming(r"Backend::(cuda|hip|cpu)\b|ACCEL_HAS_", "core/src"), [])


if __name__ == "__main__":
    unittest.main()
