// When kernels are loaded.
#include "loading.hpp"
#include "process.hpp"

namespace conformance {
namespace {

TEST_CASE("loading: a file's kernels load together, so a first launch waits for no other") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait") ||
        ran_in_new_process({"CUDA_MODULE_LOADING=LAZY"})) {
        return;
    }
    auto passed = zeros<int>(4);
    check_launches_beside_a_kernel([&](const Stream& stream) {
        return launch<kernels::print_then_panic>(stream, Threads{4}, 0, 4, passed);
    });
    CHECK(contents(passed) == std::vector<int>(4, 1));
}

} // namespace
} // namespace conformance
