// `real_library cuda|hip FOLDER` checks the backend against a vendor's own library in FOLDER, which
// is first in LD_LIBRARY_PATH: every symbol resolves, and having no GPU is a clean result.
#include "../../../backends/backends.hpp"

#ifdef TEST_CUDA
#include "../../../backends/cuda/cuda_api.hpp"
#endif
#ifdef TEST_HIP
#include "../../../backends/hip/hip_api.hpp"
#endif

#include <fmt/core.h>

#include <string_view>

using namespace accel;
using namespace accel::detail;

namespace {

template <class Api>
int check(Result<Platform*> (*load)(), std::string_view folder) {
    const Api api = Api::load().value();
    if (!api.path.starts_with(folder) || !api.has_graphs) {
        fmt::print("{} is not the library under test, or lacks the graph calls\n", api.path);
        return 1;
    }
    const auto platform = load();
    if (platform) {
        fmt::print("{} found {}\n", api.path, platform.value()->describe(0).value().name);
        return 0;
    }
    fmt::print("{}\n", platform.error().message());
    return platform.error().kind() == ErrorKind::no_device ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view vendor = argc == 3 ? argv[1] : "";
#ifdef TEST_CUDA
    if (vendor == "cuda") {
        return check<cuda::Api>(load_cuda, argv[2]);
    }
#endif
#ifdef TEST_HIP
    if (vendor == "hip") {
        return check<hip::Api>(load_hip, argv[2]);
    }
#endif
    fmt::print("usage: real_library cuda|hip FOLDER\n");
    return 2;
}
