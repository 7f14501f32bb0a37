// accel::jit's Module, on the device that ACCEL_DEVICE names. tests/python covers the cache and the
// compilers' failures.
#include "../conformance/support.hpp"

#include <accel/jit.hpp>
#include <accel/view_nd.hpp>

namespace conformance {
namespace {

constexpr std::string_view source = R"(
#include <accel/global.hpp>
#include <accel/kernel.hpp>
#include <vector>
using accel::Span;

namespace math {
template <class T>
void scale(Span<const T> in, char unused, T factor, Span<T> out) {
    out[accel::index()] = in[accel::index()] * factor + TERM;
}
}

void corner(accel::Span2D<int> out, const int* value) { out(1, 2) = *value; }
ACCEL_KERNEL_BOUNDED(64, corner);

void hello() { accel::println("{} ones", std::vector<int>(3, 1).size()); }
ACCEL_KERNEL(hello);

int table[3] = {1, 2, 3};
ACCEL_GLOBAL(table);
void look_up(Span<int> out) { out[0] = table[1]++; }
ACCEL_KERNEL(look_up);

void padded(char, float) {}
ACCEL_KERNEL(padded);
)";

Module compiled() {
    const jit::Options options{.definitions = {"TERM=1"},
                               .kernels = {"math::scale<float>", "math::scale<int>"}};
    return must(jit::compile(device(), source, options));
}

template <class T>
using Scale = void(Span<const T>, char, T, Span<T>);

TEST_CASE("the signature chooses a template's instance, which runs in a stream's order") {
    const Module module = compiled();
    auto names = module.kernels();
    std::ranges::sort(names);
    CHECK(names == std::vector<std::string>{"corner", "hello", "look_up", "math::scale<float>",
                                            "math::scale<int>", "padded"});
    const auto scale = must(module.kernel<Scale<int>>("scale"));
    CHECK(module.image() == scale.attributes().image);

    auto values = must(device().upload(sequence(1000)));
    must(scale.launch(new_stream(), Threads{1000}, values, 'x', 1, values));
    must(scale.run(Threads{1000}, values, 'x', 1, values));
    CHECK(contents(values) == sequence(1000, 2));

    auto floats = must(device().upload(std::vector{2.0F}));
    must(must(module.kernel<Scale<float>>("math::scale<float>"))
             .run(Threads{1}, floats, 'x', 0.25F, floats));
    CHECK(contents(floats)[0] == 1.5F);
}

TEST_CASE("another signature is refused") {
    const Module module = compiled();
    const Words words{"no kernel named", "accel::Span<const float> in, char unused, float factor"};
    const std::string_view name = "scale<float>";
    invalid(module.kernel<Scale<int>>(name), words);
    invalid(module.kernel<Scale<double>>(name), words);
    invalid(module.kernel<void(Span<const float>, char, float)>(name), words);
    invalid(module.kernel<void(Span<const float>, char, int, Span<float>)>(name), words);
    invalid(module.kernel<void(Span<const float>, char, float, Span<const float>)>(name), words);
    invalid(module.kernel<void(Span<const float>, char, float, float*)>(name), words);
    invalid(module.kernel<void(char, std::array<char, 4>)>("padded"), {"padded(char, float)"});
    invalid(module.kernel<void()>("goodbye"), {"no kernel named 'goodbye'", "hello"});
}

TEST_CASE("a kernel prints, allocates and panics, and outlives its module") {
    const auto hello = must(compiled().kernel<void()>("hello"));
    const Capture capture;
    must(hello.run(Threads{1}));
    CHECK(capture.text == "3 ones\n");

    const auto corner = must(compiled().kernel<void(Span2D<int>, const int*)>("corner"));
    CHECK(corner.attributes().max_threads_per_block == 64);
    auto cells = zeros<int>(6);
    auto value = must(device().upload(std::vector{7}));
    refused(corner.run(Threads{1}, must(reshape(cells, 3, 2)), value), ErrorKind::panic,
            {"kernel corner panicked at source:14", "index 2 is out of range for size 2"});
    must(corner.run(Threads{1}, must(reshape(cells, 2, 3)), value));
    CHECK(contents(cells) == std::vector{0, 0, 0, 0, 0, 7});
}

TEST_CASE("the host reaches a variable") {
    const Module module = compiled();
    const View<int> table = must(module.global<int>("table"));
    must(copy(std::vector{4, 5, 6}, table));
    auto out = zeros<int>(1);
    must(must(module.kernel<void(Span<int>)>("look_up")).run(Threads{1}, out));
    CHECK(contents(out)[0] == 5);
    CHECK(contents(table) == std::vector{4, 6, 6});
    invalid(module.global<double>("table"), {"12 bytes"});
    invalid(module.global<int>("hello"), {"no ACCEL_GLOBAL(hello)"});
}

TEST_CASE("failures are results") {
    refused(jit::compile(device(), "int x = ;"), ErrorKind::invalid_image,
            {"source:1:9: error: expected expression"});
    refused(jit::compile_file(device(), "absent.hpp"), ErrorKind::io, {"absent.hpp"});
    invalid(jit::compile(moved_from(device()), ""), {"moved"});
}

} // namespace
} // namespace conformance
