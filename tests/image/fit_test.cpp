#include "support.hpp"

namespace accel::detail::test {
namespace {

int ptx(const char* target, const char* device) { return fit(ImageFormat::ptx, target, device); }
int cubin(const char* target, const char* device) {
    return fit(ImageFormat::cubin, target, device);
}
int amd(const char* target, const char* device) {
    return fit(ImageFormat::code_object, target, device);
}

TEST_SUITE_BEGIN("any");

TEST_CASE("what runs on an NVIDIA GPU") {
    struct Row {
        const char* target;
        const char* device;
        bool as_ptx;
        bool as_cubin;
    };
    for (const Row& row : std::initializer_list<Row>{
             {"sm_80", "sm_80", true, true},
             {"sm_80", "sm_89", true, true},
             {"sm_86", "sm_80", false, false},
             {"sm_80", "sm_90", true, false},
             {"sm_90", "sm_120", true, false},
             {"sm_100", "sm_90", false, false},
             {"sm_90a", "sm_90", true, true},
             {"sm_90a", "sm_100", false, false},
             {"sm_100a", "sm_103", false, false},
             {"sm_100f", "sm_103", true, true},
             {"sm_103f", "sm_100", false, false},
             {"sm_100f", "sm_120", false, false},
             {"sm_", "sm_90", false, false},
             {"sm_80x", "sm_90", false, false},
             {"sm_80", "gfx90a", false, false},
         }) {
        INFO(std::string(row.target), " on ", std::string(row.device));
        CHECK((ptx(row.target, row.device) > 0) == row.as_ptx);
        CHECK((cubin(row.target, row.device) > 0) == row.as_cubin);
    }
}

TEST_CASE("what runs on an AMD GPU") {
    CHECK(amd("gfx90a", "gfx90a:sramecc+:xnack-") > 0);
    CHECK(amd("gfx90a:xnack-", "gfx90a:sramecc+:xnack-") > 0);
    CHECK(amd("gfx90a:xnack+", "gfx90a:sramecc+:xnack-") == 0);
    CHECK(amd("gfx90a:sramecc-:xnack-", "gfx90a:sramecc+:xnack-") == 0);
    CHECK(amd("gfx90a:xnack-", "gfx90a") == 0);
    CHECK(amd("gfx1100", "gfx1101") == 0);
    CHECK(amd("gfx11-generic", "gfx1151") > 0);
    CHECK(amd("gfx11-generic", "gfx1200") == 0);
    CHECK(amd("gfx9-generic:xnack-", "gfx906:sramecc+:xnack-") > 0);
    CHECK(amd("gfx9-generic", "gfx90a") == 0);
    CHECK(amd("gfx9-4-generic", "gfx942") > 0);
    CHECK(amd("gfx10-3-generic", "gfx1010") == 0);
    CHECK(amd("", "") == 0);
}

TEST_CASE("machine code, then the nearer target, then the more specific one is preferred") {
    CHECK(cubin("sm_80", "sm_89") > ptx("sm_89", "sm_89"));
    CHECK(cubin("sm_86", "sm_89") > cubin("sm_80", "sm_89"));
    CHECK(cubin("sm_90a", "sm_90") > cubin("sm_90", "sm_90"));
    CHECK(ptx("sm_103", "sm_103") > ptx("sm_100f", "sm_103"));
    CHECK(ptx("sm_100a", "sm_100") > ptx("sm_100f", "sm_100"));
    CHECK(ptx("sm_100f", "sm_100") > ptx("sm_100", "sm_100"));
    CHECK(amd("gfx906:xnack-", "gfx906:xnack-") > amd("gfx906", "gfx906:xnack-"));
    CHECK(amd("gfx906", "gfx906:xnack-") > amd("gfx9-generic:xnack-", "gfx906:xnack-"));
}

TEST_CASE("code fits only its own vendor's devices") {
    CHECK(fit(ImageFormat::ptx, "sm_80", "gfx1100") == 0);
    CHECK(fit(ImageFormat::cubin, "sm_80", "x86_64") == 0);
    CHECK(fit(ImageFormat::code_object, "gfx90a", "sm_90") == 0);
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
