// What the body of Graph::record may do: use threads, throw and allocate.
#include "support.hpp"

#include "kernels/plain.hpp"

#include <filesystem>

namespace conformance {
namespace {

TEST_CASE("recording: several threads share the stream, and each keeps its order") {
    const int rounds = static_cast<int>(scaled(400, 100, 4));
    auto total = zeros<int>(1);
    auto last = zeros<int>(4);
    const Graph graph = must(Graph::record(device(), [&](Stream& recording) -> Result<> {
        on_threads(4, [&](int thread) {
            const auto mine = must(last.view(static_cast<std::size_t>(thread), 1));
            for (int round = 1; round <= rounds; ++round) {
                must(launch<kernels::increment<int>>(recording, Threads{1}, total, 1));
                must(fill(recording, mine, round));
                std::this_thread::yield();
            }
        });
        return success();
    }));
    must(graph.run());
    CHECK(contents(total)[0] == 4 * rounds);
    CHECK(contents(last) == std::vector<int>(4, rounds));
}

TEST_CASE("recording: nothing is lost or leaked when threads record as fast as they can") {
    const long rounds = scaled(30'000, 30'000, 2000);
    const auto token = std::make_shared<int>();
    std::optional graph = must(Graph::record(device(), [&](Stream& recording) -> Result<> {
        on_threads(4, [&](int) {
            for (long round = 0; round < rounds; ++round) {
                must(recording.then([token] {}));
            }
        });
        return success();
    }));
    CHECK(token.use_count() == 1 + 4 * rounds);
    graph.reset();
    CHECK(token.use_count() == 1);
}

template <class Thrown>
void check_propagates(const Thrown& thrown) {
    auto out = zeros<int>(4);
    std::optional<Stream> escaped;
    const auto body = [&](Stream& recording) -> Result<> {
        escaped = recording;
        ACCEL_TRY(fill(recording, out, 1));
        throw thrown;
    };
    CHECK_THROWS_AS(static_cast<void>(Graph::record(device(), body)), Thrown);
    invalid(fill(*escaped, out, 2));
    CHECK(contents(out) == std::vector<int>(4));
}

TEST_CASE("recording: an exception of the body propagates, and ends the recording") {
    const std::error_code code = std::make_error_code(std::errc::no_such_file_or_directory);
    check_propagates(std::filesystem::filesystem_error("no weights", code));
    check_propagates(std::system_error(code));
    check_propagates(std::bad_alloc());
    check_propagates(std::length_error("too long"));
    check_propagates(Exception(Error(ErrorKind::io, "mine")));
    check_propagates(7);
}

TEST_CASE("recording: an allocation is made once, and zeroed then and in each replay") {
    for (const Memory memory : memory_kinds()) {
        INFO("memory kind ", static_cast<int>(memory));
        // The pool will hand this memory out again, and it is not zero.
        must(device().upload(sequence(48, 1), memory));
        Buffer<int> scratch;
        const Graph graph = must(Graph::record(device(), [&](Stream& recording) -> Result<> {
            ACCEL_TRY(scratch, recording.allocate<int>(48, memory));
            return launch<kernels::increment<int>>(recording, Threads{48}, scratch, 5);
        }));
        CHECK(contents(scratch) == std::vector<int>(48));
        for (int replay = 0; replay < 3; ++replay) {
            must(graph.run());
            CHECK(contents(scratch) == std::vector<int>(48, 5));
        }
    }
}

} // namespace
} // namespace conformance
