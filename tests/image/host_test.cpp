// GPU code inside a host's objects, programs and libraries.
#include "support.hpp"

#include <ar.h>
#include <elf.h>

namespace accel::detail::test {
namespace {

/// Where a section's bytes start in `file`, and how many there are.
std::pair<std::size_t, std::size_t> place_of(const std::string& file, std::string_view name) {
    const auto bytes = std::as_bytes(std::span(file));
    const auto section = find_section(bytes, name).value();
    REQUIRE(!section.empty());
    return {static_cast<std::size_t>(section.data() - bytes.data()), section.size()};
}

/// The offset of a section's row in the section table.
std::size_t row_of(const std::string& file, std::string_view name) {
    const auto [offset, size] = place_of(file, name);
    auto at = peek<Elf64_Ehdr>(file, 0).e_shoff;
    while (peek<Elf64_Shdr>(file, at).sh_offset != offset ||
           peek<Elf64_Shdr>(file, at).sh_size != size) {
        at += sizeof(Elf64_Shdr);
    }
    return at;
}

/// `file` with other contents for one section.
std::string with_section(std::string file, std::string_view name, const std::string& bytes) {
    const auto row = row_of(file, name);
    file = patched(file, row + offsetof(Elf64_Shdr, sh_offset), file.size());
    return patched(file, row + offsetof(Elf64_Shdr, sh_size), bytes.size()) + bytes;
}

void check_linked(const std::string& prefix, const std::string& expected) {
    for (const auto* suffix : {".so", ".exe", ".a"}) {
        CAPTURE(suffix);
        const auto file = fixture(prefix + suffix);
        CHECK(units(file) == expected);
        const auto images = parse(file).value();
        CHECK(kernel_named(images.front(), "large").parameters.size() == 2);
        CHECK(kernel_named(images.back(), "second").parameters.size() == 1);
        CHECK_MENTIONS(rejection(file.substr(0, file.size() - 2)), "truncated");
    }
}

TEST_SUITE_BEGIN("any");

TEST_CASE("a section is found by its name") {
    const auto file = fixture("/proc/self/exe");
    const auto [offset, size] = place_of(file, ".shstrtab");
    CHECK(file.substr(offset, size).find(".shstrtab") != std::string::npos);

    const auto bytes = std::as_bytes(std::span(file));
    CHECK(find_section(bytes, ".absent").value().empty());
    CHECK(find_section(bytes.subspan(1), ".shstrtab").value().empty());
    CHECK(find_section(bytes.first(4096), ".shstrtab").error().kind() == ErrorKind::invalid_image);
}

TEST_CASE("an archive without GPU code is named") {
    CHECK_MENTIONS(rejection("!<arch>\n"), "only host code");
    CHECK_MENTIONS(rejection("!<thin>\n"), "thin archive");
    CHECK_MENTIONS(rejection("!<arch>\n" + std::string(sizeof(ar_hdr), ' ')), "malformed header");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("nvcc");

TEST_CASE("nvcc's objects, and what they are linked into") {
    check_fixture("nvcc.o", "sm_80 PTX, sm_80 cubin");
    check_linked("nvcc", "0: sm_80 PTX, sm_80 cubin; 1: sm_90 PTX, sm_90 cubin");
    CHECK(units(fixture("imports.o")) == "0: sm_90 PTX, sm_90 cubin");
}

TEST_CASE("a section of fatbins holds nothing else") {
    const auto file = fixture("nvcc.o");
    const auto fatbin = fixture("zstd.fatbin");
    CHECK_MENTIONS(rejection(with_section(file, ".nv_fatbin", fatbin + "junk")), ".nv_fatbin");
    CHECK_MENTIONS(rejection(with_section(file, ".nv_fatbin", fatbin + fatbin.substr(0, 99))),
                   "truncated");
}

TEST_CASE("the limit on unpacked bytes is for all of a file's fatbins together") {
    constexpr std::size_t entry_unpacked_size = 72;
    const auto fatbin = fixture("zstd.fatbin");
    const auto nearly_all = patched(fatbin, entry_unpacked_size, max_image_bytes - 8);
    const auto holding = [](const std::string& fatbins) {
        return rejection(with_section(fixture("nvcc.o"), ".nv_fatbin", fatbins));
    };
    CHECK_MENTIONS(holding(nearly_all), "does not unpack");
    CHECK_MENTIONS(holding(fatbin + nearly_all), "limit");
}

TEST_CASE("sections that all name the same fatbin cannot cost quadratic time") {
    auto file = fixture("nvcc.o");
    const auto header = peek<Elf64_Ehdr>(file, 0);
    auto table = file.substr(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (int i = 0; i < 100; ++i) {
        table += file.substr(row_of(file, ".nv_fatbin"), sizeof(Elf64_Shdr));
    }
    file = patched(file, offsetof(Elf64_Ehdr, e_shoff), file.size());
    file =
        patched(file, offsetof(Elf64_Ehdr, e_shnum), static_cast<Elf64_Half>(header.e_shnum + 100));
    CHECK_MENTIONS(rejection(file + table), "sections overlap");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("bundle");

TEST_CASE("HIP's objects, and what they are linked into") {
    check_fixture("hip.o", "gfx1100 code object, gfx90a:xnack- code object");
    check_linked("hip",
                 "0: gfx1100 code object, gfx90a:xnack- code object; 1: gfx1100 code object");
    CHECK_MENTIONS(rejection(fixture("hip_rdc.o")), "-fgpu-rdc");
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
