// Calls for a program that owns the streams and the memory, and cannot afford a wait: borrowing,
// being captured into its graphs, and loading kernels ahead of time.
#include "loading.hpp"
#include "process.hpp"
#include "vendor.hpp"

#include "kernels/heap.hpp"
#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <accel/algorithms.hpp>

namespace conformance {
namespace {

bool lacks_native_streams() {
    return skipped(!device().info().capabilities.native_handles,
                   "the backend has no native handles");
}

/// A stream of the program's own. The device is current while it lives.
class NativeStream {
public:
    NativeStream() {
        call_vendor(is_cuda() ? "cuStreamCreate" : "hipStreamCreateWithFlags", &handle, 1U);
    }
    NativeStream(const NativeStream&) = delete;
    NativeStream& operator=(const NativeStream&) = delete;
    ~NativeStream() { call_vendor(is_cuda() ? "cuStreamDestroy_v2" : "hipStreamDestroy", handle); }

    [[nodiscard]] Stream borrow() const { return must(device().borrow_stream(handle)); }

    void* handle = nullptr;

private:
    Current current_{device()};
};

/// A graph of the program's own, captured from what `body` puts on the stream.
class NativeGraph {
public:
    NativeGraph(const NativeStream& stream, const std::function<void()>& body)
        : stream_(stream.handle) {
        // The global mode forbids the most. The stand-ins have only the relaxed one.
        const int mode = machine() == Machine::gpu ? 0 : 2;
        call_vendor(is_cuda() ? "cuStreamBeginCapture_v2" : "hipStreamBeginCapture", stream_, mode);
        CHECK_NOTHROW(body());
        call_vendor(is_cuda() ? "cuStreamEndCapture" : "hipStreamEndCapture", stream_, &graph_);
        REQUIRE(graph_ != nullptr);
        if (is_cuda()) {
            call_vendor("cuGraphInstantiateWithFlags", &executable_, graph_, 0ULL);
        } else {
            void* const none = nullptr;
            call_vendor("hipGraphInstantiate", &executable_, graph_, none, none, std::size_t{0});
        }
    }
    NativeGraph(const NativeGraph&) = delete;
    NativeGraph& operator=(const NativeGraph&) = delete;
    ~NativeGraph() {
        call_vendor(is_cuda() ? "cuGraphExecDestroy" : "hipGraphExecDestroy", executable_);
        call_vendor(is_cuda() ? "cuGraphDestroy" : "hipGraphDestroy", graph_);
    }

    void replay() const {
        call_vendor(is_cuda() ? "cuGraphLaunch" : "hipGraphLaunch", executable_, stream_);
    }

private:
    void* stream_;
    void* graph_ = nullptr;
    void* executable_ = nullptr;
};

bool cannot_capture() {
    if (lacks_native_streams()) {
        return true;
    }
    int version = 0;
    if (!is_cuda()) {
        call_vendor("hipRuntimeGetVersion", &version);
    }
    return skipped(!is_cuda() && version < 60'000'000, "HIP 5 cannot capture launches");
}

TEST_CASE("borrow: what cannot be borrowed is an error") {
    invalid(device().borrow_buffer(static_cast<int*>(nullptr), 10));
    auto owner = zeros<int>(4);
    invalid(device().borrow_buffer(owner.data(), SIZE_MAX));
    invalid(moved_from(device()).borrow_buffer(owner.data(), 4), {"moved"});
    invalid(moved_from(device()).borrow_stream(nullptr), {"moved"});
    if (device().info().capabilities.native_handles) {
        invalid(device().borrow_stream(per_thread_stream()), {"per-thread"});
    } else {
        refused(device().borrow_stream(nullptr), ErrorKind::unsupported);
    }
}

TEST_CASE("borrow: a buffer's drop does not wait for its work") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    auto owner = zeros<int>(20);
    const Stream stream = new_stream();
    must(launch<kernels::iota>(stream, Threads{1}, owner, 0));
    must(stream.wait());
    Gate gate(stream);
    must(launch<kernels::iota>(stream, Threads{10},
                               must(device().borrow_buffer(owner.data() + 10, 10)), 1));
    CHECK(!must(stream.is_done()));
    gate.open();
    must(stream.wait());
    CHECK(contents(must(owner.view(9, 11))) == sequence(11));
}

TEST_CASE("borrow: each call can borrow a busy stream, the default one too, and never waits") {
    if (lacks_native_streams() ||
        skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    const NativeStream native;
    for (void* handle : {native.handle, static_cast<void*>(nullptr)}) {
        auto owner = zeros<int>(16);
        const auto call = [&] {
            const Stream stream = must(device().borrow_stream(handle));
            CHECK(stream.native_handle() == handle);
            const View<int> values = must(device().borrow_buffer(owner.data(), 16));
            must(launch<kernels::add>(stream, Threads{16}, values, values, values));
        };
        const Stream watcher = must(device().borrow_stream(handle));
        call();
        must(watcher.wait());

        Gate gate(watcher);
        call_vendor(is_cuda() ? "cuMemsetD32Async" : "hipMemsetD32Async", owner.data(), 5,
                    owner.size(), handle);
        for (int i = 0; i < 3; ++i) {
            call();
        }
        CHECK(!must(watcher.is_done()));
        gate.open();
        must(watcher.wait());
        CHECK(contents(owner) == std::vector<int>(16, 40));
    }
}

TEST_CASE("borrow: a panic comes from a later borrow of the stream, or from the device") {
    if (lacks_native_streams()) {
        return;
    }
    const NativeStream native;
    const auto fail = [&](int number) {
        must(launch<kernels::fail_at>(native.borrow(), Threads{1}, 0, kernels::Failure::panic,
                                      number, Buffer<int>()));
    };
    fail(1);
    refused(native.borrow().wait(), ErrorKind::panic, {"bad 1 "});
    must(native.borrow().wait());
    fail(2);
    refused(device().wait(), ErrorKind::panic, {"bad 2 "});
    must(native.borrow().wait());
    must(device().wait());
}

TEST_CASE("capture: a first launch, a fill, a copy and an allocation join the program's graph") {
    if (cannot_capture() || ran_in_new_process()) {
        return;
    }
    const NativeStream native;
    auto total = zeros<int>(16);
    auto step = zeros<int>(16);
    Buffer<int> scratch;
    const NativeGraph graph(native, [&] {
        const Stream stream = native.borrow();
        const View<int> sums = must(device().borrow_buffer(total.data(), 16));
        const View<int> steps = must(device().borrow_buffer(step.data(), 16));
        scratch = must(stream.allocate<int>(16));
        must(fill(stream, steps, 3));
        must(launch<kernels::add>(stream, Threads{16}, scratch, steps, scratch));
        must(launch<kernels::add>(stream, Threads{16}, scratch, sums, steps));
        must(copy(stream, steps, sums));
    });
    for (int replays = 0; replays < 3; ++replays) {
        must(native.borrow().wait());
        CHECK(contents(total) == std::vector<int>(16, 3 * replays));
        graph.replay();
    }
    must(native.borrow().wait());
}

TEST_CASE("capture: a scan and a reduce of many tiles are right in each replay") {
    if (cannot_capture() ||
        skipped(machine() == Machine::emulator, "the emulator would take minutes")) {
        return;
    }
    constexpr int size = 50'000;
    const NativeStream native;
    auto values = zeros<int>(size);
    auto sums = zeros<int>(size);
    auto greatest = zeros<int>(1);
    const NativeGraph graph(native, [&] {
        must(inclusive_scan(native.borrow(), values, sums));
        must(reduce(native.borrow(), sums, greatest, 0, Max{}));
    });
    for (int value = 1; value <= 3; ++value) {
        must(fill(values, value));
        graph.replay();
        must(native.borrow().wait());
        CHECK(contents(sums)[size / 2] == (size / 2 + 1) * value);
        CHECK(contents(greatest)[0] == size * value);
    }
}

TEST_CASE("capture: each replay prints and panics") {
    if (cannot_capture()) {
        return;
    }
    const NativeStream native;
    auto owner = zeros<int>(2);
    const NativeGraph graph(native, [&] {
        must(launch<kernels::print_then_panic>(native.borrow(), Threads{1}, 3, 0,
                                               must(device().borrow_buffer(owner.data(), 2))));
    });
    must(native.borrow().wait());
    for (int replay = 0; replay < 3; ++replay) {
        const Capture capture;
        graph.replay();
        if (replay == 1) {
            // The device cannot see the replay, so the program waits for it.
            call_vendor(is_cuda() ? "cuStreamSynchronize" : "hipStreamSynchronize", native.handle);
        }
        refused(replay == 1 ? device().wait() : native.borrow().wait(), ErrorKind::panic,
                {"victim 0"});
        check_lines(capture.text, 1, 3);
        must(native.borrow().wait());
    }
}

TEST_CASE("capture: what cannot be captured is refused, and the capture goes on") {
    if (cannot_capture()) {
        return;
    }
    const auto check_refused = [](const auto& result, Place place = Place::here()) {
        const bool unsupported = !result && result.error().kind() == ErrorKind::unsupported;
        refused(result, unsupported ? ErrorKind::unsupported : ErrorKind::invalid_argument,
                {"captur"}, place);
    };
    const NativeStream native;
    auto out = zeros<int>(4);
    auto sums = zeros<u64>(1);
    auto blocks = zeros<char*>(1);
    const Stream other = new_stream();
    const Event event = must(other.record());
    const Graph own =
        must(Graph::record(device(), [&](Stream& recording) { return fill(recording, out, 9); }));
    const NativeGraph graph(native, [&] {
        const Stream stream = native.borrow();
        check_refused(
            launch<kernels::take>(stream, Threads{1}, kernels::Form::array, 8, 1, blocks));
        check_refused(
            launch<kernels::ask_host>(stream, Threads{1}, [](u64 i, u32) { return i; }, 1, sums));
        check_refused(stream.then([] {}));
        check_refused(stream.wait());
        check_refused(stream.future());
        check_refused(stream.record());
        check_refused(stream.wait_for(event));
        check_refused(own.launch(stream));
        must(launch<kernels::iota>(stream, Threads{4}, out, 1));
    });
    graph.replay();
    must(native.borrow().wait());
    CHECK(contents(out) == sequence(4, 1));
}

TEST_CASE("loading: after preload, the first launch from a file waits for no running kernel") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait") ||
        ran_in_new_process({"CUDA_MODULE_LOADING=LAZY"})) {
        return;
    }
    invalid(moved_from(device()).preload<kernels::iota>(), {"moved"});
    must(device().preload<kernels::print_lines, kernels::add>());
    auto out = zeros<int>(4);
    check_launches_beside_a_kernel(
        [&](const Stream& stream) { return launch<kernels::iota>(stream, Threads{4}, out, 1); });
    CHECK(contents(out) == sequence(4, 1));
}

} // namespace
} // namespace conformance
