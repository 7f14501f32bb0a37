// What the CUDA and HIP backends do by themselves.
#include "rig.hpp"

#include <numeric>

using namespace accel;
using namespace accel::detail;
using namespace accel::standin;

TEST_CASE("each release describes its devices through its own ABI") {
    expect_clean([] {
        Platform* platform = load_platform().value();
        const std::string name = standin_name();
        const int major = is_hip() ? name.back() - '0' : name == "cuda" ? 13 : 12;
        REQUIRE(platform->version().major == major);
        REQUIRE(platform->device_count() == 2);
        const DeviceInfo info = platform->describe(1).value();
        REQUIRE(contains(info.name, "stand-in"));
        REQUIRE(info.architecture == (is_hip() ? "gfx1100" : "sm_90"));
        REQUIRE(info.wave_size == 32);
        REQUIRE(info.limits.threads_per_block == 1024);
        REQUIRE((info.limits.threads_per_axis == UINT32_MAX) == is_hip());
        REQUIRE(info.capabilities.stack_size == (name != "hip5"));
        REQUIRE(info.capabilities.profiler == (name == "cuda"));
    });
}

TEST_CASE("a native context and a stream lead back to their device") {
    expect_clean([] {
        Rig rig;
        const auto other = rig.platform->open(0).value();
        REQUIRE(rig.platform->ordinal_of(rig.driver->interop()->native_context()).value() == 1);
        REQUIRE(rig.platform->ordinal_of(other->interop()->native_context()).value() == 0);
        require_error(rig.platform->ordinal_of(&rig), ErrorKind::invalid_argument, "context");
        rig.driver->interop()->check_stream(rig.stream).value();
        require_error(other->interop()->check_stream(rig.stream), ErrorKind::invalid_argument,
                      "another device");
        rig.finish();
    });
}

TEST_CASE("rows are copied whether or not the driver takes their pitch") {
    for (const int max_pitch : {INT32_MAX, 8}) {
        expect_clean([max_pitch] {
            control().max_pitch = max_pitch;
            Rig rig;
            auto* const sent =
                static_cast<char*>(rig.driver->allocate(detail::MemoryKind::pinned, 12).value());
            std::iota(sent, sent + 12, 'a');
            std::string back(13, '.');
            rig.driver->copy(rig.stream, {rig.memory, sent, 3, Direction::to_device, 3, 64, 4})
                .value();
            rig.driver
                ->copy(rig.stream, {back.data(), rig.memory, 3, Direction::inferred, 3, 5, 64})
                .value();
            rig.finish();
            rig.driver->release(detail::MemoryKind::pinned, sent).value();
            REQUIRE(back == "abc..efg..ijk");
        });
    }
}

TEST_CASE("a vendor's code becomes a kind, and the error names the call") {
    expect_clean([] {
        Rig rig;
        control().fail_symbol = is_hip() ? "hipMalloc" : "cuMemAlloc_v2";
        // Before HIP 7, a fault ends the process and 719 means that a block is too large.
        const ErrorKind launch_failure =
            is_hip() ? ErrorKind::invalid_argument : ErrorKind::device_lost;
        for (const auto& [code, kind] : {std::pair{2, ErrorKind::out_of_memory},
                                         {200, ErrorKind::invalid_image},
                                         {700, ErrorKind::device_lost},
                                         {719, launch_failure},
                                         {801, ErrorKind::unsupported},
                                         {999, ErrorKind::driver}}) {
            control().fail_code = code;
            const auto memory = rig.driver->allocate(MemoryKind::device, 1);
            require_error(memory, kind, is_hip() ? "hipMalloc failed" : "cuMemAlloc failed");
            REQUIRE(memory.error().vendor_code() == code);
        }
        rig.finish();
    });
}

TEST_CASE("a callback runs after a fault") {
    expect_clean([] {
        Rig rig;
        std::atomic<bool> open = false;
        Callback gate([&](bool) { open.wait(false); });
        int runs = 0;
        bool completed = true;
        Callback after([&](bool done) {
            ++runs;
            completed = done;
        });
        control().fault_next_kernel = true;
        rig.driver->call_back(rig.stream, gate).value();
        rig.launch();
        rig.driver->call_back(rig.stream, after).value();
        open = true;
        open.notify_one();
        require_error(rig.driver->wait(rig.stream), ErrorKind::device_lost, "(700)");
        REQUIRE(runs == 1);
        // HIP tells a callback nothing of earlier failures.
        REQUIRE(completed == is_hip());
    });
}

TEST_CASE("an image too new for the driver is refused, and the next one loads") {
    expect_clean([] {
        Rig rig;
        if (is_hip()) {
            std::vector<std::byte> newer = rig.image;
            newer[8] = std::byte{5}; // EI_ABIVERSION of code object version 7
            require_error(rig.driver->modules()->load(newer, {}), ErrorKind::invalid_image,
                          "object's version");
        } else {
            constexpr char ptx[] = ".version 9.9\n.target sm_80\n.address_size 64\n";
            const auto loaded = rig.driver->modules()->load(std::as_bytes(std::span(ptx)), {});
            require_error(loaded, ErrorKind::invalid_image, "PTX 9.9");
            require_error(loaded, ErrorKind::invalid_image,
                          has_graphs() ? "CUDA 13.0" : "CUDA 12.0");
            require_error(loaded, ErrorKind::invalid_image, "\nUnsupported .version");
        }
        rig.driver->modules()->unload(rig.driver->modules()->load(rig.image, {}).value()).value();
        rig.finish();
    });
}
