// How a kernel's function leads to its compiled forms.
//
// ACCEL_KERNEL gives a kernel a key that every compiler computes alike, and a hash of its qualified
// name. accel-cc lists both in the manifest of the file's bundle, with the kernel's entry in each
// image. An entry's two parameters are a Pack of the arguments and a LaunchHeader.
//
// accel_add_kernels also compiles the kernel file for the CPU and hides every symbol of that object
// but the instances of added_by_accel_add_kernels, which return the KernelRecord. Host code calls
// one, so the linker finds a kernel wherever it lives, and names what is missing.
//
// A file of accel_add_sources makes its own records instead: see accel/detail/lambda_kernel.hpp.
#pragma once

#include <accel/detail/cpu_block.hpp>
#include <accel/detail/wire.hpp>

namespace accel::detail {

/// The services that a kernel can reach.
inline constexpr u32 uses_text = 1;
inline constexpr u32 uses_heap = 2;

/// In an image, an ACCEL_GLOBAL's symbol is this and the key of its record.
inline constexpr const char* global_prefix = "accel_global_";

enum class NumberKind {
    none,
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    bfloat,
    complex
};

struct KernelRecord;
using RecordGetter = const KernelRecord& (*)() noexcept;

struct EmbeddedImage {
    /// "sm_90", "gfx1100". Null for a prebuilt file, which says so itself.
    const char* target;
    const std::byte* begin;
    const std::byte* end;
};

struct KernelFile {
    const char* name;
    /// In the order of the manifest's images.
    const EmbeddedImage* images;
    std::size_t image_count;
    /// See manifest.hpp. Null for a prebuilt file, and for one that was built for no GPU.
    const std::byte* bundle;
    /// Null unless the CPU code of some kernel in the file can reach that service.
    const char* cpu_uses_text;
    const char* cpu_uses_heap;
    /// The variants of the manifest's `cpu_entries`, in their order. Null if there are none.
    const CpuKernel* cpu_variants;
    /// The host can reach some of its variables.
    bool has_globals = false;
    /// One for each of the manifest's kernels, which is null if the CPU form lacks that kernel.
    const RecordGetter* records = nullptr;
};

/// What the build adds to a file of accel_add_sources.
struct LambdaFile {
    const KernelFile* file;
    const CpuRuntime* runtime;
};

/// The CPU form's copy of a variable.
struct CpuVariable {
    void* address = nullptr;
    std::size_t bytes = 0;

    constexpr explicit operator bool() const { return bytes != 0; }
};

struct KernelRecord {
    u64 key;
    u64 name_hash;
    const char* name;
    /// 0 without launch bounds.
    u32 max_threads;
    const KernelFile* file;
    /// On the CPU backend, a FunctionHandle is the address of this.
    CpuKernel cpu;
    /// Empty unless it is the record of an ACCEL_GLOBAL.
    CpuVariable global{};
};

} // namespace accel::detail
