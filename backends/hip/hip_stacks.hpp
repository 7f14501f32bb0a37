// The stacks of kernels that recurse or call through a pointer, whose need the compiler cannot
// know.
//
// HIP gives such a kernel the greater of its limit and the size in the code object. But the limit
// starts at 1 KiB, it has to cover the kernel's own frame too, and older releases silently cut the
// result to 16 KiB. So the size is written into the code object before HIP sees it.
#pragma once

#include <accel/result.hpp>

#include <span>
#include <string>
#include <vector>

namespace accel::detail::hip {

struct StackRequest {
    /// What each thread must get beyond its kernel's own frame.
    std::size_t recursion_bytes = 0;
    /// Whether HIP applies its limit correctly, and so can enlarge a stack after the load.
    bool trusts_limit = false;
};

struct KernelStack {
    std::string kernel;
    std::size_t frame_bytes = 0;
    std::size_t recursion_bytes = 0;
    bool follows_limit = false;
};

struct SizedImage {
    /// What to load in place of the original. Empty if there are no such kernels.
    std::vector<std::byte> bytes;
    std::vector<KernelStack> stacks;
};

Result<SizedImage> size_stacks(std::span<const std::byte> code_object, const StackRequest& request);

} // namespace accel::detail::hip
