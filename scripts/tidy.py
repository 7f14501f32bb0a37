"""Runs clang-tidy on every C++ source of a configured Ninja build: tidy.py CLANG_TIDY BUILD.

Files in the CUDA and HIP languages are left out: clang-tidy 19 cannot read the headers of CUDA 13.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PARSING_FLAG = r"-(D|U|I|isystem|idirafter|std=|no[a-z]|march|mcpu|fno-exc|-target|-cuda)"

# Each translation unit, and its flags.
Units = dict[Path, list[str]]


def parsing_flags(words: list[str]) -> list[str]:
    """The flags that decide what the compiler reads."""
    kept: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == "-isystem":
            kept += [word, following]
        elif re.match(PARSING_FLAG, word):
            kept.append(word)
    return kept


def host_units(build: Path) -> Units:
    """A unity file stands for the sources that it includes, and saves reading headers again."""
    units: Units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        is_own = not file.is_relative_to(build) and "nanobind" not in file.parts
        if file.parent.name == "Unity" or is_own:
            units.setdefault(file, parsing_flags(shlex.split(entry["command"])))
    return units


def gpu_units(build: Path) -> Units:
    """GPU code and accel-cc have custom commands, which compile_commands.json leaves out."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands"], text=True)
    units: Units = {}
    for line in listing.splitlines():
        is_runtime = "/accel_runtime/" in line and "-emit-llvm" in line
        if is_runtime or re.search(r"/(foreign|accel-cc)\.cpp -o", line):
            words = shlex.split(line)
            units.setdefault(Path(words[words.index("-o") - 1]), parsing_flags(words))
    return units


def unbuilt_units(host: Units) -> Units:
    """Sources that only a test or another preset builds get the library's flags."""
    flags = next(flags for flags in host.values() if "-DACCEL_HAS_CPU=1" in flags)
    flags = [*flags, f"-I{ROOT}/jit/include", '-DACCEL_DETAIL_JIT_HOME=""']
    folders = [ROOT / "tests" / name for name in ("fuzz", "compile_errors", "build/consumer")]
    return {source: flags for folder in folders for source in sorted(folder.glob("*.cpp"))}


def check(tidy: str, file: Path, flags: list[str], build: Path) -> bool:
    command = [tidy, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file)]
    result = subprocess.run([*command, "--", "-w", *flags], cwd=build, capture_output=True)
    if result.returncode != 0:
        print(result.stdout.decode(), result.stderr.decode(), flush=True)
    return result.returncode == 0


def main() -> int:
    tidy, build = sys.argv[1], Path(sys.argv[2]).resolve()
    host = host_units(build)
    units = host | unbuilt_units(host) | gpu_units(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda file: check(tidy, file, units[file], build), units))
    print(f"clang-tidy checked {len(units)} translation units")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
