#include "support.hpp"

#include <algorithm>

namespace accel::detail::test {
namespace {

using namespace std::string_literals;

std::string with_header(std::string_view text) {
    return ".version 8.0\n.target sm_80\n.address_size 64\n"s.append(text);
}

Image parse_one(std::string_view text) { return parse(text).value().at(0); }

/// PTX has no end mark, so a cut between two declarations leaves a valid file. Any cut inside a
/// kernel must fail, and no cut may change a signature.
void check_cuts(const std::string& name) {
    const auto text = fixture(name);
    const auto whole = parse_one(text);
    for (std::size_t size = 0; size < text.size(); ++size) {
        const auto part = parse(std::string_view(text).substr(0, size));
        if (!part) {
            continue;
        }
        CAPTURE(size);
        const auto& image = part.value().at(0);
        REQUIRE(image.target == whole.target);
        for (std::size_t i = 0; i < whole.kernels.size(); ++i) {
            const auto start = text.find(".entry " + whole.kernels[i].symbol);
            const auto end = text.find("\n}", start) + 2;
            REQUIRE((size <= start || size >= end));
            REQUIRE((i < image.kernels.size()) == (size >= end));
            if (size >= end) {
                REQUIRE(image.kernels[i].parameters == whole.kernels[i].parameters);
            }
        }
    }
}

TEST_SUITE_BEGIN("any");

TEST_CASE("PTX declarations give exact sizes") {
    const auto image = parse_one(fixture("declarations.ptx"));
    CHECK(image.format == ImageFormat::ptx);
    CHECK(image.target == "sm_90a");
    CHECK(image.version == 83);
    CHECK(contents(image) == "bare() mixed(1 48 8 4 6) slice(8 8) "
                             "first[8] managed[4] second[128] unsized[12] vectors[96]");
}

TEST_CASE("a prototype needs no semicolon, and never takes the body of what follows") {
    for (const auto* prototype : {".visible .func helper ()", ".extern .func helper",
                                  ".func (.param .b32 r) helper() .noreturn",
                                  ".extern .entry helper(.param .u64 .ptr .global p)"}) {
        CAPTURE(prototype);
        CHECK(contents(parse_one(with_header(prototype + "\n.entry first(.param .u64 p) {}\n"s +
                                             prototype + "\n.global .u32 x = {1};\n" + prototype +
                                             "\n.visible .entry second() {}"))) ==
              "first(8) second() x[4]");
    }
    CHECK_MENTIONS(rejection(with_header(".extern .shared .b8 x[]\n.entry k() { ret; }")), "';'");
}

TEST_CASE("PTX states the block that a kernel requires") {
    const auto image = parse_one(fixture("required.ptx"));
    CHECK(kernel_named(image, "row").required_block == RequiredSize{128, 1, 1});
    CHECK(kernel_named(image, "tiled").required_block == RequiredSize{32, 3, 1});
    CHECK(kernel_named(image, "bounded").required_block == RequiredSize{});
    CHECK_MENTIONS(rejection(with_header(".entry k() .reqntid 4294967424 {}")), "4294967424");
}

TEST_CASE("PTX as editors save it reaches the driver like a clean file") {
    const auto clean = fixture("declarations.ptx");
    const auto expected = clean + '\0';
    for (const auto& saved :
         {clean, "\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          clean.substr(0, clean.size() - 1), clean + "\0\0\0"s, clean + "\x1a"}) {
        const auto bytes = parse_one(saved).bytes;
        CHECK(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()) == expected);
    }
}

TEST_CASE("PTX may hold any bytes in comments and strings, and the driver sees ASCII") {
    const auto image = parse_one("// Größe\n" + with_header("/* \xff\0 */ .file 1 \"größe.cu\"\n"
                                                            ".entry k() {} // 終"s));
    CHECK(contents(image) == "k()");
    CHECK(std::all_of(image.bytes.begin(), image.bytes.end() - 1, [](std::byte byte) {
        return byte != std::byte{0} && byte < std::byte{0x80};
    }));
}

TEST_CASE("UTF-16 is named, with or without its mark") {
    std::string wide;
    for (const char c : with_header("")) {
        wide += {c, '\0'};
    }
    CHECK_MENTIONS(rejection("\xff\xfe" + wide), "UTF-16");
    CHECK_MENTIONS(rejection(wide), "UTF-16");
    CHECK_MENTIONS(rejection('\0' + wide), "UTF-16");
}

TEST_CASE("wrong PTX is an error that names the cause") {
    const auto error = [](std::string_view text) { return rejection(with_header(text)); };
    CHECK_MENTIONS(error(".entry k() { {\n}"), "closing '}'");
    CHECK_MENTIONS(error(".entry k() {}\n}"), "line 5 of the PTX has '}'");
    CHECK_MENTIONS(error(".entry k(.param x) {}"), "a type");
    CHECK_MENTIONS(error(".entry k(.param .b8 x[]) {}"), "needs a size");
    CHECK_MENTIONS(error(".entry k(.param .b8 x[4294967296]) {}"), "4 GiB");
    CHECK_MENTIONS(error(".global .b64 x[4294967296][4294967296];"), "overflows");
    CHECK_MENTIONS(error(".entry\xc2\xa0k() {}"), "line 4 of the PTX has the byte 0xc2");
    CHECK_MENTIONS(error("\0.entry k() {}"s), "byte 0x00");
    CHECK_MENTIONS(error("/* open"), "comment");
    CHECK_MENTIONS(error(".file 1 \"open\n"), "string");
    CHECK_MENTIONS(rejection(".version eight"), "a version");
    CHECK_MENTIONS(rejection(".version 8.0\n.entry k() {}"), "'.target'");
    CHECK_MENTIONS(rejection(replaced(with_header(""), "64", "32")), "address size 64");
}

TEST_CASE("a cut in written PTX is noticed") { check_cuts("declarations.ptx"); }

TEST_CASE("deep and long PTX takes linear time and no stack") {
    constexpr std::size_t count = 200'000;
    auto text = with_header(".entry deep() " + std::string(count, '{') + std::string(count, '}'));
    for (std::size_t i = 0; i < count; ++i) {
        text += "/**/.entry k" + std::to_string(i) + "(.param .u32 a) {}\n";
    }
    CHECK(parse_one(text).kernels.size() == count + 1);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("nvcc");

TEST_CASE("PTX from nvcc") {
    check_fixture("nvcc.ptx", "sm_80 PTX");
    check_fixture("debug.ptx", "sm_80 PTX");
    CHECK(parse_one(fixture("debug.ptx")).debug);
    CHECK_FALSE(parse_one(fixture("nvcc.ptx")).debug);
    check_cuts("nvcc.ptx");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("clang");

TEST_CASE("PTX from clang") {
    check_fixture("clang.ptx", "sm_80 PTX");
    check_cuts("clang.ptx");
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
