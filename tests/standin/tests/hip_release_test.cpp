// The habits and faults of particular releases of HIP, most of which cannot be installed here. The
// stand-in ends the process if accel makes a call that the release gets wrong.
#include "harness.hpp"
#include "kernels.hpp"

#ifdef TEST_HIP
#include "../../../backends/hip/hip_api.hpp"
#include "../../../backends/hip/hip_no_gpu.hpp"
#endif

#include <accel/accel.hpp>

#include <filesystem>
#include <fstream>

using namespace accel;
using namespace accel::standin;

#ifdef TEST_HIP
namespace {

bool skipped_unless(bool applies) {
    if (!applies) {
        MESSAGE("skipped: this is about another driver");
    }
    return !applies;
}

template <class... Args>
void call_hip(const char* symbol, Args... args) {
    REQUIRE(call_standin(standin_symbol(symbol), args...) == 0);
}

void* create_native_stream() {
    void* stream = nullptr;
    call_hip("hipStreamCreateWithFlags", &stream, 1U);
    return stream;
}

/// A folder that stands for the root of a machine.
struct FakeRoot {
    FakeRoot() { REQUIRE(mkdtemp(path.data()) != nullptr); }
    FakeRoot(const FakeRoot&) = delete;
    FakeRoot& operator=(const FakeRoot&) = delete;
    ~FakeRoot() { std::filesystem::remove_all(path); }

    void write(const std::string& name, const std::string& text = "") const {
        std::filesystem::create_directories(std::filesystem::path(path + name).parent_path());
        std::ofstream(path + name) << text;
    }

    std::string path = std::filesystem::temp_directory_path() / "accel-XXXXXX";
};

} // namespace

TEST_CASE("a short fill writes only its range, at any alignment") {
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        auto bytes = device.allocate<char>(16).value();
        for (std::size_t first = 0; first < 8; ++first) {
            for (std::size_t count = 1; count < 8; ++count) {
                fill(bytes, '.').value();
                fill(bytes.view(first, count).value(), '\xe9').value();
                const auto got = bytes.download().value();
                REQUIRE(std::string(got.begin(), got.end()) ==
                        std::string(16, '.').replace(first, count, count, '\xe9'));
            }
        }
    });
}

TEST_CASE("a borrowed stream may be destroyed while accel still holds markers of its work") {
    if (skipped_unless(standin_name() == "hip6")) {
        return;
    }
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        auto values = device.allocate<int>(4).value();
        void* native = create_native_stream();
        fill(device.borrow_stream(native).value(), values, 7).value();
        const Event event = device.borrow_stream(native).value().record().value();
        call_hip("hipStreamSynchronize", native);
        call_hip("hipStreamDestroy", native);
        REQUIRE(values.download().value() == std::vector(4, 7));
        REQUIRE(event.is_done().value());
        device.wait().value();
    });
}

TEST_CASE("an event is not looked up in the driver once its stream is gone") {
    if (skipped_unless(is_hip())) {
        return;
    }
    expect_clean([] {
        const auto driver = detail::backend_table[1].load().value()->open(0).value();
        auto* const gone = driver->create_stream(0).value();
        auto* const other = driver->create_stream(0).value();
        auto* const event = driver->create_event(false).value();
        driver->record(event, gone).value();
        driver->wait(gone).value();
        // Core checks first that the work is pending, but another thread may drop the stream then.
        driver->destroy(gone).value();
        driver->wait(event).value();
        REQUIRE(driver->is_done(event).value());
        driver->order_after(other, event).value();
        driver->destroy(event).value();
        driver->destroy(other).value();
    });
}

TEST_CASE("from 6.4 to 7.0, a graph with a fill or a heap is issued step by step") {
    if (skipped_unless(standin_name() == "hip6")) {
        return;
    }
    for (const int version : {60'342'134, 60'443'482, 70'051'831, 70'125'424}) {
        expect_clean([version] {
            control().hip_version = version;
            const Device device = Device::open(device_id(0)).value();
            device.set_print_sink([](std::string_view) {}).value();
            auto values = device.allocate<int>(3).value();
            auto copied = device.allocate<int>(3).value();
            const auto replay = [&](const auto& body) {
                Graph::record(device, body).value().run().value();
            };
            const auto twice = [](int x) { return 2 * x; };
            replay([&](Stream& stream) { return fill(stream, values, 21); });
            replay([&](Stream& s) { return launch<use_services>(s, Threads{3}, values, twice); });
            const bool is_faulty = version > 60'400'000 && version < 70'100'000;
            REQUIRE(control().graph_launches == (is_faulty ? 0 : 2));
            replay([&](Stream& stream) { return copy(stream, values, copied); });
            REQUIRE(control().graph_launches == (is_faulty ? 1 : 3));
            REQUIRE(copied.download().value() == std::vector(3, 42));
        });
    }
}

TEST_CASE("from 6.4 to 7.0, a fill joins the program's own graph as copies") {
    if (skipped_unless(standin_name() == "hip6")) {
        return;
    }
    expect_clean([] {
        control().hip_version = 70'051'831;
        const Device device = Device::open(device_id(0)).value();
        auto values = device.allocate<int>(1003).value();
        void* native = create_native_stream();
        void* graph = nullptr;
        void* executable = nullptr;
        call_hip("hipStreamBeginCapture", native, 2);
        fill(device.borrow_stream(native).value(), values.view(1, 1001).value(), -123'456'789)
            .value();
        call_hip("hipStreamEndCapture", native, &graph);
        call_hip("hipGraphInstantiate", &executable, graph, nullptr, nullptr, std::size_t{0});
        call_hip("hipGraphLaunch", executable, native);
        call_hip("hipStreamSynchronize", native);
        std::vector expected(1003, -123'456'789);
        expected.front() = expected.back() = 0;
        REQUIRE(values.download().value() == expected);
        call_hip("hipGraphExecDestroy", executable);
        call_hip("hipGraphDestroy", graph);
        call_hip("hipStreamDestroy", native);
    });
}

TEST_CASE("a graph whose capture another thread spoils still runs, and is captured the next time") {
    if (skipped_unless(standin_name() == "hip6")) {
        return;
    }
    expect_clean([] {
        const Device device = Device::open(device_id(0)).value();
        auto values = device.allocate<int>(2).value();
        const Graph graph = Graph::record(device, [&](Stream& stream) {
                                return launch<add_index>(stream, Threads{2}, values);
                            }).value();
        control().fail_code = hipErrorStreamCaptureInvalidated;
        control().fail_symbol = "hipStreamEndCapture";
        graph.run().value();
        REQUIRE(control().graph_launches == 0);
        control().fail_symbol = nullptr;
        graph.run().value();
        REQUIRE(control().graph_launches == 1);
        REQUIRE(values.download().value() == std::vector{0, 2});
    });
}

TEST_CASE("accel's failures and queries leave nothing for the program's hipGetLastError") {
    if (skipped_unless(is_hip())) {
        return;
    }
    for (const int version : {0, 70'125'424}) {
        expect_clean([version] {
            control().hip_version = standin_name() == "hip6" ? version : 0;
            control().memory = 64 << 20;
            const Device device = Device::open(device_id(0)).value();
            // The second fits only once the first has left the cache.
            device.allocate<char>(7 << 20, uninitialized).value();
            const auto held = device.allocate<char>(60 << 20, uninitialized).value();
            call_hip("hipGetLastError");
            const std::vector<int> plain(4);
            REQUIRE_FALSE(
                run<add_index>(device, Threads{1}, Span(const_cast<int*>(plain.data()), 4)));
            call_hip("hipGetLastError");

            std::atomic<bool> is_open = false;
            const Stream stream = device.create_stream().value();
            stream.then([&] { is_open.wait(false); }).value();
            REQUIRE_FALSE(stream.is_done().value());
            call_hip("hipGetLastError");
            is_open = true;
            is_open.notify_all();
            stream.wait().value();
        });
    }
}

TEST_CASE("an integrated GPU may allocate more than the total that its driver gives") {
    if (skipped_unless(is_hip())) {
        return;
    }
    expect_clean([] {
        control().memory = 64 << 20;
        control().stated_memory = 16 << 20;
        const Device device = Device::open(device_id(0)).value();
        REQUIRE(device.allocate<char>(40 << 20, uninitialized).has_value());
        REQUIRE(device.allocate<char>(50 << 20, uninitialized).has_value());
        require_error(device.allocate<char>(80 << 20), ErrorKind::out_of_memory, "80 MiB");
    });
}

TEST_CASE("the driver is asked whether streams have priorities") {
    if (skipped_unless(is_hip())) {
        return;
    }
    for (const bool has_priorities : {true, false}) {
        expect_clean([has_priorities] {
            control().has_priorities = has_priorities;
            const Device device = Device::open(device_id(0)).value();
            REQUIRE(device.info().capabilities.stream_priorities == has_priorities);
            REQUIRE(device.create_stream(Priority::high).has_value());
        });
    }
}

TEST_CASE("ROCM_PATH wins over the loader's path, and a broken runtime there is not passed over") {
    if (skipped_unless(is_hip())) {
        return;
    }
    const FakeRoot rocm;
    const auto load = [&] {
        setenv("ROCM_PATH", rocm.path.c_str(), 1);
        return detail::hip::Api::load();
    };
    expect_clean([&] { REQUIRE_FALSE(load().value().path.starts_with(rocm.path)); });

    rocm.write("/lib/libamdhip64.so.5", "not a library");
    expect_clean([&] { require_error(load(), ErrorKind::driver, rocm.path); });

    const std::string chosen = rocm.path + "/lib/libamdhip64.so.5";
    std::filesystem::copy_file(FOREIGN_DIR "/../hip5/libamdhip64.so.5", chosen,
                               std::filesystem::copy_options::overwrite_existing);
    expect_clean([&] { REQUIRE(load().value().path == chosen); });
    // Unless the program has already loaded another.
    expect_clean([&] {
        control();
        REQUIRE(load().value().path != chosen);
    });
}

TEST_CASE("having no GPU is explained by what the kernel offers") {
    expect_clean([] {
        for (const char* name :
             {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
            unsetenv(name);
        }
        const FakeRoot root;
        const auto says = [&](const char* part) {
            return contains(detail::hip::why_no_gpu(root.path), part);
        };
        REQUIRE(says("there is no /dev/kfd"));
        root.write("/dev/dxg");
        REQUIRE((says("WSL 2") && !says("kfd")));
        std::filesystem::remove(root.path + "/dev/dxg");
        const std::string nodes = "/sys/class/kfd/kfd/topology/nodes/";
        root.write(nodes + "0/properties", "simd_count 0\ngfx_target_version 0\n");
        root.write(nodes + "1/properties", "simd_count 8\ngfx_target_version 90010\n");
        root.write(nodes + "2/properties", "gfx_target_version 110501\n");
        REQUIRE(says("container"));
        root.write("/dev/kfd");
        REQUIRE(says("(gfx90a, gfx1151) that this HIP runtime does not know"));
        setenv("HIP_VISIBLE_DEVICES", "3", 1);
        REQUIRE(says("HIP_VISIBLE_DEVICES='3' may hide"));
    });
}
#endif
