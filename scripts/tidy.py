"""Runs clang-tidy on every C++ source of a configured Ninja build: tidy.py BUILD.

clang-tidy spends nearly all of its time in system headers, so sources with the same flags are
checked as one translation unit. Those whose private names clash go to a later one. Files in the
CUDA and HIP languages are left out: clang-tidy 19 cannot read the headers of CUDA 13.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Flags = tuple[str, ...]


def parsing_flags(words: list[str]) -> Flags:
    """The flags that decide what the compiler reads."""
    kept: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == "-isystem":
            kept += [word, following]
        elif re.match(r"-(D|U|I|isystem|idirafter|std=|no|march|mcpu|fno-exc|-target|-cuda)", word):
            kept.append(word)
    return tuple(kept)


def sources_of(file: Path) -> list[Path]:
    """The file itself, or what it includes if CMake wrote it for a unity build."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]


def host_commands(build: Path) -> list[tuple[Path, Flags]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return [
        (source, parsing_flags(shlex.split(entry["command"])))
        for entry in entries
        for source in sources_of(Path(entry["file"]))
    ]


def other_commands(host: list[tuple[Path, Flags]]) -> list[tuple[Path, Flags]]:
    """Sources that only a test or another preset builds get the library's flags."""
    flags = next(flags for source, flags in host if source.is_relative_to(ROOT / "core"))
    folders = [ROOT / "tests" / name for name in ("fuzz", "compile_errors", "build/consumer")]
    return [(source, flags) for folder in folders for source in sorted(folder.glob("*.cpp"))]


def gpu_commands(build: Path) -> list[tuple[Path, Flags]]:
    """GPU code is built by custom commands, which compile_commands.json leaves out."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands"], text=True)
    found = []
    for line in listing.splitlines():
        if ("/accel_runtime/" in line and "-emit-llvm" in line) or "/foreign.cpp -o" in line:
            words = shlex.split(line)
            found.append((Path(words[words.index("-o") - 1]), parsing_flags(words)))
    return found


def group_sources(build: Path) -> dict[Flags, list[Path]]:
    """Each of the project's sources once, with the first flags that it is built with."""
    groups: dict[Flags, list[Path]] = {}
    seen = set()
    host = host_commands(build)
    for source, flags in host + gpu_commands(build) + other_commands(host):
        if source.is_relative_to(ROOT) and not source.is_relative_to(build) and source not in seen:
            seen.add(source)
            groups.setdefault(flags, []).append(source)
    return groups


def run(
    tool: list[str], sources: list[Path], flags: Flags, build: Path
) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{s}" // NOLINT(bugprone-suspicious-include)\n' for s in sources)
        unit.flush()
        command = [word or unit.name for word in tool] + ["-w", *flags]
        return subprocess.run(command, cwd=build, capture_output=True, text=True)


def clashing(sources: list[Path], flags: Flags, build: Path) -> list[Path]:
    """The sources that do not compile after those before them."""
    if len(sources) == 1:
        return []
    result = run(["clang++-19", "-fsyntax-only", "-ferror-limit=0", ""], sources, flags, build)
    if result.returncode == 0:
        return []
    named = [s for s in sources[1:] if re.search(rf"{re.escape(str(s))}:\S+ error", result.stderr)]
    return named or sources[len(sources) // 2 :]


def check(sources: list[Path], flags: Flags, build: Path) -> bool:
    later: list[Path] = []
    while clashes := clashing(sources, flags, build):
        later += clashes
        sources = [source for source in sources if source not in clashes]
    tidy = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "", "--"]
    result = run(tidy, sources, flags, build)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return (not later or check(later, flags, build)) and result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    groups = sorted(group_sources(build).items(), key=lambda group: -len(group[1]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda group: check(group[1], group[0], build), groups))
    print(f"clang-tidy checked {sum(len(sources) for _, sources in groups)} sources")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
