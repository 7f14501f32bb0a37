// Handles and results at the edges of their lives: moved from, temporary, or no one object at all.
#include "vendor.hpp"

#include "kernels/plain.hpp"

namespace conformance {
namespace {

TEST_CASE("moved from: each call of a device is an error or gives nothing") {
    const Device gone = moved_from(device());
    auto out = zeros<int>(4);
    std::vector<int> host(4);
    CHECK((gone.info().id.empty() && gone.name().empty() && gone.architecture().empty()));
    CHECK(gone.native_handle() == nullptr);
    CHECK(gone != device());
    invalid(gone.allocate<int>(4), {"moved"});
    invalid(gone.upload(host), {"moved"});
    invalid(gone.register_host(host), {"moved"});
    invalid(gone.adopt_buffer(out.data(), 4), {"moved"});
    invalid(gone.memory_usage(), {"moved"});
    invalid(gone.trim(), {"moved"});
    invalid(gone.create_stream(), {"moved"});
    invalid(gone.adopt_stream(new_stream().native_handle()), {"moved"});
    invalid(gone.wait(), {"moved"});
    invalid(gone.set_print_sink(nullptr), {"moved"});
    invalid(gone.set_heap({}), {"moved"});
    invalid(gone.reset_heap(), {"moved"});
    invalid(gone.heap_usage(), {"moved"});
    invalid(gone.set_stack_size(4096), {"moved"});
    invalid(run<kernels::iota>(gone, Threads{4}, out, 0), {"moved"});
    invalid(attributes<kernels::iota>(gone), {"moved"});
    invalid(occupancy<kernels::iota>(gone, Block{32}), {"moved"});
    invalid(Graph::record(gone, [](Stream&) -> Result<> { return success(); }), {"moved"});
    invalid(Module::load(gone, std::string_view("an image")), {"moved"});
    invalid(Profile::start(gone), {"moved"});
    const ProfileRange range(gone, "nowhere");
}

TEST_CASE("moved from: each call of a stream is an error or gives nothing") {
    const Stream live = new_stream();
    const Stream gone = moved_from(live);
    auto out = zeros<int>(4);
    std::vector<int> host(4);
    CHECK(gone.native_handle() == nullptr);
    CHECK(gone.device().info().id.empty());
    invalid(gone.wait(), {"moved"});
    invalid(gone.is_done(), {"moved"});
    invalid(gone.record(), {"moved"});
    invalid(gone.wait_for(must(live.record())), {"moved"});
    invalid(gone.future(), {"moved"});
    invalid(gone.then([] {}), {"moved"});
    invalid(gone.use(out), {"moved"});
    invalid(gone.allocate<int>(4), {"moved"});
    invalid(fill(gone, out, 1), {"moved"});
    invalid(copy(gone, host, out), {"moved"});
    invalid(copy(gone, out, {}, host, {}, {.width = 2, .height = 2}), {"moved"});
    invalid(launch<kernels::iota>(gone, Threads{4}, out, 0), {"moved"});
    must(live.wait());
}

TEST_CASE("moved from: each call of an event, a future, a graph or a linker is an error") {
    const Stream stream = new_stream();
    const Event event = must(stream.record());
    invalid(moved_from(event).wait(), {"moved"});
    invalid(moved_from(event).is_done(), {"moved"});
    invalid(moved_from(event).seconds_since(event), {"moved"});
    invalid(event.seconds_since(moved_from(event)), {"moved"});
    invalid(stream.wait_for(moved_from(event)), {"moved"});

    const Future future = moved_from(must(stream.future()));
    CHECK((future.is_ready() && future.await_ready()));
    invalid(future.get(), {"moved"});

    const Graph graph =
        must(Graph::record(device(), [](Stream&) -> Result<> { return success(); }));
    invalid(moved_from(graph).run(), {"moved"});
    invalid(moved_from(graph).launch(stream), {"moved"});
    invalid(graph.launch(moved_from(stream)), {"moved"});

    Linker linker = moved_from(Linker(device()));
    invalid(linker.add(std::string_view("an image")), {"moved"});
    invalid(linker.link(), {"moved"});
}

TEST_CASE("result: the value or error of a temporary outlives it") {
    const auto buffer = must(device().upload(sequence(100)));
    REQUIRE(!std::is_reference_v<decltype(buffer.download().value())>);
    REQUIRE(!std::is_reference_v<decltype(buffer.view(0, 101).error())>);
    std::vector<int> seen;
    for (const int value : buffer.download().value()) {
        seen.push_back(value);
    }
    CHECK(seen == sequence(100));
    const Error& error = buffer.view(0, 101).error();
    check_contains(error.message(), {"101"});

    auto named = buffer.download();
    named.value().clear();
    CHECK(named.value().empty());
}

TEST_CASE("interop: the per-thread stream is refused, since each thread has another") {
    if (skipped(!device().info().capabilities.native_handles,
                "the backend has no native handles")) {
        return;
    }
    invalid(device().adopt_stream(per_thread_stream()), {"per-thread"});
}

} // namespace
} // namespace conformance
