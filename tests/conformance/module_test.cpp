// Foreign modules and the linker. The images are builds of kernels/foreign.cu.
#include "support.hpp"

#include <sys/mman.h>
#include <unistd.h>

#ifdef CONFORMANCE_PTX
ACCEL_PREBUILT(foreign_ptx);
#endif
#ifdef CONFORMANCE_NVCC
ACCEL_PREBUILT(foreign_sm_90);
ACCEL_PREBUILT(foreign_sm_120);
ACCEL_PREBUILT(foreign_relocatable);
ACCEL_PREBUILT(foreign_fatbin);
ACCEL_PREBUILT(foreign_debug);
ACCEL_PREBUILT(foreign_nvcc_object);
#endif
#ifdef CONFORMANCE_HIP
ACCEL_PREBUILT(foreign_gfx1100);
ACCEL_PREBUILT(foreign_gfx942);
ACCEL_PREBUILT(foreign_bundle);
ACCEL_PREBUILT(foreign_hip_object);
ACCEL_PREBUILT(foreign_required_gfx1100);
ACCEL_PREBUILT(foreign_required_gfx942);
#endif

namespace conformance {
namespace {

using Axpy = void(float, Span<const float>, float*);

struct Image {
    Prebuilt prebuilt;
    Backend backend;
    /// The start of the name of each architecture that it runs on.
    std::string_view architecture;

    [[nodiscard]] std::string_view bytes() const {
        const detail::EmbeddedImage& image = prebuilt.file->images[0];
        return {reinterpret_cast<const char*>(image.begin),
                static_cast<std::size_t>(image.end - image.begin)};
    }
    [[nodiscard]] bool is_object() const {
        return std::string_view(prebuilt.file->name).ends_with("object");
    }
    [[nodiscard]] bool fits() const { return device().architecture().starts_with(architecture); }
};

std::vector<Image> images() {
    return {
#ifdef CONFORMANCE_PTX
        {foreign_ptx, Backend::cuda, "sm_"},
#endif
#ifdef CONFORMANCE_NVCC
        {foreign_sm_90, Backend::cuda, "sm_90"},       {foreign_sm_120, Backend::cuda, "sm_12"},
        {foreign_fatbin, Backend::cuda, "sm_"},        {foreign_debug, Backend::cuda, "sm_"},
        {foreign_nvcc_object, Backend::cuda, "sm_"},
#endif
#ifdef CONFORMANCE_HIP
        {foreign_gfx1100, Backend::hip, "gfx1100"},    {foreign_gfx942, Backend::hip, "gfx942"},
        {foreign_bundle, Backend::hip, "gfx1100"},     {foreign_bundle, Backend::hip, "gfx942"},
        {foreign_hip_object, Backend::hip, "gfx1100"}, {foreign_hip_object, Backend::hip, "gfx942"},
#endif
    };
}

/// Says why, if there are none.
std::vector<Image> fitting_images() {
    auto all = images();
    std::erase_if(all, [](const Image& image) { return !image.fits(); });
    skipped(all.empty(), machine() == Machine::cpu ? "the CPU loads no foreign code"
                                                   : "no foreign image was built for this device");
    return all;
}

bool executes() {
    return !skipped(machine() == Machine::stand_in,
                    "a stand-in computes no foreign kernel's result");
}

void check_axpy(const Module& module) {
    const auto x = must(device().upload(std::vector<float>(300, 3)));
    auto y = must(device().upload(std::vector<float>(301, 1)));
    must(must(module.kernel<Axpy>("axpy")).run(Threads{300}, 2.0F, x, y));
    if (machine() != Machine::stand_in) {
        std::vector<float> expected(301, 7);
        expected.back() = 1;
        CHECK(contents(y) == expected);
    }
}

constexpr std::string_view ptx_header = ".version 7.8\n.target sm_75\n.address_size 64\n";

constexpr std::string_view caller_ptx = R"(
.extern .func (.param .b32 result) twice(.param .b32 value);
.visible .entry call_twice(.param .u64 out) {
    .reg .b32 %r<2>;
    .reg .b64 %rd<2>;
    .param .b32 argument;
    .param .b32 answer;
    st.param.b32 [argument], 21;
    call.uni (answer), twice, (argument);
    ld.param.b32 %r1, [answer];
    ld.param.u64 %rd1, [out];
    st.u32 [%rd1], %r1;
    ret;
}
)";

constexpr std::string_view callee_ptx = R"(
.visible .func (.param .b32 result) twice(.param .b32 value) {
    .reg .b32 %r<2>;
    ld.param.b32 %r1, [value];
    add.s32 %r1, %r1, %r1;
    st.param.b32 [result], %r1;
    ret;
}
)";

constexpr std::string_view required_ptx = R"(
.visible .entry number_lanes(.param .u64 out) .reqntid 96 {
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    ld.param.u64 %rd1, [out];
    mov.u32 %r1, %tid.x;
    mov.u32 %r2, %ctaid.x;
    mad.lo.u32 %r3, %r2, 96, %r1;
    mad.wide.u32 %rd2, %r3, 4, %rd1;
    add.u32 %r1, %r1, 1;
    st.u32 [%rd2], %r1;
    ret;
}
.visible .entry tiled() .reqntid 32, 3 {
    ret;
}
)";

constexpr std::string_view cluster_ptx = R"(
.version 7.8
.target sm_90
.address_size 64
.visible .entry count_blocks(.param .u64 out) .reqntid 32 .explicitcluster .reqnctapercluster 2 {
    .reg .b32 %r<2>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd1, [out];
    mov.u32 %r1, %nctaid.x;
    st.u32 [%rd1], %r1;
    ret;
}
)";

std::string ptx(std::string_view body) { return std::string(ptx_header).append(body); }

TEST_CASE("module: every format loads, embedded, from memory and from a file") {
    for (const Image& image : fitting_images()) {
        INFO(std::string(image.prebuilt.file->name));
        const Module module = must(Module::load(device(), image.prebuilt));
        CHECK(module.kernels().size() == 3);
        check_contains(module.image(), {image.backend == Backend::cuda ? "sm_" : "gfx"});
        check_axpy(module);

        std::string bytes(image.bytes());
        const Module from_memory = must(Module::load(device(), std::as_bytes(std::span(bytes))));
        const int file = memfd_create("image", 0);
        REQUIRE(write(file, bytes.data(), bytes.size()) == std::ssize(bytes));
        std::ranges::fill(bytes, '\xff');
        check_axpy(from_memory);
        check_axpy(must(Module::load_file(device(), "/proc/self/fd/" + std::to_string(file))));
        close(file);
    }
}

TEST_CASE("module: kernels are found by name and checked against the image") {
    for (const Image& image : fitting_images()) {
        const Module module = must(Module::load(device(), image.prebuilt));
        must(module.kernel<void(Span<int>)>("demo::look_up<int>"));
        must(module.kernel<void(Span<int>)>("_ZN4demo7look_upIiEEvNS_5SliceIT_EE"));
        invalid(module.kernel<Axpy>("axpz"), {"axpz", "axpy", "demo::look_up<float>"});
        invalid(module.kernel<void(float, const float*, float*)>("axpy"), {"axpy"});
        invalid(module.kernel<void(float, const float*, int, float*)>("axpy"), {"4", "8"});
        invalid(module.kernel<void(double, Span<const float>, float*)>("axpy"), {"4", "8"});
        invalid(module.kernel<void(int*)>("demo::look_up<int>"));

        const auto axpy = must(module.kernel<void(float, const float*, u64, float*)>("axpy"));
        const u32 most = axpy.attributes().max_threads_per_block;
        CHECK(axpy.attributes().image == module.image());
        CHECK(must(axpy.occupancy(Block{64})) >= 1);
        invalid(axpy.run(Shape{Grid{1}, Block{most + 1}}, 0.0F, nullptr, 0, nullptr),
                {std::to_string(most)});
    }
}

TEST_CASE("module: globals are typed views, and everything keeps its module alive") {
    for (const Image& image : fitting_images()) {
        std::optional module = must(Module::load(device(), image.prebuilt));
        invalid(module->global<int>("tabel"), {"tabel", "table"});
        invalid(module->global<std::array<int, 3>>("table"), {"16"});
        std::optional kernel = must(module->kernel<void(Span<int>)>("demo::look_up<int>"));
        auto table = must(module->global<int>("table"));
        module.reset();
        const auto initial = contents(table);

        const Stream stream = new_stream();
        auto out = zeros<int>(6);
        delay(stream);
        must(fill(stream, table, 9));
        must(kernel->launch(stream, Shape{Grid{2}, Block{4}}, must(out.view(0, 5))));
        kernel.reset();
        table = {};
        must(stream.wait());
        if (executes()) {
            CHECK(initial == sequence(4, 1));
            CHECK(contents(out) == std::vector{9, 9, 9, 9, 9, 0});
        }
    }
}

/// A static library of these members.
std::string archive_of(std::initializer_list<std::string_view> members) {
    std::string archive = "!<arch>\n";
    for (const std::string_view member : members) {
        char header[61];
        std::snprintf(header, sizeof header, "%-48s%-10u`\n", "a.o/",
                      static_cast<unsigned>(member.size()));
        archive.append(header).append(member).append(member.size() % 2, '\n');
    }
    return archive;
}

TEST_CASE("module: each translation unit of a library has its own kernels and globals") {
    const auto all = images();
    for (const Image& image : fitting_images()) {
        if (!image.is_object()) {
            continue;
        }
        // A unit without code for the device is passed over, but keeps its number.
        const auto other = std::ranges::find_if(all, [](const Image& each) {
            return !each.fits() && !each.is_object() && each.bytes().starts_with("\177ELF");
        });
        REQUIRE(other != all.end());
        const Module module = must(
            Module::load(device(), archive_of({image.bytes(), other->bytes(), image.bytes()})));
        CHECK(module.kernels().size() == 6);
        CHECK(std::ranges::count(module.kernels(), "axpy@2") == 1);
        invalid(module.kernel<Axpy>("axpy"), {"ambiguous", "axpy@0", "axpy@2"});
        invalid(module.global<int>("table"), {"ambiguous", "table@0", "table@2"});

        on_threads(4, [&](int) { must(module.kernel<Axpy>("axpy@2")); });
        auto table = must(module.global<int>("table@2"));
        must(fill(table, 9));
        auto out = zeros<int>(4);
        for (const auto& [name, expected] : {std::pair("demo::look_up<int>@0", sequence(4, 1)),
                                             {"demo::look_up<int>@2", std::vector(4, 9)}}) {
            must(must(module.kernel<void(Span<int>)>(name)).run(Threads{4}, out));
            if (executes()) {
                CHECK(contents(out) == expected);
            }
        }
    }
}

/// Code with the kernel number_lanes for this device, or nothing.
std::string code_with_required_block() {
#ifdef CONFORMANCE_HIP
    for (const Image& image : {Image{foreign_required_gfx1100, Backend::hip, "gfx1100"},
                               Image{foreign_required_gfx942, Backend::hip, "gfx942"}}) {
        if (image.fits()) {
            return std::string(image.bytes());
        }
    }
#endif
    return device().info().backend == Backend::cuda ? ptx(required_ptx) : "";
}

TEST_CASE("module: a kernel that requires a block size gets it, and refuses another") {
    const std::string code = code_with_required_block();
    if (skipped(code.empty(), "no foreign image was built for this device")) {
        return;
    }
    const Module module = must(Module::load(device(), code));
    const auto kernel = must(module.kernel<void(int*)>("number_lanes"));
    CHECK(kernel.attributes().max_threads_per_block == 96);
    auto out = zeros<int>(300);
    invalid(kernel.run(Shape{Grid{1}, Block{64}}, out), {"number_lanes", "64", "96 x 1 x 1"});
    invalid(kernel.run(Shape{Grid{1}, Block{48, 2}}, out), {"96 x 1 x 1"});
    invalid(kernel.run(Threads{-1}, out), {"negative"});
    must(kernel.run(Threads{0}, out));
    must(kernel.run(Shape{Grid{1}, Block{96}}, out));
    must(kernel.run(Threads{100}, out));
    if (executes()) {
        std::vector<int> expected(300);
        std::iota(expected.begin(), expected.begin() + 96, 1);
        std::iota(expected.begin() + 96, expected.begin() + 192, 1);
        CHECK(contents(out) == expected);
    }
    if (device().info().backend == Backend::cuda) {
        const auto tiled = must(module.kernel<void()>("tiled"));
        invalid(tiled.run(Threads{96}), {"tiled", "32 x 3 x 1", "Shape"});
        must(tiled.run(Shape{Grid{2}, Block{32, 3}}));
    }
}

TEST_CASE("module: a kernel that requires clusters gets whole ones") {
    const std::string architecture(device().architecture());
    if (skipped(!architecture.starts_with("sm_") || std::stoi(architecture.substr(3)) < 90,
                "the device has no clusters")) {
        return;
    }
    const auto kernel =
        must(must(Module::load(device(), cluster_ptx)).kernel<void(int*)>("count_blocks"));
    auto out = zeros<int>(1);
    invalid(kernel.run(Shape{Grid{3}, Block{32}}, out), {"count_blocks", "2 x 1 x 1"});
    must(kernel.run(Threads{3 * 32}, out));
    if (executes()) {
        CHECK(contents(out)[0] == 4);
    }
}

TEST_CASE("module: a bad image is a clear error") {
    if (!device().info().capabilities.foreign_modules) {
        refused(Module::load(device(), ptx(callee_ptx)), ErrorKind::unsupported);
        return;
    }
    refused(Module::load(device(), std::string_view()), ErrorKind::invalid_image, {"empty"});
    refused(Module::load(device(), "not an image at all"), ErrorKind::invalid_image);
    refused(Module::load_file(device(), "/no/such.ptx"), ErrorKind::io, {"/no/such.ptx"});
    for (const Image& image : images()) {
        INFO(std::string(image.prebuilt.file->name));
        const std::string_view bytes = image.bytes();
        if (image.fits()) {
            const bool is_text = bytes.find(".entry") != bytes.npos && bytes.starts_with("//");
            const auto cut = is_text ? bytes.find("ret;") : bytes.size() / 2;
            refused(Module::load(device(), bytes.substr(0, cut)), ErrorKind::invalid_image);
        } else if (image.backend != device().info().backend ||
                   (bytes.starts_with("\177ELF") && !image.is_object())) {
            const auto result = Module::load(device(), image.prebuilt);
            refused(result, ErrorKind::invalid_image, {image.architecture});
            CHECK((result || result.error().vendor_code() == 0));
        }
    }
}

TEST_CASE("module: untidy PTX loads, and PTX that is too new names both versions") {
    const auto fitting = fitting_images();
    if (skipped(fitting.empty() || fitting[0].backend != Backend::cuda, "the device runs no PTX")) {
        return;
    }
    const std::string_view clean = fitting[0].bytes();
    std::string untidy = "\xef\xbb\xbf// caf\xc3\xa9\r\n";
    for (const char c : clean.substr(0, clean.rfind('}') + 1)) {
        untidy += c == '\n' ? "\r\n" : std::string(1, c);
    }

    std::string future(clean);
    const std::size_t version = future.find(".version");
    future.replace(version, future.find('\n', version) - version, ".version 99.9");
    std::string driver;
    for (const BackendInfo& backend : Device::backends()) {
        driver = backend.backend == Backend::cuda ? backend.version : driver;
    }
    refused(Module::load(device(), future), ErrorKind::invalid_image, {"99.9", driver, "\n"});
    check_axpy(must(Module::load(device(), untidy,
                                 {.optimization = 1, .max_registers = 32, .line_info = true})));
    invalid(Module::load(device(), clean, {.optimization = 9}));
}

void check_linked(const Linker& linker) {
    auto out = zeros<int>(1);
    must(must(must(linker.link()).kernel<void(int*)>("call_twice")).run(Threads{1}, out));
    if (executes()) {
        CHECK(contents(out)[0] == 42);
    }
}

TEST_CASE("linker: it joins PTX and cubins, and reports the compiler's log") {
    Linker linker(device());
    if (skipped(!device().info().capabilities.linker, "the backend has no linker")) {
        const auto added = linker.add(ptx(callee_ptx));
        refused(added ? Result<>(linker.link().error()) : added, ErrorKind::unsupported);
        return;
    }
    invalid(linker.link());
    refused(linker.add("junk", "junk.ptx"), ErrorKind::invalid_image, {"junk.ptx"});
    refused(linker.add_file("/no/such.ptx"), ErrorKind::io, {"/no/such.ptx"});
    must(linker.add(ptx(caller_ptx), "caller.ptx"));
    Linker whole = linker;
    must(whole.add(ptx(callee_ptx)));
    check_linked(whole);
    if (skipped(machine() == Machine::stand_in, "a stand-in compiles nothing and links no cubin")) {
        return;
    }
    refused(linker.link(), ErrorKind::invalid_image, {"twice"});
    refused(Module::load(device(), ptx(".visible .entry bad() {\n frobnicate.b32;\n ret;\n}\n")),
            ErrorKind::invalid_image, {"frobnicate"});
#ifdef CONFORMANCE_NVCC
    const Image relocatable{foreign_relocatable, Backend::cuda, "sm_90"};
    if (!skipped(!relocatable.fits(), "the relocatable cubin is for sm_90")) {
        must(linker.add(relocatable.bytes()));
        check_linked(linker);
    }
#else
    skipped(true, "only nvcc builds a relocatable cubin");
#endif
}

TEST_CASE("module: a handle that was moved from, or a value that does not fit, is an error") {
    for (const Image& image : fitting_images()) {
        const Module loaded = must(Module::load(device(), image.prebuilt));
        const auto axpy = must(loaded.kernel<Axpy>("axpy"));
        const auto x = zeros<float>(4);
        auto y = zeros<float>(4);
        invalid(axpy.run(Threads{4}, 1e300, x, y), {"argument 1"});
        invalid(axpy.launch(moved_from(new_stream()), Threads{4}, 1.0F, x, y), {"moved"});

        CHECK((moved_from(loaded).image().empty() && moved_from(loaded).kernels().empty()));
        invalid(moved_from(loaded).kernel<Axpy>("axpy"), {"moved"});
        invalid(moved_from(loaded).global<int>("table"), {"moved"});
        CHECK(moved_from(axpy).attributes().image.empty());
        invalid(moved_from(axpy).run(Threads{4}, 1.0F, x, y), {"moved"});
        invalid(moved_from(axpy).launch(new_stream(), Threads{4}, 1.0F, x, y), {"moved"});
        invalid(moved_from(axpy).occupancy(Block{32}), {"moved"});
    }
}

} // namespace
} // namespace conformance
