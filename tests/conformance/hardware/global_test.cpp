#include "../support.hpp"

#include "kernels.hpp"

namespace conformance {

TEST_CASE("a global's view is in order with its file's kernels, on any stream and in a graph") {
    const View<hardware::Settings> settings = must(global<hardware::settings>(device()));
    CHECK(must(settings.read(0)).scale == 2);
    const Stream setter = new_stream();
    const Stream runner = new_stream();
    auto values = must(device().upload(std::vector{1}));

    delay(runner);
    must(launch<hardware::apply_settings>(runner, Threads{1}, values));
    // The fill has to wait for that kernel, and the next kernel for the fill.
    must(fill(setter, settings, {10, 0}));
    delay(setter);
    must(fill(setter, settings, {100, 5}));
    must(launch<hardware::apply_settings>(runner, Threads{1}, values));
    CHECK(must(values.read(0)) == 305);

    const auto graph = must(Graph::record(device(), [&](Stream& stream) {
        return launch<hardware::apply_settings>(stream, Threads{1}, values);
    }));
    delay(setter);
    must(fill(setter, settings, {1, -5}));
    must(graph.launch(runner));
    CHECK(must(values.read(0)) == 300);
}

} // namespace conformance
