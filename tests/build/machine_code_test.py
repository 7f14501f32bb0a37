"""What no emulator shows, in the code of each default architecture."""

import os
import re
from pathlib import Path

from probe import LIBRARY, ProbeTest
from project import BACKENDS, main, require, run

LLVM = Path(os.environ["ACCEL_LLVM_DIR"])
LLVM_RELEASE = int(os.environ["ACCEL_LLVM_RELEASE"] or 0)
DEFAULTS = """
    set(ACCEL_CUDA_ARCHITECTURES ${ACCEL_DEFAULT_CUDA_ARCHITECTURES})
    set(ACCEL_HIP_ARCHITECTURES ${ACCEL_DEFAULT_HIP_ARCHITECTURES} gfx11-generic)"""
KERNELS = """
    #include <accel/matrix.hpp>
    #include <array>
    #include <atomic>
    // The load between the data and the flag is what makes LLVM drop its wait.
    inline void hand_over(int* data, const unsigned* next, unsigned* flag) {
        const auto i = accel::index();
        data[i] = 42;
        if (const unsigned turn = next[i]; turn != 0) {
            accel::atomic_store(flag[i], turn, accel::Order::release);
        }
    }
    ACCEL_KERNEL(hand_over);
    inline void hand_over_in_std(int* data, const unsigned* next, unsigned* flag) {
        const auto i = accel::index();
        data[i] = 42;
        if (const unsigned turn = next[i]; turn != 0) {
            std::atomic_ref(flag[i]).fetch_add(turn, std::memory_order_release);
        }
    }
    ACCEL_KERNEL(hand_over_in_std);
    inline void add_up(float* sum) { accel::atomic_add<accel::Scope::system>(*sum, 1.0F); }
    ACCEL_KERNEL(add_up);
    inline void look_up(const int* at, std::array<float, 256> table, float* out) {
        out[accel::index()] = table[at[accel::index()]];
    }
    ACCEL_KERNEL(look_up);
    template <class T>
    void square(accel::Span2D<const T> tile, accel::Span2D<float> out) {
        accel::MatrixSum sum;
        sum.multiply_add(accel::MatrixA<T>(tile, 0, 0), accel::MatrixB<T>(tile, 0, 0));
        sum.store(out, 0, 0);
    }
    ACCEL_KERNEL(square<accel::Half>);
    ACCEL_KERNEL(square<accel::BFloat16>);
    inline void kernel(int (**call)()) { accel::println("{}", *new int((*call)())); }"""


class MachineCode(ProbeTest):
    def setUp(self) -> None:
        self.build(KERNELS, DEFAULTS + LIBRARY)

    def amd_code(self) -> dict[str, str]:
        require("hip")
        return {p.stem: run(LLVM / "llvm-objdump", "-d", p) for p in self.built("*.hsaco")}

    def test_the_defaults_cover_the_common_gpus_and_a_generic_target_is_taken(self) -> None:
        expected = {"sm_75", "sm_80", "sm_90"} if "cuda" in BACKENDS else set()
        if "hip" in BACKENDS:
            names = ["90a", "942", "1030", "1100", "1101", "1102", "1103", "1150", "1151"]
            names += ["950"] * (LLVM_RELEASE >= 20) + ["1200", "1201"] * (LLVM_RELEASE >= 21)
            expected |= {f"gfx{name}" for name in [*names, "11-generic"]}
        images = [path for path in self.built("*") if path.suffix in (".ptx", ".hsaco")]
        self.assertEqual({image.stem for image in images}, expected)
        library = (self.consumer.binary / "probe/libprobe.a").read_bytes()
        self.assertTrue(all(image.read_bytes() in library for image in images))

    def test_no_store_follows_a_write_back_without_a_wait(self) -> None:
        waits = r"s_waitcnt vmcnt\(0\)|s_wait_store\w+ 0x0"
        steps = rf"\b(buffer_wbl2|global_wb|{waits}|\w+_(?:store|atomic)_)"
        for name, code in self.amd_code().items():
            found = re.findall(steps, code)
            after = [b for a, b in zip(found, found[1:], strict=False) if "_wb" in a]
            self.assertEqual([step for step in after if "s_wait" not in step], [], name)
            self.assertEqual(bool(after), name.startswith(("gfx9", "gfx12")), name)

    def test_no_kernel_asks_for_a_service_of_the_runtime(self) -> None:
        require("hip")
        for image in self.built("*.hsaco"):
            notes = run(LLVM / "llvm-readelf", "--notes", image)
            self.assertIn("amdhsa.kernels", notes)
            self.assertNotRegex(notes, "hidden_(hostcall|heap|printf)", image.name)

    def test_a_float_is_added_in_a_loop_where_the_instruction_can_be_lost(self) -> None:
        for name, code in self.amd_code().items():
            (add_up,) = re.findall(r"<_Z6add_upPf>:.*?s_endpgm", code)
            # These do the addition themselves on any memory.
            if name not in ("gfx942", "gfx950"):
                self.assertIn("atomic_cmpswap", add_up, name)

    def test_rdna_4_waits_for_its_scalar_registers(self) -> None:
        code = self.amd_code()
        if "gfx1201" not in code:
            self.skipTest("this LLVM leaves gfx1201 out")
        self.assertIn("s_wait_alu", code["gfx1201"])

    def test_tiles_are_multiplied_by_matrix_cores_where_there_are_any(self) -> None:
        for ptx in self.built("*.ptx") if "cuda" in BACKENDS else []:
            types = set(re.findall(r"mma\.sync\S+\.f32\.(b?f16)", ptx.read_text()))
            self.assertEqual(types, {"f16"} if ptx.stem == "sm_75" else {"f16", "bf16"}, ptx.name)
        for name, code in self.amd_code().items():
            unit = "mfma" if name.startswith("gfx9") else "wmma"
            types = set(re.findall(rf"v_{unit}_f32_16x16x16_?(b?f16)", code))
            self.assertEqual(types, set() if name == "gfx1030" else {"f16", "bf16"}, name)

    def test_a_table_among_the_arguments_is_read_in_place(self) -> None:
        for ptx in self.built("*.ptx") if "cuda" in BACKENDS else []:
            (code,) = re.findall(r"\.entry _Z7look_up.*?\n}\n", ptx.read_text(), re.DOTALL)
            self.assertNotIn(".local", code, ptx.name)
        for name, listing in self.amd_code().items():
            (code,) = re.findall(r"<_Z7look_up\w+>:.*?s_endpgm", listing)
            self.assertNotRegex(code, "scratch_|buffer_store", name)


if __name__ == "__main__":
    main()
