#include "support.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <thread>

namespace accel::detail::test {
namespace {

/// A path in the fixtures' folder, removed at the end of a test.
struct Scratch {
    std::string path = "scratch-" + std::to_string(::getpid());

    ~Scratch() { ::unlink(path.c_str()); }
};

TEST_SUITE_BEGIN("any");

TEST_CASE("what is not GPU code is named") {
    CHECK_MENTIONS(rejection(""), "empty");
    CHECK_MENTIONS(rejection("__global__ void k() {}"), "not PTX");
    CHECK_MENTIONS(rejection("\x89PNG\r\n"), "not PTX");
    CHECK_MENTIONS(rejection("BC\xc0\xde"), "bitcode");
    CHECK_MENTIONS(rejection(fixture("/proc/self/exe")), "host code");
}

TEST_CASE("memory past the size limit is refused without being read") {
    constexpr auto size = max_image_bytes + 1;
    void* unreadable = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(unreadable != MAP_FAILED);
    CHECK_MENTIONS(rejection({static_cast<const char*>(unreadable), size}), "limit");
    ::munmap(unreadable, size);
}

TEST_CASE("a file past the size limit is refused at once" * doctest::timeout(1)) {
    const Scratch sparse;
    std::ofstream(sparse.path).put('x');
    std::filesystem::resize_file(sparse.path, 64 * max_image_bytes);
    const auto error = read_image_file(sparse.path).error();
    CHECK_MENTIONS(error.message(), "limit");
    CHECK_MENTIONS(error.message(), sparse.path);
}

TEST_CASE("a path that cannot be read is named") {
    const auto missing = read_image_file("missing.ptx").error();
    CHECK(missing.kind() == ErrorKind::io);
    CHECK_MENTIONS(missing.message(), "'missing.ptx': No such file");
    CHECK_MENTIONS(read_image_file(".").error().message(), "directory");
    CHECK_MENTIONS(read_image_file("/dev/zero").error().message(), "device");
}

TEST_CASE("a pipe is read to its end") {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    const std::string sent(300'000, 'x'); // more than a pipe holds
    const std::jthread writer([&] {
        CHECK(::write(ends[1], sent.data(), sent.size()) == std::ssize(sent));
        ::close(ends[1]);
    });
    CHECK(fixture("/dev/fd/" + std::to_string(ends[0])).size() == sent.size());
    ::close(ends[0]);
}

TEST_CASE("a named pipe without a writer does not hang") {
    const Scratch pipe;
    REQUIRE(::mkfifo(pipe.path.c_str(), 0600) == 0);
    CHECK(read_image_file(pipe.path).value().empty());
}

TEST_SUITE_END();

} // namespace
} // namespace accel::detail::test
