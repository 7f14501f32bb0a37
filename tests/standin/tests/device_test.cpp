// What takes two GPUs, or a view from inside the driver, to test through the public API.
#include "harness.hpp"
#include "kernels.hpp"
#include "workload.hpp"

#include <accel/accel.hpp>

#include <optional>
#include <thread>

using namespace accel;
using namespace accel::standin;
using Ints = std::vector<int>;

TEST_CASE("a driver without optional entry points still does the whole workload") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        run_workload(device).value();
        REQUIRE((control().graph_launches != 0) == has_graphs());
        if (standin_name() != "cuda") {
            require_error(Profile::start(device), ErrorKind::unsupported, device_id(0));
        }
        if (standin_name() == "hip5") {
            require_error(device.set_stack_size(4096), ErrorKind::unsupported, device_id(0));
        }
    });
}

TEST_CASE("the caller's context or device is left as it was found") {
    expect_clean([] {
        const int at_start = current_device();
        run_workload(Device::open(device_id(1)).value()).value();
        REQUIRE(current_device() == at_start);
        const Device device = Device::open(device_id(0)).value();
        for (const int ordinal : {1, 0}) {
            make_current(ordinal);
            run_workload(device).value();
            REQUIRE_FALSE(device.allocate<char>(std::size_t{1} << 40).has_value());
            REQUIRE(current_device() == ordinal);
        }
    });
}

TEST_CASE("two devices interleave on one thread, and end on another") {
    expect_clean([] {
        struct Side {
            Device device;
            Stream stream = device.create_stream().value();
            Buffer<int> values = device.allocate<int>(3).value();
        };
        Side a{Device::open(device_id(0)).value()};
        Side b{Device::open(device_id(1)).value()};
        for (int round = 0; round < 10; ++round) {
            launch<add_index>(a.stream, Threads{3}, a.values).value();
            b.stream.wait_for(a.stream.record().value()).value();
            copy(b.stream, a.values, b.values).value();
            launch<add_index>(b.stream, Threads{3}, b.values).value();
            copy(b.values, a.values).value();
        }
        REQUIRE(a.values.download().value() == Ints{0, 20, 40});
        require_error(run<add_index>(a.device, Threads{3}, b.values), ErrorKind::invalid_argument,
                      device_id(1));
        launch<add_index>(b.stream, Threads{3}, b.values).value();
        std::thread([first = std::move(a), second = std::move(b)] {}).join();
    });
}

TEST_CASE(
    "a copy between two GPUs is direct where the driver allows it, and else through the host") {
    enum class Driver { allows, forbids, fails };
    for (const Driver driver : {Driver::allows, Driver::forbids, Driver::fails}) {
        expect_clean([driver] {
            control().has_peers = driver != Driver::forbids;
            if (driver == Driver::fails) {
                control().fail_symbol =
                    is_hip() ? "hipDeviceEnablePeerAccess" : "cuCtxEnablePeerAccess";
            }
            const bool is_direct = driver == Driver::allows;
            const Device first = Device::open(device_id(0)).value();
            const Device second = Device::open(device_id(1)).value();
            const Stream stream = first.create_stream().value();
            auto from = first.upload(Ints{10, 20, 30, 40}).value();
            auto to = second.allocate<int>(4).value();
            launch<add_index>(stream, Threads{4}, from).value();
            copy(from, to).value();
            REQUIRE(to.download().value() == Ints{10, 21, 32, 43});
            copy(stream, to, Layout{1, 2}, from, Layout{0, 2}, Extent{1, 2}).value();
            REQUIRE(from.download().value() == Ints{21, 21, 43, 43});
            REQUIRE(control().peer_copies == (is_direct ? 2 : 0));
            REQUIRE(second.copies_directly_from(first).value() == is_direct);
        });
    }
}

TEST_CASE("a dropped buffer is neither freed nor reused under its kernel") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        const Stream stream = device.create_stream().value();
        const auto slowly = [] {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            return 7;
        };
        for (const bool trim : {false, true}) {
            launch<write_late>(stream, Threads{1}, View<int>(device.allocate<int>(1).value()),
                               slowly)
                .value();
            if (trim) {
                device.trim().value();
            }
            const auto next = device.upload(Ints{1}).value();
            stream.wait().value();
            REQUIRE(next.download().value() == Ints{1});
        }
    });
}

TEST_CASE("handles in static storage may outlive the driver") {
    expect_clean([] {
        control().allow_leaks = true;
        static std::optional<Stream> stream;
        static Buffer<int> values;
        stream = Device::open(device_id(1)).value().create_stream().value();
        values = stream->allocate<int>(3).value();
        launch<add_index>(*stream, Threads{3}, values).value();
    });
}

TEST_CASE("a forked child gets errors and never calls the driver") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        auto values = device.allocate<int>(3).value();
        const Ending ending = in_child([&] {
            REQUIRE_FALSE(run<add_index>(device, Threads{3}, values).has_value());
            REQUIRE_FALSE(Device::open(device_id(1)).has_value());
            values = {};
            // A leak checker would look for the parent's threads.
            std::_Exit(0);
        });
        REQUIRE_MESSAGE(ending.status == 0, ending.output);
        run<add_index>(device, Threads{3}, values).value();
    });
}
