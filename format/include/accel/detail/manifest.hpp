// What accel-cc tells core of one kernel file.
//
// A bundle is a BundleHeader, the Manifest as encoding.hpp writes it, and the images. It is no
// public format: only the release that wrote it has to read it. A program keeps its bundles in one
// section, with zeros between them.
#pragma once

#include <accel/detail/condition.hpp>
#include <accel/detail/registry.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

namespace accel::detail {

/// Raise it with each change to this file, or to what an entry expects of core.
inline constexpr u32 bundle_abi = 5;
inline constexpr const char* bundle_section = "accel_bundles";
inline constexpr std::array<char, 8> header_magic{'a', 'c', 'c', 'e', 'l', '-', 'c', 'c'};
/// Of a bundle, and of each image in it.
inline constexpr std::size_t bundle_alignment = 64;

struct BundleHeader {
    std::array<char, 8> magic = header_magic;
    u32 abi = bundle_abi;
    u32 manifest_bytes = 0;
    /// Of the whole bundle.
    u64 bytes = 0;
};

enum class ParameterKind { value, span, pointer, host_function };

struct ParameterManifest {
    std::string name;
    std::string type;
    ParameterKind kind = ParameterKind::value;
    /// Within the kernel's Pack of arguments.
    u64 offset = 0;
    u64 bytes = 0;
    /// These three say what a span or a pointer leads to.
    std::string element;
    u64 element_bytes = 0;
    bool is_const = false;
    /// An element, or else the value, is a row of such numbers, and has this alignment. A type that
    /// mixes numbers or holds anything else has the kind `none`, and counts in bytes.
    NumberKind number = NumberKind::none;
    u64 number_bytes = 1;
    u64 alignment = 1;

    [[nodiscard]] bool leads_to_elements() const {
        return kind == ParameterKind::span || kind == ParameterKind::pointer;
    }
    /// "accel::Span<float> x".
    [[nodiscard]] std::string declaration() const {
        return name.empty() ? type : type + " " + name;
    }

    auto fields() {
        return std::tie(name, type, kind, offset, bytes, element, element_bytes, is_const, number,
                        number_bytes, alignment);
    }
};

/// A pointer that a lambda has captured, by itself or in a span or a struct.
struct CapturedAddress {
    /// The capture's.
    std::string name;
    /// Within the kernel's Pack of arguments.
    u64 offset = 0;

    auto fields() { return std::tie(name, offset); }
};

struct KernelManifest {
    /// These two are those of its KernelRecord.
    u64 key = 0;
    u64 name_hash = 0;
    /// "physics::step<float>", or "for_each in main (app.cpp:12)".
    std::string name;
    std::string file;
    u32 line = 0;
    /// 0 without launch bounds.
    u32 max_threads = 0;
    std::vector<ParameterManifest> parameters;
    /// The uses_* flags of its CPU form.
    u32 cpu_uses = 0;
    /// It runs a lambda or a function object of a file of accel_add_sources.
    bool is_lambda = false;
    std::vector<CapturedAddress> addresses;

    auto fields() {
        return std::tie(key, name_hash, name, file, line, max_threads, parameters, cpu_uses,
                        is_lambda, addresses);
    }
};

/// A faster form of an entry, which gives the same results and fails on the same launches.
struct VariantManifest {
    /// "lean" or "wide".
    std::string name;
    std::string symbol;
    Condition condition;
    /// Each thread does the work of this many neighbours along the axis, so the grid shrinks.
    u32 factor = 1;
    u32 axis = 0;
    /// It takes some buffers for constant, so nothing but the device may be able to write to them.
    bool assumes_constant_memory = false;
    bool may_start_early = false;

    auto fields() {
        return std::tie(name, symbol, condition, factor, axis, assumes_constant_memory,
                        may_start_early);
    }
};

/// What the variants make of a bounds check.
enum class Fate {
    /// The launch proves it.
    removed,
    /// It is made once, before its loop.
    hoisted,
    /// Its loop clamps the index, and the check is made once, afterwards.
    deferred,
    kept,
};

/// The checks of one line that have one fate.
struct CheckManifest {
    /// Without its folder.
    std::string file;
    u32 line = 0;
    Fate fate = Fate::kept;

    auto fields() { return std::tie(file, line, fate); }
    auto operator<=>(const CheckManifest&) const = default;
};

/// One kernel's code in one image.
struct EntryManifest {
    /// Its position among the manifest's kernels.
    u32 kernel = 0;
    std::string symbol;
    /// The uses_* flags.
    u32 uses = 0;
    /// It first waits for the kernel before it, so the driver need not.
    bool may_start_early = false;
    /// The fastest comes first.
    std::vector<VariantManifest> variants;
    std::vector<CheckManifest> checks;

    auto fields() { return std::tie(kernel, symbol, uses, may_start_early, variants, checks); }
};

enum class CodeKind { ptx, cubin, code_object };

struct ImageManifest {
    CodeKind kind = CodeKind::ptx;
    /// "sm_90", "gfx1100".
    std::string target;
    /// From the end of the manifest, rounded up to bundle_alignment. A zero follows the image,
    /// because a driver reads PTX as a C string.
    u64 offset = 0;
    u64 bytes = 0;
    bool has_source_lines = false;
    std::vector<EntryManifest> entries;

    auto fields() { return std::tie(kind, target, offset, bytes, has_source_lines, entries); }
};

/// A variant for the CPU, which needs a processor with vectors of this width.
struct CpuVariantManifest {
    VariantManifest variant;
    u32 vector_bits = 0;

    auto fields() { return std::tie(variant, vector_bits); }
};

/// What accel-cc made of one kernel for the CPU, beside the form that the host's compiler built.
struct CpuEntryManifest {
    /// Its position among the manifest's kernels.
    u32 kernel = 0;
    /// The fastest comes first.
    std::vector<CpuVariantManifest> variants;
    std::vector<CheckManifest> checks;
    /// Why it has no variant: "it calls malloc".
    std::string obstacle;

    auto fields() { return std::tie(kernel, variants, checks, obstacle); }
};

struct Manifest {
    /// The kernel file's name, without its folder.
    std::string file;
    /// "LLVM 22.1.8".
    std::string compiler;
    std::vector<KernelManifest> kernels;
    std::vector<ImageManifest> images;
    std::vector<CpuEntryManifest> cpu_entries;

    auto fields() { return std::tie(file, compiler, kernels, images, cpu_entries); }
};

constexpr u64 align_in_bundle(u64 offset) {
    return (offset + bundle_alignment - 1) / bundle_alignment * bundle_alignment;
}

/// The kernel with this identity, or null. Compilers do not always spell a name alike, so its hash
/// only decides among kernels with one key.
template <class Kernel>
const Kernel* find_kernel_in(const std::vector<Kernel>& kernels, u64 key, u64 name_hash) {
    const bool is_alone = std::ranges::count(kernels, key, &Kernel::key) == 1;
    const auto found = std::ranges::find_if(kernels, [&](const Kernel& kernel) {
        return kernel.key == key && (is_alone || kernel.name_hash == name_hash);
    });
    return found != kernels.end() ? &*found : nullptr;
}

} // namespace accel::detail
