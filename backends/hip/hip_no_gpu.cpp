#include "hip_no_gpu.hpp"

#include "base/errors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace accel::detail::hip {
namespace {

/// Such as "gfx1100, gfx90a".
std::string gpus_of_the_kernel(const std::string& root) {
    std::string names;
    for (int node = 0;; ++node) {
        std::ifstream file(
            to_text("{}/sys/class/kfd/kfd/topology/nodes/{}/properties", root, node));
        if (!file) {
            return names;
        }
        std::string property;
        for (std::uint64_t value = 0; file >> property >> value;) {
            // Two decimal digits each for the minor version and the stepping. A CPU has 0.
            if (property == "gfx_target_version" && value != 0) {
                names += to_text("{}gfx{}{:x}{:x}", names.empty() ? "" : ", ", value / 10'000,
                                 value / 100 % 100, value % 100);
            }
        }
    }
}

/// Zero, or an errno.
int try_to_open(const std::string& path) {
    const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    return file < 0 ? errno : ::close(file);
}

} // namespace

std::string why_no_gpu(const std::string& root) {
    const int refusal = try_to_open(root + "/dev/kfd");
    if (refusal == ENOENT && ::access((root + "/dev/dxg").c_str(), F_OK) == 0) {
        return "this is WSL 2, where the GPU is reached through Windows: install AMD's Windows "
               "driver and its ROCm for WSL";
    }
    const std::string gpus = gpus_of_the_kernel(root);
    if (refusal == ENOENT) {
        return gpus.empty() ? "there is no /dev/kfd, so the kernel's amdgpu driver has no GPU"
                            : to_text("the kernel has a GPU ({}) but there is no /dev/kfd: give a "
                                      "container /dev/kfd and /dev/dri",
                                      gpus);
    }
    if (refusal != 0) {
        return to_text("/dev/kfd cannot be opened ({}): is this user in the render group?",
                       std::generic_category().message(refusal));
    }
    if (gpus.empty()) {
        return "the kernel's amdgpu driver lists no GPU for computing: check rocminfo";
    }
    for (const char* name :
         {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
        if (const char* value = std::getenv(name)) {
            return to_text("the kernel has a GPU ({}), which {}='{}' may hide", gpus, name, value);
        }
    }
    return to_text("the kernel has a GPU ({}) that this HIP runtime does not know: install a newer "
                   "ROCm, and set ROCM_PATH to it. If it is new enough, check that this user can "
                   "open /dev/dri/renderD*",
                   gpus);
}

} // namespace accel::detail::hip
