// map, set, list and the unordered containers in kernels.
#include "support.hpp"

#include "kernels/containers.hpp"

namespace conformance {
namespace {

using Tracer = u64 (*)(unsigned, unsigned);

template <Tracer F>
std::vector<u64> traces_on(const Device& on, u32 steps) {
    auto out = must(on.allocate<u64>(scaled(256, 64, 6)));
    must(run<kernels::trace_container<F>>(on, Threads{out.size()}, out, steps));
    return contents(out);
}

template <Tracer F>
void check_container() {
    const u32 steps = scaled(400, 400, 64);
    const auto got = traces_on<F>(device(), steps);
    for (u32 seed = 0; seed < got.size(); ++seed) {
        INFO("seed ", seed);
        REQUIRE(got[seed] == F(seed, steps));
    }

    // The nodes come from the kernel's heap, on the CPU too.
    const HeapSetting small({.size = 4096});
    auto out = zeros<u64>(1);
    refused(run<kernels::trace_container<F>>(device(), Threads{1}, out, 4000), ErrorKind::panic,
            {"set_heap"});
}

TEST_CASE("containers: set, which stays balanced") { check_container<kernels::use_set>(); }

TEST_CASE("containers: map") { check_container<kernels::use_map>(); }

TEST_CASE("containers: list") { check_container<kernels::use_list>(); }

TEST_CASE("containers: unordered_map and std::hash") { check_container<kernels::use_unordered>(); }

TEST_CASE("containers: an unordered container has the same order as on the CPU") {
    const auto cpu = Device::open("cpu");
    if (skipped(!cpu || machine() == Machine::cpu, "there is no second kind of device")) {
        return;
    }
    CHECK(traces_on<kernels::list_unordered>(device(), 100) ==
          traces_on<kernels::list_unordered>(cpu.value(), 100));
}

} // namespace
} // namespace conformance
