// Reading GPU code without a driver. Input is untrusted: parsing is bounded, takes linear time and
// reports damage as ErrorKind::invalid_image.
#pragma once

#include <accel/result.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace accel::detail {

/// The most that a file, or everything unpacked from it, may hold.
inline constexpr std::size_t max_image_bytes = std::size_t{1} << 30;

/// The message of parse_images for a host file that no vendor's compiler put an image in.
inline constexpr const char* only_host_code =
    "this file holds only host code; give one that nvcc or hipcc built from source with kernels";

enum class ImageFormat { ptx, cubin, code_object };

/// Sizes along x, y and z, or zeros where a kernel requires none.
using RequiredSize = std::array<std::uint32_t, 3>;

struct ImageKernel {
    /// As the driver knows it.
    std::string symbol;
    /// The size of each parameter that the caller passes, in order.
    std::vector<std::uint32_t> parameters;
    /// The threads of the only block that the kernel may be launched with.
    RequiredSize required_block = {};
    /// The blocks of a cluster. The grid must be made of whole clusters.
    RequiredSize required_cluster = {};
    /// For each thread. PTX has none yet.
    std::uint32_t registers = 0;
};

struct ImageGlobal {
    std::string symbol;
    std::uint64_t bytes = 0;
};

/// Code for one target.
struct Image {
    ImageFormat format = ImageFormat::ptx;
    /// "sm_90", "sm_90a", "gfx1100", "gfx90a:xnack-".
    std::string target;
    /// PTX's `.version` as major * 10 + minor, or the AMD code object's version.
    int version = 0;
    /// What the driver is given. PTX is plain ASCII with LF line ends and a terminating NUL.
    std::vector<std::byte> bytes;
    std::vector<ImageKernel> kernels;
    std::vector<ImageGlobal> globals;
    /// The functions that a cubin calls, and that neither it nor the driver defines.
    std::vector<std::string> imports;
    /// A cubin from `nvcc -rdc`, which is input for the linker.
    bool relocatable = false;
    /// PTX from `nvcc -G`, which the driver compiles only without optimisation.
    bool debug = false;
    /// Counts the file's translation units from 0. The images of one unit are the same code for
    /// different targets, and are next to each other.
    std::size_t unit = 0;
};

/// The images in PTX, a cubin, a fatbin, an AMD code object, an offload bundle, or a host object,
/// program or library: at least one. Given a device's `architecture`, it does not unpack the
/// entries of a fatbin that cannot run there, whose images then have only a format, a target and a
/// unit.
Result<std::vector<Image>> parse_images(std::span<const std::byte> file,
                                        std::string_view architecture = {});

/// The part of `file` that is its first ELF section of that name. It is empty if there is no such
/// section, or if the file is not ELF.
Result<std::span<const std::byte>> find_section(std::span<const std::byte> file,
                                                std::string_view name);

/// The contents of a regular file or a pipe, of at most max_image_bytes. Errors name the path.
Result<std::vector<std::byte>> read_image_file(const std::string& path);

/// "PTX", "cubin" or "code object".
const char* to_string(ImageFormat format) noexcept;

/// "sm_90 cubin", "sm_80 PTX", "gfx1100 code object".
std::string describe(ImageFormat format, std::string_view target);

/// How well code suits a device of `architecture`: 0 if it cannot run, and higher is better.
/// Machine code beats PTX, and a nearer or more specific target beats a farther one.
int fit(ImageFormat format, std::string_view target, std::string_view architecture);

/// "ns::scale<float>" for a mangled name: no return type and no parameters. Others stay as is.
std::string plain_name(std::string_view symbol);

/// Without spacing, and without the namespace that source code cannot name.
std::string comparable_name(std::string_view name);

/// The position of the symbol that `name` means: the symbol itself, its plain name or its whole
/// demangled name, with any spacing. An unknown or ambiguous name is ErrorKind::invalid_argument
/// and lists the choices. A symbol may end in '@' and its unit, and so may `name`. `noun` is
/// "kernel" or "global".
Result<std::size_t> find_symbol(std::span<const std::string_view> symbols, std::string_view name,
                                std::string_view noun);

} // namespace accel::detail
