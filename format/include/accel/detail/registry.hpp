// How a kernel's function leads to its compiled forms.
//
// ACCEL_KERNEL gives a kernel a key that every compiler computes alike. In a GPU image its entry
// is accel::detail::Entry<function, EntryTag<key, max threads>, ...>::run, whose symbol contains
// "8EntryTagILm<key>E". Its two parameters are a Pack of the arguments and a LaunchHeader.
//
// For a memory-bound kernel, each instruction before its first load shows. So on nvptx a small
// entry has a variant, whose symbol ends in "_in_bounds", for 1-D launches with no more threads
// than any Span parameter has elements. There the optimiser can prove, and drop, each check of
// span[index()].
//
// accel_add_kernels also compiles the kernel file for the CPU and hides every symbol of that object
// but added_by_accel_add_kernels<key, name hash>(), which returns the KernelRecord. Host code calls
// it, so the linker finds a kernel wherever it lives, and names what is missing.
#pragma once

#include <accel/detail/cpu_block.hpp>
#include <accel/detail/wire.hpp>

namespace accel::detail {

inline constexpr u32 uses_text = 1;
inline constexpr u32 uses_heap = 2;
/// Each entry first waits for the kernel before it, so the driver need not.
inline constexpr u32 orders_itself = 1U << 31;

struct EmbeddedImage {
    /// "sm_90", "gfx1100". Null for a prebuilt file, which says so itself.
    const char* target;
    bool is_ptx;
    /// The services that its code can reach, and orders_itself.
    u32 uses;
    const std::byte* begin;
    const std::byte* end;
};

struct KernelFile {
    const char* name;
    const EmbeddedImage* images;
    std::size_t image_count;
    /// Null unless the CPU code can reach that service.
    const char* cpu_uses_text;
    const char* cpu_uses_heap;
};

struct KernelRecord {
    u64 key;
    const char* name;
    /// 0 without launch bounds.
    u32 max_threads;
    const KernelFile* file;
    /// On the CPU backend, a FunctionHandle is the address of this.
    CpuKernel cpu;
};

} // namespace accel::detail
