// A driver that fails, through the public API.
#include "harness.hpp"
#include "kernels.hpp"
#include "workload.hpp"

#include <accel/accel.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <iostream>

using namespace accel;
using namespace accel::standin;

namespace {

bool is_one_of(std::string_view symbol, std::initializer_list<std::string_view> symbols) {
    return std::ranges::count(symbols, symbol) != 0;
}

/// When one of these fails on the way to a free, the free cannot be made.
bool selects_device(std::string_view symbol) {
    return is_one_of(symbol,
                     {"cuCtxGetCurrent", "cuCtxSetCurrent", "hipGetDevice", "hipSetDevice"});
}

/// The backends ignore a failure to tidy up after a call that worked.
bool only_tidies_up(std::string_view symbol) {
    return is_one_of(symbol, {"cuCtxSetCurrent", "hipSetDevice", "cuGraphDestroy",
                              "hipGraphDestroy", "cuLinkDestroy"});
}

using Workload = Result<> (*)(const Device&);

void fail_one_call(Workload workload, std::uint64_t number) {
    control().fail_number = number;
    {
        const auto device = Device::open(device_id(1));
        const Result<> result = device ? workload(device.value()) : device.error();
        control().fail_number = 0;
        const char* failed = control().failed;
        if (failed == nullptr) {
            result.value();
            std::cout << "every call was made\n";
            return;
        }
        std::cout << "failed " << failed << '\n';
        control().allow_leaks = selects_device(failed);
        if (result) {
            REQUIRE(only_tidies_up(failed));
        } else {
            INFO(result.error().message());
            REQUIRE(result.error().vendor_code() == control().fail_code);
        }
    }
    // The driver works again, and so must accel.
    const Device device = Device::open(device_id(1)).value();
    (void)device.wait();
    workload(device).value();
}

/// Returns how many calls the workload makes. With ACCEL_TEST_SMALL, only one in 13 fails.
std::uint64_t fail_each_call(Workload workload) {
    const std::uint64_t step = std::getenv("ACCEL_TEST_SMALL") != nullptr ? 13 : 1;
    std::uint64_t number = 1;
    for (int failures = 0; failures < 10; number += step) {
        const Ending ending = in_child([=] { fail_one_call(workload, number); });
        CHECK_MESSAGE(ending.status == 0, "call ", number, ": ", ending.output);
        failures += ending.status != 0 ? 1 : 0;
        if (contains(ending.output, "every call was made")) {
            break;
        }
    }
    return number;
}

/// Large enough that several threads share each direction.
Result<> copy_both_ways(const Device& device) {
    const std::vector<char> bytes(std::size_t{6} << 20, 'a');
    ACCEL_TRY(const auto buffer, device.upload(bytes));
    ACCEL_TRY(const auto back, buffer.download());
    REQUIRE(std::memcmp(back.data(), bytes.data(), bytes.size()) == 0);
    return device.wait();
}

} // namespace

TEST_CASE("each driver call of a full workload fails in turn") {
    CHECK(fail_each_call(run_workload) > 200);
}

TEST_CASE("each driver call of a large copy fails in turn") {
    CHECK(fail_each_call(copy_both_ways) > 40);
}

TEST_CASE("a driver without a GPU leaves the CPU as the default, and is an error when asked for") {
    expect_clean([] {
        control().device_count = 0;
        require_error(Device::open(device_id(0)), ErrorKind::no_device,
                      is_hip() ? "(100)" : "VISIBLE_DEVICES");
        // The other vendor's GPU may be real.
        REQUIRE_FALSE(contains(Device::open().value().name(), "stand-in"));
    });
}

TEST_CASE("a stub is no device") {
    expect_clean([] {
        control().fail_symbol = is_hip() ? "hipInit" : "cuInit";
        control().fail_code = is_hip() ? 100 : 34;
        require_error(Device::open(device_id(0)), ErrorKind::no_device,
                      is_hip() ? "hipInit" : "stub");
    });
}

TEST_CASE("a driver that is present but broken is never a silent move to the CPU") {
    for (const char* symbol : is_hip()
                                  ? std::array{"hipInit", "hipGetDeviceCount", "hipDeviceGetName"}
                                  : std::array{"cuInit", "cuDeviceGetCount", "cuDeviceGetName"}) {
        expect_clean([symbol] {
            control().fail_symbol = symbol;
            const auto device = Device::open();
            if (device) {
                // Only a real GPU of the other vendor may take its place.
                REQUIRE(device.value().info().backend != Backend::cpu);
            } else {
                require_error(device, ErrorKind::driver, symbol);
            }
            require_error(Device::open(device_id(0)), ErrorKind::driver, symbol);
            REQUIRE(Device::open("cpu").has_value());
        });
    }
}

TEST_CASE("running out of memory is an error that dropping a buffer cures") {
    expect_clean([] {
        constexpr std::size_t mebibyte = 1 << 20;
        control().memory = 256 * mebibyte;
        const Device device = Device::open(device_id(0)).value();
        auto held = device.allocate<char>(150 * mebibyte, uninitialized).value();
        require_error(device.allocate<char>(200 * mebibyte, uninitialized),
                      ErrorKind::out_of_memory, device_id(0));
        // The dropped block is too small to reuse, so it has to go back to the driver.
        held = {};
        held = device.allocate<char>(200 * mebibyte, uninitialized).value();
        held = {};
        run_workload(device).value();
    });
}

TEST_CASE("a lost device says so, after the text printed before it, and spares the other") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        const auto text = std::make_shared<std::string>();
        device.set_print_sink([text](std::string_view lines) { *text += lines; }).value();
        auto values = device.allocate<int>(4).value();
        const Stream stream = device.create_stream().value();

        control().fault_next_kernel = true;
        require_error(run<last_words>(device, Threads{1}), ErrorKind::device_lost, "lost");
        REQUIRE(*text == "last words\n");
        require_error(values.download(), ErrorKind::device_lost, device_id(0));
        require_error(launch<add_index>(stream, Threads{4}, values), ErrorKind::device_lost,
                      "lost");
        require_error(device.wait(), ErrorKind::device_lost, "lost");
        run_workload(Device::open(device_id(1)).value()).value();
    });
}

TEST_CASE("a future of work on a lost device gives the error") {
    expect_clean([] {
        const Stream stream = Device::open(device_id(0)).value().create_stream().value();
        auto values = stream.allocate<int>(1).value();
        const auto open = std::make_shared<std::atomic<bool>>(false);
        control().fault_next_kernel = true;
        launch<write_late>(stream, Threads{1}, values, [open] {
            open->wait(false);
            return 1;
        }).value();
        const Future future = stream.future().value();
        *open = true;
        open->notify_one();
        require_error(future.get(), ErrorKind::device_lost, "lost");
    });
}
