#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace accel::testing {

const Device& device() {
    static const Device opened = Device::open().value();
    return opened;
}

std::vector<std::string> image_paths() {
    const std::string& architecture = device().info().architecture;
    const std::string start = IMAGE_FOLDER "/" + architecture.substr(0, architecture.find(':'));
    std::vector<std::string> paths{start + "-v5.co"};
    if (std::filesystem::exists(start + "-v4.co")) {
        paths.push_back(start + "-v4.co");
    }
    return paths;
}

std::string last_words_of(const std::string& kernel, std::uint64_t argument) {
    const std::string command =
        fmt::format("exec /proc/{}/exe --run {} {} 2>&1", ::getpid(), kernel, argument);
    std::FILE* child = ::popen(command.c_str(), "r");
    REQUIRE(child != nullptr);
    std::string words(4096, '\0');
    words.resize(std::fread(words.data(), 1, words.size(), child));
    CHECK(::pclose(child) != 0);
    return words;
}

} // namespace accel::testing

int main(int argc, char** argv) {
    using namespace accel;
    if (const auto opened = Device::open(); !opened) {
        fmt::print("{}\n", opened.error().message());
        return 1;
    }
    if (argc == 4 && std::string_view(argv[1]) == "--run") {
        const rlimit no_core_dump{};
        ::setrlimit(RLIMIT_CORE, &no_core_dump);
        const auto module = Module::load_file(testing::device(), testing::image_paths()[0]).value();
        const auto kernel = module.kernel<void(std::uint64_t)>(argv[2]).value();
        kernel.run(Shape{Grid{1}, Block{1}}, std::stoull(argv[3])).value();
        return 0;
    }
    return doctest::Context(argc, argv).run();
}
