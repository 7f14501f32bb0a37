// The ELF container of cubins and AMD code objects.
#pragma once

#include "code/image/reader.hpp"

#include <elf.h>

#include <string_view>
#include <vector>

namespace accel::detail::image {

struct Section {
    Elf64_Shdr header{};
    std::string_view name;
    /// Empty for a section that only reserves memory.
    Bytes bytes;
};

struct Symbol {
    std::string_view name;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    unsigned type = 0;
    unsigned other = 0;
    /// Null for an undefined or absolute symbol.
    const Section* section = nullptr;
};

/// The header of a 64-bit little-endian ELF file.
Elf64_Ehdr elf_header(Bytes file);

/// A view of an ELF file whose section and program tables lie within it and agree with it. The
/// drivers take no size with an image, so they rely on this.
class Elf {
public:
    explicit Elf(Bytes file);

    [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
    [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

    /// The symbols of the first table of `type`: SHT_SYMTAB or SHT_DYNSYM.
    [[nodiscard]] std::vector<Symbol> symbols(std::uint32_t type) const;

private:
    void read_sections(Bytes file);
    void check_links() const;
    void check_segments(Bytes file) const;
    [[nodiscard]] const Section& section(std::uint64_t index) const;
    [[nodiscard]] const Section* find(std::uint32_t type) const;
    [[nodiscard]] Budget name_budget() const;

    std::uint64_t size_;
    Elf64_Ehdr header_;
    std::vector<Section> sections_;
};

} // namespace accel::detail::image
