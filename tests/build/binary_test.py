"""What accel_add_kernels made of linking_test.cpp."""

import json
import os
import re
from pathlib import Path

from project import BACKENDS, BuildTest, main, require, run

PROGRAM = Path(os.environ["ACCEL_PROGRAM"])
KERNELS = Path(os.environ["ACCEL_KERNELS"])


def images(*suffixes: str) -> list[Path]:
    """Those of this configuration: the folder keeps what earlier ones built."""
    architectures = os.environ["ACCEL_ARCHITECTURES"].split(",")
    found = [p for p in KERNELS.rglob("*") if p.stem in architectures and p.suffix in suffixes]
    assert found, f"no {suffixes} was built"
    return found


class Binaries(BuildTest):
    def test_no_vendor_library_is_linked(self) -> None:
        libraries = re.findall(r"(\S+) =>", run("ldd", PROGRAM))
        self.assertIn("libc.so.6", libraries)
        self.assertNotRegex(" ".join(libraries), "cuda|libnv|amd|libhip|hsa|roc|boost")

    def test_the_host_keeps_its_allocator_and_printf(self) -> None:
        (kernels,) = KERNELS.rglob("linking_test_*.o")
        exported = run("nm", "--extern-only", "--defined-only", "--just-symbols", kernels).split()
        own = [name for name in exported if "asan_globals" not in name]
        self.assertTrue(own)
        self.assertTrue(all("added_by_accel_add_kernels" in name for name in own), own)

    def test_amd_kernels_ask_for_no_runtime_service(self) -> None:
        require("hip")
        for image in images(".hsaco"):
            notes = run(Path(os.environ["ACCEL_LLVM_DIR"], "llvm-readelf"), "--notes", image)
            self.assertNotRegex(notes, "hidden_(hostcall|heap|printf)")
            bounds = re.findall(r"max_flat_workgroup_size: (\d+)", notes)
            self.assertCountEqual(bounds, ["64", "64", "64", "1024", "1024"])

    def test_entries_have_the_names_and_launch_bounds_of_their_kernels(self) -> None:
        require("cuda")
        for image in images(".ptx"):
            entry = r"\.visible \.entry (\w+)\([^)]*\)\s*(?:\.maxntid (\d+))?"
            found = {run("c++filt", s): bound for s, bound in re.findall(entry, image.read_text())}
            expected = {
                "negate(accel::Span<int>)": "64",
                "negate(accel::Span<int>, lean)": "64",
                "(anonymous namespace)::sort(accel::Span<int>, bool)": "",
            }
            self.assertEqual({name: found.get(name) for name in expected}, expected)

    def inspect(self, *arguments: str | Path, succeeds: bool = True) -> str:
        if not os.environ["ACCEL_TOOL"] or BACKENDS == ["cpu"]:
            self.skipTest("this needs the accel command and a GPU backend")
        return run(os.environ["ACCEL_TOOL"], "inspect", *arguments, succeeds=succeeds)

    def test_inspect_lists_the_kernels_of_a_stripped_program(self) -> None:
        stripped = self.folder / "stripped"
        run("strip", PROGRAM, "-o", stripped)
        self.assertRegex(
            self.inspect(stripped),
            r"kernel negate\(accel::Span<int> values\) at \S+/linking_test.cpp:7, for blocks of at "
            r"most 64 threads cpu: no services.*(cubin|code object): no services, \d+ registers",
        )
        (file,) = json.loads(self.inspect("--json", stripped))["kernel_files"]
        kernels = {kernel["name"]: kernel for kernel in file["kernels"]}
        self.assertEqual(list(kernels), ["negate", "(anonymous namespace)::sort", "chatter"])
        self.assertEqual(
            [(p["name"], p["kind"], p["element"]) for p in kernels["chatter"]["parameters"]],
            [
                ("values", "span", {"type": "double", "bytes": 8, "const": True}),
                ("kept", "pointer", {"type": "int*", "bytes": 8, "const": False}),
                ("ask", "host function", None),
            ],
        )
        built = images(".ptx", ".cubin", ".hsaco")
        for name, services in {"negate": [], "chatter": ["text", "heap"]}.items():
            found = [form["services"] for form in kernels[name]["forms"]]
            self.assertEqual(found, [services] * (len(built) + 1))

    def test_inspect_names_a_damaged_bundle_and_one_of_another_release(self) -> None:
        whole = PROGRAM.read_bytes()
        start = next(re.finditer(rb"accel-cc[\x01-\x1f]\0\0\0", whole)).start()
        for offset, expected in {
            8: "another release of accel",
            15: "damaged",
            24: "damaged",
        }.items():
            damaged = self.folder / "damaged"
            damaged.write_bytes(whole[: start + offset] + b"\xff" * 3 + whole[start + offset + 3 :])
            self.assertIn(expected, self.inspect(damaged, succeeds=False))


if __name__ == "__main__":
    main()
