// Code that other compilers built.
#pragma once

#include "code/kernel.hpp"
#include "code/program.hpp"

#include <accel/module.hpp>

namespace accel::detail {

/// A program that stays loaded while it, one of its kernels or globals, or their work is left.
class ForeignProgram {
public:
    /// `source` names the bytes in errors.
    static Result<ForeignProgram> load(const DeviceCode& code, const DeviceMemory& memory,
                                       std::span<const std::byte> bytes, std::string_view source,
                                       JitOptions jit);

    [[nodiscard]] std::string description() const { return program_->description(); }
    [[nodiscard]] std::span<const std::string> symbols() const { return symbols_; }
    /// Checks the declared parameters against the image's.
    Result<> bind(std::string_view name, std::span<const Parameter> declared,
                  LoadedKernel& kernel) const;
    [[nodiscard]] Result<OwnedBytes> global(std::string_view name, std::size_t element_size) const;

private:
    ForeignProgram() = default;

    /// Tracks the program's work, and unloads it after the last.
    std::shared_ptr<Allocation> allocation_;
    /// Owned by the allocation.
    const Program* program_ = nullptr;
    std::vector<std::string> symbols_;
};

/// An image that has been chosen for the device's linker.
struct LinkableImage {
    std::string name;
    Image image;

    static Result<LinkableImage> choose(const DeviceInfo& device, std::span<const std::byte> bytes,
                                        std::string name);
};

/// Returns a cubin.
Result<std::vector<std::byte>> link(const DeviceCode& device,
                                    std::span<const std::shared_ptr<const LinkableImage>> images,
                                    JitOptions jit);

} // namespace accel::detail
