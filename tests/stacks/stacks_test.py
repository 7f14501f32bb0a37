"""Whether HIP will honour the stack's size, in the code of each default architecture.

Usage: stacks_test.py SIZE_STACKS LLVM_FOLDER IMAGE_FOLDER ARCHITECTURE...

LLVM's own tools read what the backend has written.
"""

import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

SIZE_STACKS, LLVM, IMAGES, *ARCHITECTURES = sys.argv[1:]
DYNAMIC_STACK_BIT = 11
FRAMES = {"call_through_pointer": 0, "call_under_large_frame": 20_000, "only_large_frame": 4000}


class Stack(NamedTuple):
    in_metadata: int
    in_descriptor: int
    is_dynamic: bool


def read(image: Path, *options: str) -> str:
    return subprocess.check_output([Path(LLVM, "llvm-readelf"), *options, image], text=True)


def stacks_of(image: Path) -> dict[str, Stack]:
    fields = r"\.private_segment_fixed_size: +(\d+).*?\.symbol: +(\S+)"
    symbols, contents = read(image, "--dyn-syms"), image.read_bytes()
    stacks = {}
    for size, symbol in re.findall(fields, read(image, "--notes"), re.DOTALL):
        # Descriptors lie in the first segment, where an address is also the offset in the file.
        [address] = re.findall(rf": ([\da-f]+) .* {symbol}$", symbols, re.MULTILINE)
        fixed, properties = struct.unpack_from("<4xI48xH", contents, int(address, 16))
        [name] = (name for name in FRAMES if name in symbol)
        stacks[name] = Stack(int(size), fixed, bool(properties >> DYNAMIC_STACK_BIT & 1))
    return stacks


class Stacks(unittest.TestCase):
    def check(self, image: Path, asked: int, expected: int) -> None:
        sized = Path(self.enterContext(tempfile.TemporaryDirectory()), "sized.hsaco")
        subprocess.run([SIZE_STACKS, image, sized, str(asked)], check=True)
        stacks = stacks_of(sized)
        self.assertEqual(stacks.keys(), FRAMES.keys())
        for name, stack in stacks.items():
            # HIP cuts the stack of a kernel that has the flag to 16 KiB.
            self.assertFalse(stack.is_dynamic, name)
            self.assertEqual(stack.in_metadata, stack.in_descriptor, name)
            needed = FRAMES[name] + (expected if name.startswith("call") else 0)
            self.assertIn(stack.in_metadata, range(needed, needed + 512), name)

    def test_a_kernel_that_calls_gets_its_frame_and_what_was_asked_for(self) -> None:
        for architecture in ARCHITECTURES:
            images = sorted(Path(IMAGES).rglob(f"{architecture}.hsaco"))
            self.assertEqual(len(images), 2, f"{architecture} in code object versions 4 and 5")
            for image in images:
                with self.subTest(image=image):
                    self.check(image, asked=1024, expected=16 << 10)
                    self.check(image, asked=100_000, expected=100_000)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
