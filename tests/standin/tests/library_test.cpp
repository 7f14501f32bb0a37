// Finding a driver's library and its symbols.
#include "harness.hpp"
#include "shared_library.hpp"

#include <array>

using namespace accel;
using namespace accel::detail;
using namespace accel::standin;

TEST_CASE("a missing library is no device, and the error lists every attempt") {
    const std::array<std::string, 2> candidates{"libaccel-absent.so.2", FOREIGN_DIR "/absent.so"};
    const auto library = SharedLibrary::open("the driver", candidates);
    require_error(library, ErrorKind::no_device, candidates[0] + ", " + candidates[1]);
}

TEST_CASE("a library that does not load is a broken driver") {
    const std::array<std::string, 2> candidates{"libaccel-absent.so.2", __FILE__};
    require_error(SharedLibrary::open("the driver", candidates), ErrorKind::driver, "ELF");
}

TEST_CASE("missing symbols are named, unless they are optional") {
    const std::array<std::string, 2> candidates{__FILE__, "libm.so.6"};
    SharedLibrary library = SharedLibrary::open("the driver", candidates).value();
    EntryPoint<double(double)> entry;
    library.require(entry, "cbrt");
    CHECK(entry.function(8) == 2);
    library.find(entry, "optional_call");
    CHECK_FALSE(entry);
    CHECK(library.check_required("update it").has_value());
    library.require(entry, "first_call");
    library.require(entry, "second_call");
    require_error(library.check_required("update it"), ErrorKind::driver,
                  "libm.so.6 lacks first_call, second_call; update it");
}
