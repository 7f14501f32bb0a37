"""Checks the AMD machine code of add and of the algorithms.

usage: amdgcn_test.py LLVM_FOLDER KERNEL_FOLDER...
"""

import re
import subprocess
import sys
from pathlib import Path

ALGORITHM = re.compile(r"Tiled(Transform|Reduce|Scan)I.*E(?:9transform|6reduce|4scan)E")
ADD = "_Z3addN"
WIDE = r"_(dwordx4|b128)\b"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def functions(llvm: Path, image: Path) -> dict[str, str]:
    listing = output_of(llvm / "llvm-objdump", "-d", image)
    parts = re.split(r"^[0-9a-f]+ <(_Z\w+)>:$", listing, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def scratch_bytes(llvm: Path, image: Path) -> dict[str, int]:
    notes = output_of(llvm / "llvm-readelf", "--notes", image)
    pairs = re.findall(r"\.name:\s+(_Z\w+)\s+\.private_segment_fixed_size:\s+(\d+)", notes)
    return {name: int(size) for name, size in pairs}


def faults(kind: str, code: str, scratch: int) -> list[str]:
    wanted = {
        "add": ["global_load", "global_store"],
        "Reduce": ["global_load" + WIDE],
    }.get(kind, ["global_load" + WIDE, "global_store" + WIDE])
    found = [f"no {pattern}" for pattern in wanted if not re.search(pattern, code)]
    found += sorted(set(re.findall(r"\b(?:flat|scratch)_(?:load|store|atomic)\w*", code)))
    if scratch != 0:
        found.append(f"{scratch} bytes of scratch")
    return found


def main() -> int:
    llvm, *folders = map(Path, sys.argv[1:])
    missing = {"add", "Transform", "Reduce", "Scan"}
    failed = False
    for image in sorted(path for folder in folders for path in folder.rglob("*.hsaco")):
        code = functions(llvm, image)
        for name, scratch in scratch_bytes(llvm, image).items():
            algorithm = ALGORITHM.search(name)
            if not algorithm and ADD not in name:
                continue
            kind = algorithm[1] if algorithm else "add"
            missing.discard(kind)
            if found := faults(kind, code[name], scratch):
                print(f"{image.name}: {name}: {', '.join(found)}")
                failed = True
    if missing:
        print(f"no code was found for {', '.join(sorted(missing))}")
    return int(failed or bool(missing))


if __name__ == "__main__":
    sys.exit(main())
