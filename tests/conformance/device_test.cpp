// Opening devices, using them from any thread, and sharing them with the vendor's API.
#include "vendor.hpp"

#include "kernels/plain.hpp"

#include <sstream>

namespace conformance {
namespace {

/// Another device of the same backend, or else the CPU.
Device second_device() {
    for (const DeviceInfo& info : Device::list()) {
        if (info.backend == device().info().backend && info.id != device().info().id) {
            return must(Device::open(info.id));
        }
    }
    return must(Device::open("cpu"));
}

void use(const Device& chosen) {
    const Stream stream = must(chosen.create_stream());
    auto out = must(chosen.allocate<int>(50));
    must(launch<kernels::iota>(stream, Threads{50}, out, 1));
    must(must(stream.record()).wait());
    CHECK(contents(out) == sequence(50, 1));
    out = {};
    must(chosen.trim());
}

TEST_CASE("device: it describes itself, is listed, and opens as one object") {
    const DeviceInfo& info = device().info();
    CHECK(info.id.starts_with(to_string(info.backend)));
    CHECK((!info.name.empty() && !info.architecture.empty()));
    CHECK((info.memory > 0 && info.compute_units > 0 && info.limits.threads_per_block >= 256));
    CHECK((info.wave_size == 32 || info.wave_size == 64));
    if (const char* wave = std::getenv("ACCEL_CPU_WAVE_SIZE"); wave && machine() == Machine::cpu) {
        CHECK(std::to_string(info.wave_size) == wave);
    }
    CHECK(must(Device::open(info.id)) == device());
    CHECK(must(Device::open()) == device());
    const auto all = Device::list();
    CHECK(std::ranges::count(all, info.id, &DeviceInfo::id) == 1);
    CHECK(all.back().backend == Backend::cpu);
    for (const BackendInfo& backend : Device::backends()) {
        CHECK(backend.devices.empty() != backend.problem.empty());
        if (backend.devices.empty()) {
            CHECK(!Device::open(to_string(backend.backend)));
        }
    }
}

TEST_CASE("device: a wrong name is an error that says what there is") {
    invalid(Device::open("cdua"), {"cdua", "cuda", "hip", "cpu"});
    for (const char* name : {"cpu:", "cpu:x", "cpu:-1", "cpu:0:0", ":0", "cpu:1x"}) {
        INFO(std::string(name));
        invalid(Device::open(name), {name});
    }
    CHECK(!Device::open("cpu:18446744073709551616"));
    const std::string absent = to_string(device().info().backend) + std::string(":99");
    refused(Device::open(absent), ErrorKind::no_device, {absent});
}

TEST_CASE("device: an error writes its message to a stream") {
    std::ostringstream text;
    text << Error(ErrorKind::io, "the disk is full") << '!';
    CHECK(text.str() == "the disk is full!");
}

TEST_CASE("device: two devices interleave on one thread") {
    const std::array devices{device(), second_device()};
    const std::array streams{new_stream(), must(devices[1].create_stream())};
    std::array buffers{zeros<int>(40), must(devices[1].allocate<int>(40))};
    for (std::size_t i = 0; i < 10; ++i) {
        must(launch<kernels::increment<int>>(streams[i % 2], Threads{40}, buffers[i % 2], i));
    }
    CHECK(contents(buffers[0]) == std::vector<int>(40, 20));
    CHECK(contents(buffers[1]) == std::vector<int>(40, 25));
}

void drop_in_every_order(const std::string& id) {
    std::array order{0, 1, 2, 3};
    do {
        std::optional owner = must(Device::open(id));
        std::optional stream = must(owner->create_stream());
        auto buffer = must(owner->allocate<int>(10));
        std::optional<Event> event;
        std::thread([&] {
            CHECK(launch<kernels::iota>(*stream, Threads{10}, buffer, 0).has_value());
            event = stream->record().value();
        }).join();
        for (const int next : order) {
            std::thread([&] {
                if (next == 0) {
                    owner.reset();
                } else if (next == 1) {
                    stream.reset();
                } else if (next == 2) {
                    CHECK(buffer.download().value() == sequence(10));
                    buffer = {};
                } else {
                    CHECK(event->wait().has_value());
                    event.reset();
                }
            }).join();
        }
    } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("device: objects are used and dropped on fresh threads, in any order") {
    drop_in_every_order(device().info().id);
    // Nothing else holds this one open.
    const std::string other = second_device().info().id;
    drop_in_every_order(other);
}

TEST_CASE("interop: the caller's context is left as it was") {
    if (skipped(machine() == Machine::cpu, "the CPU has no contexts")) {
        return;
    }
    const Device other = second_device();
    const void* before = current();
    use(device());
    use(other);
    CHECK(current() == before);

    const Current chosen(other.info().backend == Backend::cpu ? device() : other);
    const void* during = current();
    use(device());
    CHECK(current() == during);
}

TEST_CASE("interop: native contexts, streams and pointers go both ways") {
    const Stream stream = new_stream();
    if (skipped(!device().info().capabilities.native_handles,
                "the backend has no native handles")) {
        CHECK(device().native_handle() == nullptr);
        CHECK(stream.native_handle() == nullptr);
        refused(device().adopt_stream(nullptr), ErrorKind::unsupported);
        return;
    }
    CHECK(must(Device::adopt(device().info().backend, device().native_handle())) == device());

    auto buffer = zeros<int>(64);
    delay(stream);
    {
        const Current chosen(device());
        call_vendor(is_cuda() ? "cuMemsetD32Async" : "hipMemsetD32Async", buffer.data(), 5,
                    buffer.size(), stream.native_handle());
    }
    must(stream.use(buffer));
    must(run<kernels::increment<int>>(device(), Threads{64}, buffer, 1));
    CHECK(contents(buffer) == std::vector<int>(64, 6));

    void* native = nullptr;
    const Current chosen(device());
    call_vendor(is_cuda() ? "cuStreamCreate" : "hipStreamCreateWithFlags", &native, 1U);
    {
        const Stream adopted = must(device().adopt_stream(native));
        CHECK(adopted.native_handle() == native);
        must(launch<kernels::iota>(adopted, Threads{65}, buffer, 0));
        refused(adopted.wait(), ErrorKind::panic, {"index 64"});
    }
    call_vendor(is_cuda() ? "cuStreamDestroy_v2" : "hipStreamDestroy", native);
}

TEST_CASE("interop: an adopted pointer is borrowed, and its end waits for its work") {
    auto owner = zeros<int>(20);
    const Stream stream = new_stream();
    {
        auto borrowed = must(device().adopt_buffer(owner.data() + 10, 10));
        delay(stream);
        must(launch<kernels::iota>(stream, Threads{10}, borrowed, 1));
    }
    CHECK(contents(must(owner.view(9, 11))) == sequence(11));
    invalid(device().adopt_buffer(static_cast<int*>(nullptr), 10));
}

TEST_CASE("interop: work runs inside a profile and named ranges") {
    const auto profile = Profile::start(device());
    if (device().info().capabilities.profiler) {
        must(profile);
    } else {
        refused(profile, ErrorKind::unsupported);
    }
    const ProfileRange outer(device(), "outer");
    const ProfileRange inner(device(), "inner");
    use(device());
}

} // namespace
} // namespace conformance
