// Code that other compilers built.
#pragma once

#include "code/module_code.hpp"
#include "code/program.hpp"

namespace accel::detail {

class ForeignUnit;

/// The code of one file. It stays loaded while it, one of its kernels or globals, or their work is
/// left. A host's program or library can hold thousands of translation units, so of several, each
/// goes to the driver when one of its kernels or globals is first asked for.
class ForeignProgram final : public ModuleCode {
public:
    /// `source` names the bytes in errors.
    static Result<std::unique_ptr<ModuleCode>> load(const DeviceCode& code,
                                                    const DeviceMemory& memory,
                                                    std::span<const std::byte> bytes,
                                                    std::string_view source, JitOptions jit);

    [[nodiscard]] std::string description() const override { return description_; }
    /// A symbol that several units define ends in '@' and its unit's number.
    [[nodiscard]] std::span<const std::string> symbols() const override { return kernels_.symbols; }
    [[nodiscard]] Result<std::shared_ptr<const LoadedKernel>>
    kernel(std::string_view name, std::span<const Parameter> declared) const override;
    [[nodiscard]] Result<OwnedBytes> global(std::string_view name) const override;

private:
    /// The kernels or the globals of all units.
    struct Index {
        std::vector<std::string> symbols;
        /// For each symbol, its unit, which the allocation owns, and its length without any '@'.
        std::vector<std::pair<ForeignUnit*, std::size_t>> homes;

        void add(const std::string& symbol, ForeignUnit& unit);
        void number_repeats();
        /// Loads the unit of `name`, and finds its element of that program's `list`.
        template <class Symbol>
        Result<std::pair<const Program*, const Symbol*>>
        find(std::string_view name, std::string_view noun, std::vector<Symbol> Image::* list) const;
    };

    explicit ForeignProgram(const DeviceCode& code) : code_(code) {}

    const DeviceCode& code_;
    /// Tracks the program's work, and unloads it after the last.
    std::shared_ptr<Allocation> allocation_;
    std::string description_;
    Index kernels_;
    Index globals_;
};

/// An image that has been chosen for the device's linker.
struct LinkableImage {
    std::string name;
    Image image;

    /// The best image of each translation unit.
    static Result<std::vector<LinkableImage>>
    choose(const DeviceInfo& device, std::span<const std::byte> bytes, const std::string& name);
};

/// Returns a cubin.
Result<std::vector<std::byte>> link(const DeviceCode& device,
                                    std::span<const std::shared_ptr<const LinkableImage>> images,
                                    JitOptions jit);

} // namespace accel::detail
