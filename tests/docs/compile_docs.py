"""Compiles every ```cpp block of README.md and docs/*.md. CONTRIBUTING.md gives the convention.

Usage: compile_docs.py SOURCE_DIR COMPILER [FLAG...]
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^( *)```(?:cpp|c\+\+)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"\s*// ([\w-]+\.[ch]pp)\b")
# What accel_add_sources defines in a build for no GPU.
AS_SOURCES = "-DACCEL_DETAIL_LAMBDAS=lambda_file"
FUNCTION = (
    "inline accel::Result<> block_{line}(accel::Device& device, accel::Stream& stream) {{{{\n"
    "{code}}}\nreturn accel::success();\n}}\n"
)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    text: str

    @property
    def name(self) -> str | None:
        match = FILE_NAME.match(self.text)
        return match[1] if match else None

    @property
    def code(self) -> str:
        """The text, marked so that the compiler's messages point into the page."""
        return f'#line {self.line} "{self.page}"\n{self.text}'


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [Block(page, text.count("\n", 0, m.start(2)) + 1, m[2]) for m in BLOCK.finditer(text)]


def write_files(blocks: list[Block], folder: Path) -> list[Path]:
    """Writes one page's code, and returns the files to compile."""
    files: dict[str, str] = {}
    sources: list[str] = []
    rest = ""
    for block in blocks:
        if block.name and block.name.endswith(".hpp"):
            if block.name in files:
                sys.exit(f"{block.page}:{block.line}: a second block is named {block.name}")
            files[block.name] = "#pragma once\n" + block.code
            rest += f'#include "{block.name}"\n'
        elif block.name or re.search(r"\bint main\(", block.text):
            sources.append(block.code)
        elif re.search(r"^\s*(#include|ACCEL_KERNEL|ACCEL_PREBUILT)", block.text, re.MULTILINE):
            rest += block.code
        else:
            rest += FUNCTION.format(line=block.line, code=block.code)
    if rest:
        sources.append("#include <accel/accel.hpp>\n" + rest)
    files |= {f"source_{number}.cpp": code for number, code in enumerate(sources)}
    for name, code in files.items():
        (folder / name).write_text(code, encoding="utf-8")
    return [folder / name for name in files if name.endswith(".cpp")]


def compiles(blocks: list[Block], compiler: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        sources = write_files(blocks, Path(folder))
        command = [*compiler, "-std=c++20", "-fsyntax-only", AS_SOURCES, *map(str, sources)]
        return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    root = Path(sys.argv[1])
    results: list[bool] = []
    for page in [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
        if blocks := blocks_of(page):
            results.append(compiles(blocks, sys.argv[2:]))
            verdict = "ok" if results[-1] else "FAILED"
            print(f"{page.relative_to(root)}: {len(blocks)} blocks, {verdict}", flush=True)
    if not results:
        sys.exit(f"no C++ blocks were found under {root}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
