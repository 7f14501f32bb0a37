"""The package that this build installs, as a user's project sees it."""

import os
import re
import shutil
from pathlib import Path

from project import BACKENDS, CHECKOUT, CMAKE, ONE_OF_EACH, BuildTest, main, require, run

BUILD = Path(os.environ["ACCEL_BUILD"])


class Installed(BuildTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        require("cpu")
        super().setUpClass()
        run(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first place")
        cls.prefix = (cls.folder / "first place").rename(cls.folder / "second place")
        cls.consumer.configure(f"-DCMAKE_PREFIX_PATH={cls.prefix}", *ONE_OF_EACH)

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

        self.consumer.configure(
            f"-DCMAKE_PREFIX_PATH={prefixes[0]}", "-GUnix Makefiles", *ONE_OF_EACH
        )
        self.check_add()
        self.assertEqual(len(self.consumer.images("add")), len(BACKENDS) - 1)


if __name__ == "__main__":
    main()
