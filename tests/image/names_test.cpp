#include "support.hpp"

#include <array>

namespace accel::detail::test {
namespace {

constexpr std::array<std::string_view, 6> symbols{
    "f",        "_ZN2ns5scaleIfEEvPT_",       "_Z3addPf",
    "_Z3addPd", "_ZN12_GLOBAL__N_16hiddenEv", "_Z4tileIjLi4EEvv",
};

Result<std::size_t> find(std::string_view name) { return find_symbol(symbols, name, "kernel"); }

TEST_SUITE_BEGIN("any");

TEST_CASE("plain names") {
    CHECK(plain_name("f") == "f");
    CHECK(plain_name("_Znonsense") == "_Znonsense");
    CHECK(plain_name("_Z3addPf") == "add");
    CHECK(plain_name("_ZN2ns5scaleIfEEvPT_") == "ns::scale<float>");
    CHECK(plain_name("_Z4tileIjLi4EEvv") == "tile<unsigned int, 4>");
    CHECK(plain_name("_Z4callIPFvfEEvT_") == "call<void (*)(float)>");
    CHECK(plain_name("_ZN12_GLOBAL__N_16hiddenEv") == "(anonymous namespace)::hidden");
    CHECK(plain_name("_ZN2ns5tableE") == "ns::table");
    CHECK(plain_name("_ZZ4nextvE5count") == "next()::count");
}

TEST_CASE("a symbol is found by each of its names, with any spacing") {
    CHECK(find("f").value() == 0);
    for (const auto* name : {"_ZN2ns5scaleIfEEvPT_", "ns::scale<float>", "ns :: scale< float >",
                             "ns::scale<float>(float *)", "void ns::scale<float>(float*)"}) {
        CHECK(find(name).value() == 1);
    }
    CHECK(find("add(double*)").value() == 3);
    CHECK(find("hidden").value() == 4);
    CHECK(find("tile<unsigned int,4>").value() == 5);
}

TEST_CASE("an ambiguous or unknown name lists the choices") {
    const auto ambiguous = find("add").error();
    CHECK(ambiguous.kind() == ErrorKind::invalid_argument);
    CHECK_MENTIONS(ambiguous.message(), "add(float*) [_Z3addPf], add(double*) [_Z3addPd]");

    const auto unknown = find("float").error();
    CHECK(unknown.kind() == ErrorKind::invalid_argument);
    CHECK_MENTIONS(unknown.message(), "no kernel named 'float'");
    CHECK_MENTIONS(unknown.message(), "f, ns::scale<float>, add");
    CHECK_MENTIONS(find_symbol({}, "x", "global").error().message(), "has none");

    const std::vector<std::string_view> many(60, "k");
    CHECK_MENTIONS(find_symbol(many, "x", "kernel").error().message(), "and 10 more");
}

TEST_CASE("a name that doubles with each parameter stays mangled") {
    // f(p<int, int>, p<p<int, int>, p<int, int>>, ...)
    std::string symbol = "_Z1f1pIiiE";
    for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
        symbol += replaced("S_IS?_S?_E", "?", {&last, 1});
    }
    CHECK(plain_name(symbol) == symbol);
}

TEST_CASE("a name that multiplies in a few steps stays mangled") {
    const auto times = [](int count, std::string_view part) {
        return replaced(std::string(static_cast<std::size_t>(count), '?'), "?", part);
    };
    const std::string wide = "500" + std::string(500, 'a');
    const std::string by_parts =
        "_Z1f" + wide + "1bI" + times(60, "S_") + "E1cI" + times(50, "S1_") + "E";
    const std::string by_parameters =
        "_Z1fI" + wide + "Ev1bI" + times(30, "T_") + "E" + times(90, "SW_");
    const std::string by_packs = "_Z1fIJ" + times(60, "i") + "EEvDp1aIT_Dp1bIT_Dp1cIT_EEE";
    for (const std::string& symbol : {by_parts, by_parameters, by_packs}) {
        CHECK(plain_name(symbol) == symbol);
    }
}

TEST_CASE("a name that refers to its parts often, but stays short, is demangled") {
    std::string symbol = "_ZN2ns1fIJ";
    for (const char name : std::string_view("abcdefghijklmnopqrstuvwxyz")) {
        symbol += replaced("NS_1?E", "?", {&name, 1});
    }
    symbol += "EEEv";
    for (const char part : std::string_view("123456789ABCDEFGHIJKLMNOPQ")) {
        symbol += replaced("S?_S?_", "?", {&part, 1});
    }
    CHECK(plain_name(symbol).starts_with("ns::f<ns::a, ns::b, "));
    CHECK(plain_name("_Z5applyIZ4mainEUlfE_EvT_") == "apply<main::{lambda(float)#1}>");
    CHECK(plain_name("_Z1fILi3EENSt9enable_ifIXgtT_Li0EEvE4typeEv") == "f<3>");
}

TEST_CASE("the same symbol of two translation units is told apart by its number") {
    constexpr std::array<std::string_view, 3> repeated{"_Z1kv@0", "_Z1kv@12", "_Z4oncev"};
    CHECK(find_symbol(repeated, "k@12", "kernel").value() == 1);
    CHECK(find_symbol(repeated, "_Z1kv@0", "kernel").value() == 0);
    CHECK(find_symbol(repeated, "once", "kernel").value() == 2);
    for (const auto* name : {"k", "_Z1kv"}) {
        CHECK_MENTIONS(find_symbol(repeated, name, "kernel").error().message(),
                       "k() [_Z1kv@0], k() [_Z1kv@12]");
    }
    CHECK_MENTIONS(find_symbol(repeated, "k@1", "kernel").error().message(), "no kernel named");
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
