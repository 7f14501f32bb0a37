// What accel has to get right about the real HIP runtime, beyond what every backend shares.
#include "../../../backends/hip/hip_stacks.hpp"
#include "code/image/image.hpp"
#include "kernels.hpp"
#include "support.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <optional>

namespace accel::testing {
namespace {

/// Restores the default.
struct StackSetting {
    explicit StackSetting(std::size_t bytes) { device().set_stack_size(bytes).value(); }
    StackSetting(const StackSetting&) = delete;
    StackSetting& operator=(const StackSetting&) = delete;
    ~StackSetting() { CHECK(device().set_stack_size(1024).has_value()); }
};

/// Each level takes about 80 bytes of stack.
void check_recursion(const Module& module, const char* kernel, unsigned depth) {
    auto out = zeros<unsigned>(1);
    const auto found = module.kernel<void(unsigned*, unsigned)>(kernel).value();
    found.run(Shape{Grid{1}, Block{1}}, out, depth).value();
    CHECK(out.download().value()[0] == depth * (depth + 1) / 2);
}

TEST_CASE("stack: by default it holds some recursion, beyond the kernel's own frame") {
    on_every_image([](const Module& module) {
        check_recursion(module, "recurse", 100);
        check_recursion(module, "recurse_under_large_frame", 100);
    });
}

TEST_CASE("stack: a large size is honoured") {
    const StackSetting large(65536);
    on_every_image([](const Module& module) {
        check_recursion(module, "recurse", 600);
        check_recursion(module, "recurse_under_large_frame", 600);
    });
}

TEST_CASE("stack: after a kernel is loaded, a larger size is honoured or refused") {
    on_every_image([](const Module& module) {
        CHECK(device().set_stack_size(12 << 10).has_value());
        if (const Result<> enlarged = device().set_stack_size(65536); enlarged) {
            check_recursion(module, "recurse_under_large_frame", 600);
        } else {
            CHECK(contains(enlarged.error().message(), "set the size before the first launch"));
        }
        device().set_stack_size(1024).value();
    });
}

TEST_CASE("stack: a size that leaves no room for a kernel's frame is refused") {
    CHECK(device().set_stack_size(1 << 20).has_error());
    const StackSetting large(120'000);
    const auto module = Module::load_file(device(), image_paths()[0]);
    REQUIRE(module.has_error());
    CHECK(contains(module.error().message(), "recurse_under_large_frame needs"));
}

TEST_CASE("stack: where HIP applies its limit correctly, a kernel still follows it") {
    const auto file = detail::read_image_file(image_paths()[0]).value();
    const auto sized = detail::hip::size_stacks(file, {.trusts_limit = true}).value();
    const auto stack = std::ranges::find(sized.stacks, "recurse_under_large_frame",
                                         &detail::hip::KernelStack::kernel);
    REQUIRE(stack != sized.stacks.end());
    CHECK(stack->frame_bytes >= 20'000);
    CHECK(stack->follows_limit);
    // The flag is still there for a second pass to find.
    CHECK(detail::hip::size_stacks(sized.bytes, {}).value().stacks.size() == sized.stacks.size());
}

// From here on a kernel with such a stack stays loaded, so the tests that enlarge it come first.
TEST_CASE("stack: it holds a large frame behind a virtual call") {
    auto out = zeros<int>(1);
    run<look_up>(device(), Threads{1}, out, true, 599).value();
    CHECK(out.download().value()[0] == 599);
}

TEST_CASE("fill: only the range is written, at any alignment") {
    using Triple = std::array<unsigned char, 3>;
    constexpr Triple before{9, 9, 9};
    constexpr Triple value{1, 2, 3};
    auto triples = zeros<Triple>(16);
    for (std::size_t first = 0; first < 8; ++first) {
        for (const std::size_t count : {1U, 2U, 5U}) {
            std::vector expected(16, before);
            copy(expected, triples).value();
            fill(triples.view(first, count).value(), value).value();
            std::fill_n(&expected[first], count, value);
            REQUIRE(triples.download().value() == expected);
        }
    }
}

/// Holds up every hardware queue that the user's streams of these priorities can get.
class HeldStreams {
public:
    explicit HeldStreams(std::initializer_list<Priority> priorities) {
        const std::span flag = flag_.host_span().value();
        // A time limit, so that a call which does wait fails the test and does not hang it.
        opener_ = std::async(std::launch::async, [flag, done = done_.get_future()] {
            const auto status = done.wait_for(std::chrono::seconds(30));
            std::atomic_ref(flag[0]).store(1);
            return status == std::future_status::ready;
        });
        for (const Priority priority : priorities) {
            for (int i = 0; i < 8; ++i) {
                streams.push_back(device().create_stream(priority).value());
                launch<wait_for_host>(streams.back(), Threads{1}, Span(flag)).value();
            }
        }
    }

    /// Returns whether they were still held.
    bool release() {
        done_.set_value();
        const bool were_held = opener_.get();
        device().wait().value();
        return were_held;
    }

    std::vector<Stream> streams;

private:
    Buffer<int> flag_ = zeros<int>(1, Memory::pinned);
    std::future<bool> opener_;
    std::promise<void> done_;
};

void check_set_up_passes(std::initializer_list<Priority> priorities) {
    std::string text;
    device().set_print_sink([&](std::string_view piece) { text += piece; }).value();
    HeldStreams held(priorities);

    auto out = zeros<int>(1);
    const std::vector large(2 << 20, 7);
    auto uploaded = device().upload(large).value();
    fill(uploaded.view(0, 1).value(), 8).value();
    const std::vector downloaded = uploaded.download().value();
    CHECK((downloaded.front() == 8 && downloaded.back() == 7));
    const Module module = Module::load_file(device(), image_paths()[0]).value();
    const auto ask = [] { return 42; };
    launch<use_services>(held.streams.back(), Threads{1}, out, ask).value();
    const Graph graph = Graph::record(device(), [&](Stream& stream) {
                            return launch<use_services>(stream, Threads{1}, out, ask);
                        }).value();
    graph.launch(held.streams.back()).value();

    CHECK(held.release());
    CHECK(out.download().value()[0] == 42);
    CHECK(text == "served\nserved\n");
    device().set_print_sink(nullptr).value();
}

TEST_CASE("streams: accel's own work never waits behind the user's, whatever their priorities") {
    check_set_up_passes({Priority::normal, Priority::low});
    check_set_up_passes({Priority::high, Priority::normal, Priority::low});
}

TEST_CASE("event: it can be waited for and timed after its stream has been dropped") {
    auto out = zeros<int>(1);
    std::optional stream = device().create_stream().value();
    const Event start = stream->record().value();
    launch<look_up>(*stream, Threads{1}, out, false, 5).value();
    const Event end = stream->record().value();
    stream.reset();
    end.wait().value();
    CHECK(end.seconds_since(start).value() > 0);
    device().create_stream().value().wait_for(end).value();
    CHECK(out.download().value()[0] == -5);
}

} // namespace
} // namespace accel::testing
