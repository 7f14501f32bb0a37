// Machines that are full, that have an integrated GPU or a display, or whose driver has habits.
#include "harness.hpp"
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <thread>

using namespace accel;
using namespace accel::standin;

namespace {

constexpr std::size_t machine_memory = std::size_t{64} << 20;

/// Takes all the free memory, and drops it into accel's cache.
void fill_the_cache(const Device& device) {
    std::vector<Buffer<char>> held;
    for (std::size_t size = 1 << 20; size >= 512; size /= 2) {
        while (device.memory_usage().value().free >= size) {
            held.push_back(device.allocate<char>(size, uninitialized).value());
        }
    }
    REQUIRE(device.memory_usage().value().free == 0);
}

Result<> run_with_a_heap(const Stream& stream, Buffer<int>& values) {
    ACCEL_TRY(launch<use_services>(stream, Threads{1}, values, [](int x) { return x + 1; }));
    return stream.wait();
}

std::size_t drivers_stack_size() {
    std::size_t bytes = 0;
    REQUIRE(call_standin(standin_symbol("cuCtxGetLimit"), &bytes, 0) == 0);
    return bytes;
}

} // namespace

TEST_CASE("a stream, a first launch and a module all get the memory that the cache holds") {
    expect_clean([] {
        control().memory = machine_memory;
        const Device device = Device::open(device_id(0)).value();
        device.set_print_sink([](std::string_view) {}).value();
        auto values = device.upload(std::vector{1}).value();
        fill_the_cache(device);
        const Stream stream = device.create_stream().value();
        fill_the_cache(device);
        run_with_a_heap(stream, values).value();
        REQUIRE(values.download().value()[0] == 2);
        fill_the_cache(device);
        REQUIRE(Module::load_file(device, foreign_path()).value().kernels().size() == 1);
    });
}

TEST_CASE("a heap that does not fit is an error, though the stream has dropped memory pending") {
    expect_clean([] {
        control().memory = machine_memory;
        const Device device = Device::open(device_id(0)).value();
        device.set_print_sink([](std::string_view) {}).value();
        device.set_heap({.size = machine_memory / 2}).value();
        const Stream stream = device.create_stream().value();
        auto values = device.upload(std::vector{1}).value();
        auto held = device.allocate<char>(machine_memory * 3 / 4, uninitialized).value();
        stream.then([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }).value();
        fill(stream, device.allocate<int>(1000, uninitialized).value(), 1).value();
        require_error(run_with_a_heap(stream, values), ErrorKind::out_of_memory, "set_heap");
        held = {};
        run_with_a_heap(stream, values).value();
        REQUIRE(values.download().value()[0] == 2);
    });
}

TEST_CASE("one kernel's load is that of its whole file") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        attributes<add_index>(device).value();
        const std::uint64_t found = control().functions_found;
        require_error(run<give_up>(device, Threads{1}), ErrorKind::panic, "on purpose");
        REQUIRE(control().functions_found == found);
    });
}

TEST_CASE("a kernel's large frame raises the stack's limit, and never lowers the program's own") {
    if (is_hip()) {
        MESSAGE(
            "skipped: on HIP the frame is added in the code object, which only the emulator runs");
        return;
    }
    for (const std::size_t own_limit : {1024U, 65536U}) {
        expect_clean([own_limit] {
            control().frame_bytes = 4096;
            const Device device = Device::open(device_id(0)).value();
            make_current(0);
            REQUIRE(call_standin(standin_symbol("cuCtxSetLimit"), 0, own_limit) == 0);
            attributes<add_index>(device).value();
            REQUIRE(drivers_stack_size() == std::max<std::size_t>(own_limit, 1024 + 4096));
        });
    }
}

TEST_CASE("a driver may fork while it starts") {
    expect_clean([] {
        control().forks_at_start = true;
        REQUIRE(Device::open(device_id(0)).value().info().id == device_id(0));
        REQUIRE_FALSE(control().forks_at_start);
    });
}

TEST_CASE("a kernel that the display's watchdog ends is not blamed on a pointer") {
    expect_clean([] {
        control().allow_leaks = true;
        const Stream stream = Device::open(device_id(0)).value().create_stream().value();
        control().fail_symbol = is_hip() ? "hipStreamSynchronize" : "cuStreamSynchronize";
        control().fail_code = 702;
        const Result<> waited = stream.wait();
        require_error(waited, ErrorKind::device_lost, "watchdog");
        REQUIRE_FALSE(contains(waited.error().message(), "pointer"));
    });
}

TEST_CASE("a discrete GPU is preferred to an integrated one, and that to the CPU") {
    for (const unsigned integrated : {0b01U, 0b11U}) {
        expect_clean([integrated] {
            control().integrated = integrated;
            const Device device = Device::open().value();
            REQUIRE(Device::list().front().id == device.info().id);
            // The other vendor's GPU may be real.
            if (contains(device.name(), "stand-in") || device.info().backend == Backend::cpu) {
                REQUIRE(device.info().id == device_id(integrated == 0b01U ? 1 : 0));
            }
        });
    }
}
