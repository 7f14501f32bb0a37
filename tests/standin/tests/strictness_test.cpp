// Each of the stand-ins' checks fires. Otherwise a suite that passes on them would prove little.
#include "rig.hpp"

#include <pthread.h>

#include <cstdlib>
#include <thread>

using namespace accel;
using namespace accel::detail;
using namespace accel::standin;

namespace {

void expect_rig_violation(std::string_view cause, void (*misuse)(Rig&)) {
    expect_violation(cause, [misuse] {
        Rig rig;
        misuse(rig);
    });
}

} // namespace

TEST_CASE("correct use is no violation") {
    expect_clean([] {
        Rig rig;
        rig.launch();
        rig.finish();
    });
}

TEST_CASE("the wrong current device is a violation") {
    expect_rig_violation("a module of device 1 was used on device 0", [](Rig& rig) {
        (void)rig.platform->open(0).value()->modules()->function(rig.module, "touch");
    });
    expect_rig_violation("the wrong device is current", [](Rig& rig) {
        rig.memory = rig.platform->open(0).value()->allocate(MemoryKind::device, 8).value();
        rig.launch();
    });
}

TEST_CASE("a handle used after its end is a violation") {
    expect_rig_violation("a stream was used after its end", [](Rig& rig) {
        rig.driver->destroy(rig.stream).value();
        rig.launch();
    });
    expect_rig_violation("a function was used after its end", [](Rig& rig) {
        rig.driver->modules()->unload(rig.module).value();
        rig.launch();
    });
    expect_rig_violation("an allocation was used after its end", [](Rig& rig) {
        rig.free_memory();
        rig.free_memory();
    });
    expect_rig_violation("is freed", [](Rig& rig) {
        rig.free_memory();
        (void)rig.driver->fill(rig.stream, rig.memory, 0, 1, 1);
    });
}

TEST_CASE("ending what pending work uses is a violation, even if the work wins the race") {
    expect_rig_violation("allocation is still used by pending work", [](Rig& rig) {
        rig.launch();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        rig.free_memory();
    });
    expect_rig_violation("module is still used by pending work", [](Rig& rig) {
        rig.launch();
        (void)rig.driver->modules()->unload(rig.module);
    });
}

TEST_CASE("a leak at exit is a violation") {
    expect_rig_violation("leaked 1 x allocation, 1 x function, 1 x module, 1 x stream",
                         [](Rig&) {});
}

TEST_CASE("a call on a serving thread or in a callback is a violation") {
    expect_rig_violation("a thread that serves kernels", [](Rig& rig) {
        std::thread([&] {
            pthread_setname_np(pthread_self(), "accel-serve");
            rig.free_memory();
        }).join();
    });
    if (is_hip()) {
        // There accel runs a callback on a thread of its own, which the driver knows nothing of.
        return;
    }
    expect_rig_violation("inside a stream callback", [](Rig& rig) {
        Callback callback([&](bool) { (void)rig.driver->free_memory(); });
        rig.driver->call_back(rig.stream, callback).value();
        rig.finish();
    });
}

TEST_CASE("a call in a forked child is a violation") {
    expect_clean([] {
        Rig rig;
        rig.finish();
        const Ending ending = in_child([&] { (void)rig.driver->free_memory(); });
        REQUIRE(ending.status == violation_status);
        REQUIRE(contains(ending.output, "in a forked child"));
    });
}

TEST_CASE("sizes outside the limits are violations") {
    expect_rig_violation("zero bytes",
                         [](Rig& rig) { (void)rig.driver->allocate(MemoryKind::device, 0); });
    expect_rig_violation("past the end", [](Rig& rig) {
        (void)rig.driver->fill(rig.stream, rig.memory, 0, 1, Rig::bytes + 1);
    });
    expect_rig_violation("a grid of 0 x", [](Rig& rig) { rig.launch({0}); });
    expect_rig_violation("a grid of 1 x 65537", [](Rig& rig) { rig.launch({1, 65537}); });
    expect_rig_violation("a block of 64 x 32", [](Rig& rig) { rig.launch({}, {64, 32}); });
    expect_rig_violation("shared memory", [](Rig& rig) { rig.launch({}, {}, 65 << 10); });
    if (is_hip()) {
        expect_rig_violation("2^32 threads", [](Rig& rig) { rig.launch({1U << 22}, {1024}); });
    }
}

TEST_CASE("only HIP goes on reading an image") {
    const auto change_image = [] {
        Rig rig;
        rig.image[8] ^= std::byte{1};
        rig.finish();
    };
    if (is_hip()) {
        expect_violation("image was freed or changed", change_image);
    } else {
        expect_clean(change_image);
    }
}

TEST_CASE("a call after teardown is a violation on HIP, and returns 4 on CUDA") {
    const auto call_late = [] {
        static void* const count =
            standin_symbol(is_hip() ? "hipGetDeviceCount" : "cuDeviceGetCount");
        std::atexit([] {
            int devices = 0;
            std::_Exit(call_standin(count, &devices) == 4 ? 0 : 1);
        });
        Rig().finish();
    };
    if (is_hip()) {
        expect_violation("after its teardown", call_late);
    } else {
        expect_clean(call_late);
    }
}

TEST_CASE("a graph that outlives its memory is a violation") {
    const auto replay_late = [] {
        Rig rig;
        const auto issue = [&]() -> Result<> {
            rig.launch();
            return success();
        };
        if (rig.driver->graphs() == nullptr) {
            return rig.finish();
        }
        const GraphHandle graph = rig.driver->graphs()->capture(rig.stream, issue).value();
        rig.free_memory();
        (void)rig.driver->graphs()->replay(rig.stream, graph);
    };
    if (has_graphs()) {
        expect_violation("the graph uses", replay_late);
    } else {
        expect_clean(replay_late);
    }
}
