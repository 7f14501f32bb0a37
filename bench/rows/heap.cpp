// Allocating in kernels.
#include "../service_kernels.hpp"
#include "gpu.hpp"

#include <algorithm>

namespace bench {
namespace {

/// The runtime refuses to set its heap's size once a kernel has used it.
void prepare_heaps() {
    static bool done = false;
    if (!std::exchange(done, true)) {
        constexpr std::size_t bytes = 512 << 20;
        gpu().set_heap({.size = bytes}).value();
        peer::set_heap(bytes);
    }
}

bool are_apart(std::vector<std::uintptr_t> addresses) {
    std::ranges::sort(addresses);
    const auto overlap = [](std::uintptr_t a, std::uintptr_t b) { return b - a < 64; };
    return addresses[0] != 0 && std::ranges::adjacent_find(addresses, overlap) == addresses.end();
}

Comparison heap() {
    constexpr std::size_t count = 1 << 20;
    prepare_heaps();
    auto addresses = gpu().allocate<std::uintptr_t>(count).value();
    const auto allocate = [&] {
        finish(accel::launch<allocate_blocks>(stream(), accel::Threads{count}, addresses));
    };
    allocate();
    require(are_apart(addresses.download().value()), "accel's blocks overlap or are null");
    bool checked = false;
    const auto theirs = [&] {
        const double seconds = seconds_of([&] { peer::allocate_blocks(addresses.data(), count); });
        if (!std::exchange(checked, true)) {
            require(are_apart(addresses.download().value()),
                    "the peer's blocks overlap or are null");
        }
        peer::free_blocks(addresses.data(), count);
        return seconds;
    };
    return compare(timed(allocate), theirs, 1.5).milliseconds();
}

Comparison heap_churn() {
    constexpr std::size_t threads = 1 << 14;
    prepare_heaps();
    auto intact = gpu().allocate<std::uint32_t>(threads).value();
    return check_and_compare(
               [&] {
                   finish(accel::launch<churn_heap>(stream(), accel::Threads{threads}, intact));
               },
               [&] { peer::churn_heap(intact.data(), threads); },
               [&] { accel::fill(intact, 0).value(); },
               [&] { return intact.download().value() == std::vector(threads, churn_rounds); }, 0.5)
        .milliseconds();
}

} // namespace

Group heap_rows() { return {{"heap", 1000, heap}, {"heap_churn", 50, heap_churn}}; }

} // namespace bench
