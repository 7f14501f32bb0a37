// The statics of a kernel's functions.
#include "support.hpp"

#include "kernels/statics.hpp"

namespace conformance {
namespace {

TEST_CASE("statics: an initialiser that panics runs again in the next launch") {
    const u32 threads = scaled(4096, 4096, 70);
    auto out = zeros<int>(threads);
    for (int attempt = 0; attempt < 2; ++attempt) {
        refused(run<kernels::read_statics>(device(), Threads{threads}, 0, out), ErrorKind::panic,
                {"value > 0"});
    }
    // A GPU initialises a static without a lock, so one thread goes first.
    must(run<kernels::read_statics>(device(), Threads{1}, 5, out));
    must(run<kernels::read_statics>(device(), Threads{threads}, 9, out));
    CHECK(contents(out) == std::vector<int>(threads, 6));
}

} // namespace
} // namespace conformance
