#include "code/image/elf.hpp"

#include "code/image/formats.hpp"

#include <algorithm>

namespace accel::detail::image {
namespace {

bool has_contents(const Elf64_Ehdr& file, const Elf64_Shdr& section) {
    // Relocatable cubins mark memory without contents by section types of their own.
    enum : std::uint32_t {
        cuda_global = SHT_LOPROC + 0x07,
        cuda_local = SHT_LOPROC + 0x09,
        cuda_shared = SHT_LOPROC + 0x0a,
        cuda_reserved_shared = SHT_LOPROC + 0x15,
    };
    switch (section.sh_type) {
    case SHT_NULL:
    case SHT_NOBITS:
        return false;
    case cuda_global:
    case cuda_local:
    case cuda_shared:
    case cuda_reserved_shared:
        return file.e_machine != EM_CUDA;
    default:
        return true;
    }
}

/// The size of a row in a section that is a table, or 0.
std::uint64_t row_size(std::uint32_t type) {
    switch (type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        return sizeof(Elf64_Sym);
    case SHT_RELA:
        return sizeof(Elf64_Rela);
    case SHT_REL:
        return sizeof(Elf64_Rel);
    case SHT_DYNAMIC:
        return sizeof(Elf64_Dyn);
    default:
        return 0;
    }
}

std::string_view name_at(const Section& table, std::uint64_t offset, Budget& budget) {
    const auto text = as_text(table.bytes);
    const auto end = text.find('\0', offset);
    if (table.header.sh_type != SHT_STRTAB || end == std::string_view::npos) {
        damaged("a name lies outside its string table");
    }
    budget.spend(end - offset);
    return text.substr(offset, end - offset);
}

} // namespace

Elf64_Ehdr elf_header(Bytes file) {
    const auto header = read<Elf64_Ehdr>(file, 0, "the ELF header");
    if (!as_text(file).starts_with(elf_magic)) {
        damaged("the ELF header is missing");
    }
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
        reject("the ELF file is not 64-bit and little-endian; build it for a 64-bit GPU target");
    }
    return header;
}

Elf::Elf(Bytes file) : size_(file.size()), header_(elf_header(file)) {
    read_sections(file);
    check_links();
    check_segments(file);
}

void Elf::read_sections(Bytes file) {
    if (header_.e_shoff < sizeof header_ || header_.e_shentsize != sizeof(Elf64_Shdr)) {
        damaged("the section table is missing or has rows of the wrong size");
    }
    // Numbers too large for the file's header are kept in the first section's.
    const auto first = read<Elf64_Shdr>(file, header_.e_shoff, "the section table");
    const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
    const std::uint64_t names =
        header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link;

    for (std::uint64_t i = 0; i < count; ++i) {
        Section next;
        next.header =
            read<Elf64_Shdr>(file, header_.e_shoff + i * sizeof(Elf64_Shdr), "the section table");
        if (has_contents(header_, next.header)) {
            next.bytes = slice(file, next.header.sh_offset, next.header.sh_size, "a section");
        }
        append(sections_, next, "sections");
    }
    const auto& name_table = section(names);
    auto budget = name_budget();
    for (auto& each : sections_) {
        each.name = name_at(name_table, each.header.sh_name, budget);
    }
}

void Elf::check_links() const {
    for (const auto& each : sections_) {
        const auto type = each.header.sh_type;
        if (type == SHT_STRTAB && !each.bytes.empty() && each.bytes.back() != std::byte{0}) {
            damaged("a string table has no end");
        }
        const auto row = row_size(type);
        if (row != 0 && (each.header.sh_entsize != row || each.bytes.size() % row != 0)) {
            damaged("a table has rows of the wrong size");
        }
        const bool relocations = type == SHT_REL || type == SHT_RELA;
        if ((type != SHT_NULL && each.header.sh_link >= sections_.size()) ||
            (relocations && each.header.sh_info >= sections_.size())) {
            damaged("a section refers to one that does not exist");
        }
    }
}

void Elf::check_segments(Bytes file) const {
    if (header_.e_phnum == 0) {
        return;
    }
    if (header_.e_phentsize != sizeof(Elf64_Phdr)) {
        damaged("the program table has rows of the wrong size");
    }
    const auto table =
        slice(file, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr), "the program table");
    for (std::size_t at = 0; at < table.size(); at += sizeof(Elf64_Phdr)) {
        const auto segment = read<Elf64_Phdr>(table, at, "the program table");
        if (segment.p_filesz != 0) {
            slice(file, segment.p_offset, segment.p_filesz, "a segment");
        }
        if (segment.p_type == PT_LOAD &&
            (segment.p_filesz > segment.p_memsz || segment.p_memsz > ~segment.p_vaddr)) {
            damaged("a segment does not fit the memory that it asks for");
        }
    }
}

std::vector<Symbol> Elf::symbols(std::uint32_t type) const {
    const auto* table = find(type);
    if (table == nullptr) {
        damaged("the symbol table is missing");
    }
    const auto& names = section(table->header.sh_link);
    const auto* large_indices = find(SHT_SYMTAB_SHNDX);
    auto budget = name_budget();

    std::vector<Symbol> found;
    for (std::size_t i = 0; i < table->bytes.size() / sizeof(Elf64_Sym); ++i) {
        const auto row = read<Elf64_Sym>(table->bytes, i * sizeof(Elf64_Sym), "a symbol");
        Symbol symbol{.name = name_at(names, row.st_name, budget),
                      .address = row.st_value,
                      .size = row.st_size,
                      .type = ELF64_ST_TYPE(unsigned{row.st_info}),
                      .other = row.st_other};
        if (row.st_shndx == SHN_XINDEX && large_indices != nullptr) {
            symbol.section =
                &section(read<Elf64_Word>(large_indices->bytes, i * 4, "a symbol's section"));
        } else if (row.st_shndx != SHN_UNDEF && row.st_shndx < SHN_LORESERVE) {
            symbol.section = &section(row.st_shndx);
        }
        append(found, symbol, "symbols");
    }
    return found;
}

const Section& Elf::section(std::uint64_t index) const {
    if (index >= sections_.size()) {
        damaged(to_text("section {} is named, but there are {}", index, sections_.size()));
    }
    return sections_[index];
}

const Section* Elf::find(std::uint32_t type) const {
    const auto found = std::find_if(sections_.begin(), sections_.end(), [&](const Section& each) {
        return each.header.sh_type == type;
    });
    return found == sections_.end() ? nullptr : &*found;
}

// Linkers let names share their ends, so together they can be somewhat longer than the file.
Budget Elf::name_budget() const { return {4 * size_, "its names overlap"}; }

} // namespace accel::detail::image
