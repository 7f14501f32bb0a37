"""The package that this build installs, as a user's project sees it."""

import os
import re
import shutil
from pathlib import Path

from project import BACKENDS, CHECKOUT, CMAKE, NO_GPU, ONE_OF_EACH, BuildTest, main, require, run

BUILD = Path(os.environ["ACCEL_BUILD"])
LLVM_RELEASE = int(os.environ["ACCEL_LLVM_RELEASE"] or 0)


class Installed(BuildTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        require("cpu")
        super().setUpClass()
        run(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first place")
        cls.prefix = (cls.folder / "first place").rename(cls.folder / "second place")
        cls.consumer.configure(f"-DCMAKE_PREFIX_PATH={cls.prefix}", *ONE_OF_EACH)

    def refusal(self, code: str) -> str:
        if BACKENDS == ["cpu"]:
            self.skipTest("this needs a GPU backend")
        kernel_file = f"#include <accel/kernel.hpp>\n{code}\nACCEL_KERNEL(kernel);\n"
        (self.consumer.source / "refused.hpp").write_text(kernel_file)
        output = self.consumer.build("refused", succeeds=False)
        self.assertIn("refused.hpp: error:", output)
        return output

    def test_add_runs_from_a_moved_package(self) -> None:
        self.check_add()
        # A checkout in /accel must not be taken for the end of a path such as share/accel.
        checkout = rf"(?<![\w}}]){re.escape(str(CHECKOUT))}\b"
        for file in self.prefix.rglob("*.cmake"):
            self.assertNotRegex(file.read_text(), checkout, file)

    def test_editing_a_header_rebuilds_every_form(self) -> None:
        header = self.consumer.binary / "settings/offset.hpp"
        header.parent.mkdir()
        header.write_text("constexpr int offset = 100;\n")
        self.consumer.build("inherits")
        self.assertEqual(self.consumer.run("inherits"), "310")
        before = self.consumer.images("inherits")
        self.assertEqual(len(before), len(BACKENDS) - 1)
        self.assertNotIn("Building", self.consumer.build("inherits"))

        header.write_text("constexpr int offset = 200;\n")
        self.consumer.build("inherits")
        self.assertEqual(self.consumer.run("inherits"), "610")
        program = (self.consumer.binary / "inherits").read_bytes()
        for name, image in self.consumer.images("inherits").items():
            self.assertTrue(image != before[name] and image in program, name)

    def test_a_program_with_debug_containers_works(self) -> None:
        self.consumer.build("debug_containers")
        output = self.consumer.run("debug_containers")
        self.assertRegex(
            output,
            r"^debug mode; downloaded 30 10 20; (listed \w+:\d+; )*listed cpu:0; "
            r"(backend (cuda|hip) has[^;]*; )*backend cpu has cpu:0; linking is unsupported;$",
        )

    def test_kernels_build_with_the_headers_of_glibc_2_41(self) -> None:
        if BACKENDS == ["cpu"]:
            self.skipTest("this needs a GPU backend")
        self.consumer.build("new_glibc")
        self.assertEqual(len(self.consumer.images("new_glibc")), len(BACKENDS) - 1)
        self.assertEqual(self.consumer.run("new_glibc"), "7")

    def test_missing_definitions_are_named(self) -> None:
        output = self.refusal("""
            namespace far { int away(float); extern int count; }
            inline void kernel(int* out) { *out = far::away(1) + far::count; }""")
        self.assertIn("far::away(float)", output)
        self.assertIn("far::count", output)

    def test_a_file_stream_is_named(self) -> None:
        output = self.refusal("""
            #include <fstream>
            inline void kernel() { std::ofstream("log").put('x'); }""")
        self.assertRegex(output, r"std::(__basic_file|basic_filebuf)<char[^(]*>::open")

    def test_a_global_constructor_is_refused(self) -> None:
        output = self.refusal("""
            #include <vector>
            inline std::vector<int> table(3);
            inline void kernel(int* out) { *out = table[1]; }""")
        self.assertIn("the global variable table needs a constructor", output)

    def test_address_sanitizer_names_the_line_of_a_bad_write(self) -> None:
        if "-fsanitize" in os.environ.get("CXXFLAGS", ""):
            self.skipTest("this build has sanitizers of its own")
        self.consumer.build("overflow")
        lines = (self.consumer.source / "overflow.cpp").read_text().splitlines()
        line = next(n for n, text in enumerate(lines, 1) if "the faulty line" in text)
        report = self.consumer.run("overflow", succeeds=False)
        self.assertRegex(report, rf"WRITE of size 4 .*? #0 [^#]*overflow\.cpp:{line}\b")


class Packed(BuildTest):
    def test_the_deb_and_the_tarball_hold_a_working_package(self) -> None:
        require("cpu", "dpkg-deb", "make")
        run(
            Path(CMAKE).with_name("cpack"),
            "--config",
            BUILD / "CPackConfig.cmake",
            "-B",
            self.folder,
        )
        (deb,) = self.folder.glob("*.deb")
        (tarball,) = self.folder.glob("*.tar.gz")
        self.assertIn("libboost-dev", run("dpkg-deb", "--field", deb, "Depends"))
        run("dpkg-deb", "--extract", deb, self.folder / "deb")
        shutil.unpack_archive(tarball, self.folder / "tar")
        prefixes = [next((self.folder / kind).iterdir()) for kind in ("deb", "tar")]
        self.assertEqual(*({p.relative_to(top) for p in top.rglob("*")} for top in prefixes))

        self.consumer.configure(f"-DCMAKE_PREFIX_PATH={prefixes[0]}", "-GUnix Makefiles", *NO_GPU)
        self.check_add()


class DefaultArchitectures(BuildTest):
    def test_each_is_embedded(self) -> None:
        require("cpu")
        run(CMAKE, "--install", BUILD, "--prefix", self.folder / "prefix")
        self.consumer.configure(f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}")
        self.check_add()
        expected = {"sm_75.ptx", "sm_80.ptx", "sm_90.ptx"} if "cuda" in BACKENDS else set()
        if "hip" in BACKENDS:
            names = ["90a", "942", "1030", "1100", "1101", "1102", "1103", "1150", "1151"]
            names += ["950"] * (LLVM_RELEASE >= 20) + ["1200", "1201"] * (LLVM_RELEASE >= 21)
            expected |= {f"gfx{name}.hsaco" for name in names}
        images = self.consumer.images("add")
        self.assertEqual(set(images), expected)
        program = (self.consumer.binary / "add").read_bytes()
        self.assertTrue(all(image in program for image in images.values()))


if __name__ == "__main__":
    main()
