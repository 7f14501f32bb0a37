// Host objects, executables, shared libraries and static libraries, which keep their GPU code in
// sections of their own.
#include "code/image/elf.hpp"
#include "code/image/formats.hpp"

#include <ar.h>

#include <algorithm>
#include <charconv>

namespace accel::detail::image {
namespace {

/// Returns whether the file has a section of that name.
bool read_sections_named(const Elf& elf, std::string_view name, Budget& budget, Collection& found) {
    bool is_present = false;
    for (const Section& section : elf.sections()) {
        if (section.name != name) {
            continue;
        }
        is_present = true;
        budget.spend(section.bytes.size());
        if (!read_containers(section.bytes, found).empty()) {
            damaged(to_text("section {} holds data that is no fatbin or offload bundle", name));
        }
    }
    return is_present;
}

/// Clang keeps code for its own link step in these.
bool awaits_clangs_linker(const Section& section) {
    return section.name.starts_with(bundle_magic) || section.name == ".llvm.offloading";
}

std::uint64_t member_size(const ar_hdr& header) {
    std::uint64_t size = 0;
    const auto parsed = std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size);
    if (parsed.ec != std::errc() || std::string_view(header.ar_fmag, 2) != ARFMAG) {
        damaged("a member of the static library has a malformed header");
    }
    return size;
}

} // namespace

void read_host_file(Bytes file, Collection& found) {
    const Elf elf(file);
    Budget budget(file.size(), "its sections overlap");
    // After nvcc's device link, the relocatable code stays in the file beside what it became.
    if (!read_sections_named(elf, ".nv_fatbin", budget, found)) {
        read_sections_named(elf, "__nv_relfatbin", budget, found);
    }
    read_sections_named(elf, ".hip_fatbin", budget, found);
    if (std::ranges::any_of(elf.sections(), awaits_clangs_linker)) {
        found.why_empty = "the file's GPU code is in a form for clang's linker; link it into a "
                          "shared library, or build it without -fgpu-rdc";
    }
}

void read_archive(Bytes file, Collection& found) {
    for (std::uint64_t at = archive_magic.size(); at < file.size();) {
        const auto size = member_size(read<ar_hdr>(file, at, "a member's header"));
        const auto member = slice(file, at + sizeof(ar_hdr), size, "a member");
        // The others are the archive's own tables, or bitcode.
        if (as_text(member).starts_with(elf_magic)) {
            read_elf(member, found);
        }
        at += sizeof(ar_hdr) + size + size % 2;
    }
}

Bytes section_named(Bytes file, std::string_view name) {
    if (!as_text(file).starts_with(elf_magic)) {
        return {};
    }
    const Elf elf(file);
    const auto found = std::ranges::find(elf.sections(), name, &Section::name);
    return found != elf.sections().end() ? found->bytes : Bytes();
}

} // namespace accel::detail::image
