"""What accel_add_kernels made of linking_test.cpp."""

import os
import re
from pathlib import Path

from project import BuildTest, main, require, run

PROGRAM = Path(os.environ["ACCEL_PROGRAM"])


def images(pattern: str) -> list[Path]:
    found = sorted(Path(os.environ["ACCEL_KERNELS"]).rglob(pattern))
    assert found, f"no {pattern} was built"
    return found


class Binaries(BuildTest):
    def test_no_vendor_library_is_linked(self) -> None:
        libraries = re.findall(r"(\S+) =>", run("ldd", PROGRAM))
        self.assertIn("libc.so.6", libraries)
        self.assertNotRegex(" ".join(libraries), "cuda|libnv|amd|libhip|hsa|roc|boost")

    def test_the_host_keeps_its_allocator_and_printf(self) -> None:
        (kernels,) = images("*.o")
        exported = run("nm", "--extern-only", "--defined-only", "--just-symbols", kernels).split()
        own = [name for name in exported if "asan_globals" not in name]
        self.assertTrue(own)
        self.assertTrue(all("added_by_accel_add_kernels" in name for name in own), own)

    def test_amd_kernels_ask_for_no_runtime_service(self) -> None:
        require("hip")
        for image in images("*.hsaco"):
            notes = run(Path(os.environ["ACCEL_LLVM_DIR"], "llvm-readelf"), "--notes", image)
            self.assertNotRegex(notes, "hidden_(hostcall|heap|printf)")
            bounds = re.findall(r"max_flat_workgroup_size: (\d+)", notes)
            self.assertCountEqual(bounds, ["64", "1024"])

    def test_entries_have_the_names_and_launch_bounds_of_their_kernels(self) -> None:
        require("cuda")
        for image in images("*.ptx"):
            entry = r"\.visible \.entry (\w+)\([^)]*\)\s*(?:\.maxntid (\d+))?"
            found = {run("c++filt", s): bound for s, bound in re.findall(entry, image.read_text())}
            expected = {
                "negate(accel::Span<int>)": "64",
                "negate(accel::Span<int>, in_bounds)": "64",
                "(anonymous namespace)::sort(accel::Span<int>, bool)": "",
            }
            self.assertEqual({name: found.get(name) for name in expected}, expected)


if __name__ == "__main__":
    main()
