#include "support.hpp"

#include <elf.h>

namespace accel::detail::test {
namespace {

using namespace std::string_view_literals;

// Offsets in a fatbin, of fields of its first entry.
constexpr std::size_t entry_kind = 16;
constexpr std::size_t entry_header_size = 20;
constexpr std::size_t entry_payload_size = 24;
constexpr std::size_t entry_flags = 56;
constexpr std::size_t entry_unpacked_size = 72;

TEST_SUITE_BEGIN("nvcc");

TEST_CASE("cubins") {
    check_fixture("sm_80.cubin", "sm_80 cubin");
    check_fixture("sm_90a.cubin", "sm_90a cubin");
    check_fixture("relocatable.cubin", "sm_90 cubin");
    CHECK(parse(fixture("relocatable.cubin")).value().at(0).relocatable);
    CHECK_FALSE(parse(fixture("sm_80.cubin")).value().at(0).relocatable);
}

TEST_CASE("a cubin's imports are the functions that the driver does not supply") {
    CHECK(parse(fixture("imports.o"), "sm_90").value().at(0).imports ==
          std::vector<std::string>{"elsewhere"});
    CHECK(parse(fixture("relocatable.cubin")).value().at(0).imports.empty());
}

TEST_CASE("a cubin's flags are read by its ABI version") {
    const auto with = [](std::uint8_t abi, std::uint32_t flags) {
        return patched(patched(fixture("sm_80.cubin"), EI_ABIVERSION, abi),
                       offsetof(Elf64_Ehdr, e_flags), flags);
    };
    CHECK(parse(with(7, 0x00560556)).value().at(0).target == "sm_86");
    CHECK(parse(with(7, 0x005a0d5a)).value().at(0).target == "sm_90a");
    CHECK(parse(with(8, 0x06007802)).value().at(0).target == "sm_120");
    CHECK(parse(with(8, 0x0600640a)).value().at(0).target == "sm_100a");
    CHECK_MENTIONS(rejection(with(9, 0)), "ABI version 9");
}

TEST_CASE("a cubin whose parameters do not add up is refused") {
    // The attribute of a fourth parameter, renumbered as a fifth.
    CHECK_MENTIONS(rejection(replaced(fixture("sm_80.cubin"), "\x04\x17\x0c\0\0\0\0\0\x03"sv,
                                      "\x04\x17\x0c\0\0\0\0\0\x04"sv)),
                   "parameter is missing");
    CHECK_MENTIONS(rejection(replaced(fixture("sm_80.cubin"), ".nv.info.idle", ".nv.info.gone")),
                   "'idle' has no attributes");
}

TEST_CASE("fatbins, plain and compressed") {
    check_fixture("plain.fatbin", "sm_100a cubin, sm_80 PTX, sm_80 cubin");
    check_fixture("zstd.fatbin", "sm_90 PTX, sm_90 cubin");
    check_fixture("lz4.fatbin", "sm_90 PTX, sm_90 cubin");
    CHECK((peek<std::uint64_t>(fixture("zstd.fatbin"), entry_flags) & 0xa000) == 0x8000);
    CHECK((peek<std::uint64_t>(fixture("lz4.fatbin"), entry_flags) & 0xa000) == 0x2000);
}

TEST_CASE("a fatbin's sizes are not trusted") {
    for (const auto* name : {"zstd.fatbin", "lz4.fatbin"}) {
        const auto file = fixture(name);
        const auto size = peek<std::uint64_t>(file, entry_unpacked_size);
        for (const std::uint64_t wrong : {size - 1, size + 1, max_image_bytes}) {
            CHECK_MENTIONS(rejection(patched(file, entry_unpacked_size, wrong)), "does not unpack");
        }
        CHECK_MENTIONS(rejection(patched(file, entry_unpacked_size, max_image_bytes + 1)), "limit");
        CHECK_MENTIONS(rejection(patched(file, entry_payload_size, ~std::uint64_t{0})), "an entry");
        CHECK_MENTIONS(rejection(patched(file, entry_header_size, 0U)), "too short");
    }
}

TEST_CASE("a fatbin may hold other kinds of entry and be padded, but not be followed by data") {
    const auto file = fixture("plain.fatbin");
    CHECK(parse(patched(file, entry_kind, std::uint16_t{8})).value().size() == 2);
    CHECK(parse(file + std::string(8, '\0')).value().size() == 3);
    CHECK_MENTIONS(rejection(file + "junk"), "other data follows");
    CHECK(units(file + file) == "0: sm_100a cubin, sm_80 PTX, sm_80 cubin; "
                                "1: sm_100a cubin, sm_80 PTX, sm_80 cubin");
}

TEST_CASE("a device is told of the entries that it cannot run, which stay packed") {
    const auto damaged = patched(fixture("zstd.fatbin"), entry_unpacked_size, max_image_bytes + 1);
    CHECK(parse(damaged, "sm_90").has_error());
    const auto images = parse(damaged, "sm_86").value();
    REQUIRE(images.size() == 2);
    CHECK((images[0].target == "sm_90" && images[0].bytes.empty()));
    const auto several = parse(fixture("plain.fatbin"), "sm_86").value();
    for (const auto& image : several) {
        CHECK(image.target == (image.bytes.empty() ? "sm_100a" : "sm_80"));
    }
}

TEST_CASE("a cubin states the block and the cluster that a kernel requires") {
    const auto images = parse(fixture("nvcc_second.o")).value();
    REQUIRE(images.size() == 2);
    for (const auto& image : images) {
        CHECK(kernel_named(image, "clustered").required_cluster == RequiredSize{2, 3, 1});
        CHECK(kernel_named(image, "second").required_cluster == RequiredSize{});
        CHECK(kernel_named(image, "second").required_block == RequiredSize{});
    }
    const auto cubin = parse(fixture("required.cubin")).value().at(0);
    CHECK(kernel_named(cubin, "tiled").required_block == RequiredSize{32, 3, 1});
    CHECK(kernel_named(cubin, "bounded").required_block == RequiredSize{});
}

TEST_CASE("every truncation of NVIDIA's binaries is an error") {
    for (const auto* name :
         {"sm_80.cubin", "relocatable.cubin", "plain.fatbin", "zstd.fatbin", "lz4.fatbin"}) {
        check_every_truncation_fails(name);
    }
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
