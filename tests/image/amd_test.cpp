#include "support.hpp"

#include <elf.h>

namespace accel::detail::test {
namespace {

constexpr std::uint64_t far_away = ~std::uint64_t{0} - 7;

/// The offset of the header of the first section of `type`.
std::size_t section_of_type(const std::string& file, std::uint32_t type) {
    auto at = peek<Elf64_Ehdr>(file, 0).e_shoff;
    while (peek<Elf64_Shdr>(file, at).sh_type != type) {
        at += sizeof(Elf64_Shdr);
    }
    return at;
}

TEST_SUITE_BEGIN("clang");

TEST_CASE("code objects, without their hidden arguments") {
    check_fixture("v4.hsaco", "gfx90a:sramecc+:xnack- code object");
    check_fixture("v5.hsaco", "gfx1100 code object");
    check_fixture("v6.hsaco", "gfx11-generic code object");
    for (const int version : {4, 5, 6}) {
        const auto file = fixture("v" + std::to_string(version) + ".hsaco");
        CHECK(file.find("hidden_") != std::string::npos);
        CHECK(parse(file).value().at(0).version == version);
    }
}

TEST_CASE("the flags name the target of a code object whose metadata does not") {
    const auto assembled = fixture("assembled.hsaco");
    REQUIRE(assembled.find("amdhsa.target") == std::string::npos);
    const auto image = parse(assembled).value().at(0);
    CHECK(image.target == "gfx1100");
    CHECK(kernel_named(image, "tiled").required_block == RequiredSize{32, 3, 1});
    CHECK(kernel_named(image, "free").required_block == RequiredSize{});

    const auto with_flags = [](const std::string& file, std::uint32_t flags) {
        return patched(file, offsetof(Elf64_Ehdr, e_flags), flags);
    };
    CHECK(units(with_flags(assembled, 0x54c)) == "0: gfx942 code object");
    CHECK(units(with_flags(assembled, 0xb4c)) == "0: gfx942:sramecc-:xnack+ code object");
    CHECK_MENTIONS(rejection(with_flags(assembled, 0xfe)), "processor 0xfe");
    CHECK(units(with_flags(fixture("v5.hsaco"), 0xfe)) == "0: gfx1100 code object");
}

TEST_CASE("a code object that HIP cannot load says how to build one") {
    const auto file = fixture("v5.hsaco");
    CHECK_MENTIONS(rejection(patched(file, EI_ABIVERSION, '\1')), "-mcode-object-version");
    CHECK_MENTIONS(rejection(patched(file, EI_OSABI, '\0')), "amdgcn-amd-amdhsa");
    CHECK_MENTIONS(rejection(patched(file, offsetof(Elf64_Ehdr, e_type), Elf64_Half{ET_REL})),
                   "not linked");
}

TEST_CASE("no section or segment may point outside the file") {
    const auto file = fixture("v5.hsaco");
    const auto header = peek<Elf64_Ehdr>(file, 0);
    for (std::size_t i = 1; i < header.e_shnum; ++i) {
        const auto at = header.e_shoff + i * sizeof(Elf64_Shdr);
        const auto with = [&](std::size_t field, auto value) {
            return rejection(patched(file, at + field, value));
        };
        CHECK_MENTIONS(with(offsetof(Elf64_Shdr, sh_name), ~0U), "string table");
        CHECK_MENTIONS(with(offsetof(Elf64_Shdr, sh_link), ~0U), "does not exist");
        if (peek<Elf64_Shdr>(file, at).sh_type != SHT_NOBITS) {
            CHECK_MENTIONS(with(offsetof(Elf64_Shdr, sh_offset), far_away), "a section");
            CHECK_MENTIONS(with(offsetof(Elf64_Shdr, sh_size), far_away), "a section");
        }
    }
    for (std::size_t i = 0; i < header.e_phnum; ++i) {
        const auto at = header.e_phoff + i * sizeof(Elf64_Phdr) + offsetof(Elf64_Phdr, p_filesz);
        CHECK_MENTIONS(rejection(patched(file, at, far_away)), "a segment");
    }
    CHECK_MENTIONS(rejection(patched(file, offsetof(Elf64_Ehdr, e_phoff), far_away)),
                   "program table");
}

TEST_CASE("damaged metadata is refused") {
    const auto file = fixture("v5.hsaco");
    const auto note = peek<Elf64_Shdr>(file, section_of_type(file, SHT_NOTE));
    const auto content = note.sh_offset + sizeof(Elf64_Nhdr) + sizeof "AMDGPU\0";
    const auto starting = [&](const std::string& bytes) {
        return rejection(std::string(file).replace(content, bytes.size(), bytes));
    };
    CHECK_MENTIONS(starting("\xdd\xff\xff\xff\xff"), "MessagePack");   // 2^32 - 1 items
    CHECK_MENTIONS(starting(std::string(100, '\x91')), "MessagePack"); // 100 arrays deep
    CHECK_MENTIONS(rejection(replaced(file, "AMDGPU", "AMDCPU")), "note is missing");
    CHECK_MENTIONS(rejection(replaced(file, "\xa7idle.kd", "\xa7gone.kd")), "no descriptor");
    CHECK_MENTIONS(rejection(replaced(file, "kernarg_segment_size", "kernarg_segment_sign")),
                   "parameters lie outside");
}

TEST_CASE("symbols that all share one long name cannot cost quadratic time") {
    constexpr std::size_t count = 10'000;
    auto file = fixture("v5.hsaco");
    const auto symbols = section_of_type(file, SHT_DYNSYM);
    const auto names = peek<Elf64_Ehdr>(file, 0).e_shoff +
                       peek<Elf64_Shdr>(file, symbols).sh_link * sizeof(Elf64_Shdr);
    const auto move_to_end = [&](std::size_t section, const std::string& bytes) {
        file = patched(file, section + offsetof(Elf64_Shdr, sh_offset), file.size());
        file = patched(file, section + offsetof(Elf64_Shdr, sh_size), bytes.size()) + bytes;
    };
    move_to_end(symbols, std::string(count * sizeof(Elf64_Sym), '\0'));
    move_to_end(names, std::string(count, 'x') + '\0');
    CHECK_MENTIONS(rejection(file), "names overlap");
}

TEST_CASE("every truncation of a code object is an error") {
    check_every_truncation_fails("v4.hsaco");
    check_every_truncation_fails("v6.hsaco");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("bundle");

TEST_CASE("bundles, plain and compressed") {
    for (const auto* name : {"plain.hipfb", "zstd.hipfb"}) {
        check_fixture(name, "gfx1100 code object, gfx90a:xnack- code object");
        check_every_truncation_fails(name);
    }
}

TEST_CASE("each version of the compressed header is read") {
    const auto file = fixture("zstd.hipfb");
    REQUIRE(file.starts_with("CCOB"));
    const auto frame = file.substr(file.find("\x28\xb5\x2f\xfd"));
    const auto size = peek<std::uint32_t>(file, file[4] == 2 ? 12 : 16);
    const auto header = [&](std::uint16_t version, std::size_t length) {
        return patched(file.substr(0, 8) + std::string(length - 8, '\0'), 4, version) + frame;
    };
    const auto v1 = patched(header(1, 20), 8, size);
    const auto v3 = patched(patched(header(3, 32), 8, 32 + frame.size()), 16, size);
    CHECK(parse(v1).value().size() == 2);
    CHECK(parse(v3).value().size() == 2);
    CHECK(parse(v1 + v3 + v1).value().back().unit == 2);
    CHECK_MENTIONS(rejection(patched(v3, 16, far_away)), "limit");
    CHECK_MENTIONS(rejection(header(4, 32)), "version 4");
    CHECK_MENTIONS(rejection(patched(file, 6, std::uint16_t{0})), "not zstd");
}

TEST_CASE("an entry's architecture may be called amdgpu, with or without a number") {
    const auto file = fixture("plain.hipfb");
    for (const auto* triple : {"-amdgpu-amd-amdhsa-", "-amdgpu11.00-amd-a-"}) {
        CHECK(units(replaced(file, "-amdgcn-amd-amdhsa-", triple)) ==
              "0: gfx1100 code object, gfx90a:xnack- code object");
    }
}

TEST_CASE("a bundle's table is not trusted") {
    const auto file = fixture("plain.hipfb");
    constexpr std::size_t count = 24;
    constexpr std::size_t first_offset = 32;
    CHECK_MENTIONS(rejection(patched(file, count, far_away)), "damaged");
    CHECK_MENTIONS(rejection(patched(file, first_offset, far_away)), "an entry");
    CHECK_MENTIONS(rejection(replaced(file, "-amdgcn-", "-nvptx6-")), "no AMD code object");
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
