// The driver's allocations, and what the GPU can reach.
#pragma once

#include "../engine/page_table.hpp"
#include "model.hpp"

#include <linux/kfd_ioctl.h>

#include <map>
#include <mutex>
#include <optional>

namespace accel::testing::driver {

struct Allocation {
    u64 address = 0;
    u64 bytes = 0;
    std::byte* host = nullptr;
    u32 flags = 0;
    bool is_in_file = false;
};

/// All of the driver's memory lies in one sparse file. That file also stands for /dev/kfd and for
/// the render node, so the runtime's own calls of mmap just work.
///
/// Any thread may call it. The functions that serve an ioctl return an errno, or zero.
class Memory {
public:
    /// Where the runtime maps the doorbells from. ROCm 5.2 needs the low 32 bits to be clear.
    static constexpr u64 doorbells_offset = u64{1} << 41;

    Memory();

    /// A new descriptor of the file.
    [[nodiscard]] int open() const;
    [[nodiscard]] bool is_file(int descriptor) const;
    [[nodiscard]] std::byte* in_file(u64 offset) const { return file_memory_ + offset; }
    [[nodiscard]] const engine::PageTable& pages() const { return pages_; }

    int allocate(kfd_ioctl_alloc_memory_of_gpu_args& request);
    int release(u64 handle);
    int set_mapped(u64 handle, bool is_mapped);
    /// Shared virtual memory, where the GPU sees the host's pages at the host's addresses.
    int share(kfd_ioctl_svm_args& request);

    [[nodiscard]] u64 free_video_bytes();
    [[nodiscard]] std::optional<Allocation> code_at(u64 address);

private:
    int file_;
    u64 inode_ = 0;
    std::byte* file_memory_ = nullptr;

    std::mutex mutex_;
    engine::PageTable pages_;
    std::map<u64, Allocation> allocations_; ///< By handle.
    u64 next_handle_ = 1;
    /// No part of the file is used twice. The start is left to the page of events.
    u64 next_offset_ = 1 << 20;
    u64 free_video_bytes_ = video_memory_bytes;
};

} // namespace accel::testing::driver
