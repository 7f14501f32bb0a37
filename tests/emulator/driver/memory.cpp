#include "memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <system_error>

namespace accel::testing::driver {
namespace {

constexpr u64 file_bytes = 2 * Memory::doorbells_offset;
constexpr u64 page_bytes = engine::PageTable::page_bytes;

bool host_has(u64 address, u64 bytes) {
    return ::msync(reinterpret_cast<void*>(address), bytes, MS_ASYNC) == 0;
}

u64 video_bytes_of(const Allocation& allocation) {
    return (allocation.flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) != 0 ? allocation.bytes : 0;
}

} // namespace

Memory::Memory() : file_(::memfd_create("emulated-amd-gpu", MFD_CLOEXEC)) {
    struct stat status{};
    void* mapped = MAP_FAILED;
    if (::ftruncate(file_, file_bytes) == 0 && ::fstat(file_, &status) == 0) {
        mapped = ::mmap(nullptr, file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    }
    if (mapped == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "cannot reserve its memory");
    }
    // A core dump would otherwise make every page of the sparse file real.
    ::madvise(mapped, file_bytes, MADV_DONTDUMP);
    inode_ = status.st_ino;
    file_memory_ = static_cast<std::byte*>(mapped);
}

int Memory::open() const { return ::fcntl(file_, F_DUPFD_CLOEXEC, 3); }

bool Memory::is_file(int descriptor) const {
    struct stat status{};
    return ::fstat(descriptor, &status) == 0 && status.st_ino == inode_ &&
           static_cast<u64>(status.st_size) == file_bytes;
}

int Memory::allocate(kfd_ioctl_alloc_memory_of_gpu_args& request) {
    const std::lock_guard lock(mutex_);
    Allocation allocation{request.va_addr, request.size, nullptr, request.flags};
    if ((request.flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) != 0) {
        if (!host_has(request.mmap_offset, request.size)) {
            return EFAULT;
        }
        allocation.host = reinterpret_cast<std::byte*>(request.mmap_offset);
    } else if ((request.flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) != 0) {
        allocation.host = in_file(doorbells_offset);
    } else {
        if (video_bytes_of(allocation) > free_video_bytes_ ||
            request.size > doorbells_offset - next_offset_) {
            return ENOMEM;
        }
        free_video_bytes_ -= video_bytes_of(allocation);
        allocation.host = in_file(next_offset_);
        allocation.is_in_file = true;
        request.mmap_offset = next_offset_;
        next_offset_ += (request.size + page_bytes - 1) / page_bytes * page_bytes;
    }
    request.handle = next_handle_++;
    allocations_.emplace(request.handle, allocation);
    return 0;
}

int Memory::release(u64 handle) {
    const std::lock_guard lock(mutex_);
    const auto node = allocations_.extract(handle);
    if (!node) {
        return EINVAL;
    }
    const Allocation& allocation = node.mapped();
    pages_.map(allocation.address, allocation.bytes, nullptr);
    free_video_bytes_ += video_bytes_of(allocation);
    if (allocation.is_in_file) {
        ::madvise(allocation.host, allocation.bytes, MADV_REMOVE);
    }
    return 0;
}

int Memory::set_mapped(u64 handle, bool is_mapped) {
    const std::lock_guard lock(mutex_);
    const auto found = allocations_.find(handle);
    if (found == allocations_.end()) {
        return EINVAL;
    }
    const Allocation& allocation = found->second;
    pages_.map(allocation.address, allocation.bytes, is_mapped ? allocation.host : nullptr);
    return 0;
}

int Memory::share(kfd_ioctl_svm_args& request) {
    if (!host_has(request.start_addr, request.size)) {
        return EFAULT;
    }
    const std::lock_guard lock(mutex_);
    for (auto& [type, value] : std::span(&request.attrs[0], request.nattr)) {
        if (request.op == KFD_IOCTL_SVM_OP_GET_ATTR) {
            // Pages never move, so no range has a location, a flag or a granularity.
            value = type == KFD_IOCTL_SVM_ATTR_ACCESS ? value : 0;
        } else if (type == KFD_IOCTL_SVM_ATTR_ACCESS ||
                   type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE) {
            pages_.map(request.start_addr, request.size,
                       reinterpret_cast<std::byte*>(request.start_addr));
        }
    }
    return 0;
}

u64 Memory::free_video_bytes() {
    const std::lock_guard lock(mutex_);
    return free_video_bytes_;
}

std::optional<Allocation> Memory::code_at(u64 address) {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, allocation] : allocations_) {
        if (address - allocation.address < allocation.bytes &&
            (allocation.flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE) != 0) {
            return allocation;
        }
    }
    return std::nullopt;
}

} // namespace accel::testing::driver
