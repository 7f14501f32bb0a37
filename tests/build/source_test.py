"""accel built from source, in configurations other than this build's."""

import os
import shutil
from pathlib import Path

from project import CHECKOUT, CMAKE, ONE_OF_EACH, BuildTest, main, require, run

AS_SUBDIRECTORY = f"-DACCEL_CHECKOUT={CHECKOUT}"
CLANG = Path(os.environ["ACCEL_LLVM_DIR"], "clang++")
NO_CUDA = "-DACCEL_CUDA_INCLUDE_DIR=/nowhere"
NO_HIP = "-DACCEL_HIP_INCLUDE_DIR=/nowhere"


class BadSettings(BuildTest):
    def error(self, *options: str) -> str:
        (self.consumer.binary / "CMakeCache.txt").unlink(missing_ok=True)
        return self.consumer.configure(AS_SUBDIRECTORY, *options, succeeds=False)

    def test_unknown_backend(self) -> None:
        self.assertIn("It takes cuda, hip, cpu", self.error("-DACCEL_BACKEND=cdua"))

    def test_missing_sdk(self) -> None:
        self.assertIn("nvidia-cuda-toolkit", self.error("-DACCEL_BACKEND=cuda", NO_CUDA))
        self.assertIn("libamdhip64-dev", self.error("-DACCEL_BACKEND=hip", NO_HIP))

    def test_missing_or_old_clang(self) -> None:
        require("hip")
        old = self.folder / "clang++"
        self.assertIn("install clang-19", self.error(f"-DACCEL_CLANG={old}"))
        old.write_text("#!/bin/sh\necho clang version 14.0.6\n")
        old.chmod(0o755)
        error = self.error(f"-DACCEL_CLANG={old}")
        self.assertRegex(error, "is 'clang version 14.0.6'.*install clang-19")

    def test_bad_amd_settings(self) -> None:
        require("hip")
        self.assertIn("has 'gfx9000'", self.error("-DACCEL_HIP_ARCHITECTURES=gfx9000"))
        self.assertIn("takes auto, 4 or 5", self.error("-DACCEL_HIP_CODE_OBJECT=3"))

    def test_bad_nvidia_architecture(self) -> None:
        require("cuda")
        self.assertIn("sm_70 or later", self.error("-DACCEL_CUDA_ARCHITECTURES=sm_52"))


class OneGpuBackend(BuildTest):
    def check_alone(self, image: str, *options: str) -> None:
        debug = ("-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-g1")
        self.consumer.configure(*ONE_OF_EACH, *debug, *options)
        self.consumer.build("add")
        self.assertEqual(list(self.consumer.images("add")), [image])
        self.assertIn("ACCEL_BACKEND", self.consumer.run("add", "10", succeeds=False))


class CudaAlone(OneGpuBackend):
    def test_as_a_subdirectory_with_make(self) -> None:
        require("cuda", "make")
        copy = self.folder / "my accel"
        shutil.copytree(CHECKOUT, copy, ignore=ignore_outputs)
        options = (f"-DACCEL_CHECKOUT={copy}", "-GUnix Makefiles", "-DACCEL_BACKEND=cuda", NO_HIP)
        # With this macro, cuda.h renames many of the driver's calls.
        flags = f"{os.environ.get('CXXFLAGS', '')} -DCUDA_API_PER_THREAD_DEFAULT_STREAM"
        self.check_alone("sm_80.ptx", f"-DCMAKE_CXX_FLAGS={flags}", *options)


class HipAlone(OneGpuBackend):
    def test_with_clang(self) -> None:
        require("hip", "ninja")
        options = ["-GNinja", f"-DCMAKE_CXX_COMPILER={CLANG}", "-DACCEL_BACKEND=hip", NO_CUDA]
        options += [f"-DACCEL_CC={os.environ['ACCEL_CC']}", f"-DACCEL_CLANG={CLANG}"]
        options += ["-DCMAKE_UNITY_BUILD=OFF"]
        options += [f"-DCMAKE_PROJECT_accel_INCLUDE={CHECKOUT}/tests/build/precompile.cmake"]
        self.check_alone("gfx1100.hsaco", AS_SUBDIRECTORY, *options)
        self.assertFalse((self.consumer.binary / "accel_compiler").exists())


class CpuAlone(BuildTest):
    def test_fetched_then_installed_as_a_shared_library(self) -> None:
        require("git")
        if not (CHECKOUT / ".git").exists():
            self.skipTest("this needs a git checkout")
        self.consumer.configure(
            f"-DACCEL_GIT_URL={CHECKOUT.as_uri()}",
            f"-DACCEL_GIT_TAG={run('git', '-C', CHECKOUT, 'rev-parse', 'HEAD')}",
            "-DACCEL_BACKEND=cpu",
            "-DACCEL_CLANG=/nowhere",
            "-DACCEL_INSTALL=ON",
            "-DBUILD_SHARED_LIBS=ON",
        )
        self.check_add()

        prefix = self.folder / "prefix"
        self.consumer.build("all")
        run(CMAKE, "--install", self.consumer.binary, "--prefix", prefix)
        shutil.rmtree(self.consumer.binary)
        self.consumer.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_add()
        libraries = run("ldd", self.consumer.binary / "add")
        self.assertIn("libaccel_core.so", libraries)
        self.assertNotIn("libboost", libraries)


def ignore_outputs(folder: str, names: list[str]) -> list[str]:
    return [n for n in names if Path(folder) == CHECKOUT and n.startswith(("build", "."))]


if __name__ == "__main__":
    main()
