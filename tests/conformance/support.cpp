#include "support.hpp"

#include "process.hpp"

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <latch>

#include <dlfcn.h>

namespace conformance {
namespace {

const Device* under_test = nullptr;

} // namespace

const Device& device() { return *under_test; }

Machine machine() {
    if (device().info().backend == Backend::cpu) {
        return Machine::cpu;
    }
    if (device().name().find("emulated") != std::string::npos) {
        return Machine::emulator;
    }
    return device().name().find("stand-in") != std::string::npos ? Machine::stand_in : Machine::gpu;
}

bool is_small() {
    const char* small = std::getenv("ACCEL_TEST_SMALL");
    return machine() == Machine::emulator || (small != nullptr && std::string_view(small) == "1");
}

bool is_under_compute_sanitizer() {
    std::ifstream maps("/proc/self/maps");
    const std::string files(std::istreambuf_iterator<char>(maps), {});
    return files.find("libsanitizer-collection") != std::string::npos;
}

bool is_sanitized() {
    return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr ||
           dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
}

u32 scaled(u32 gpu, u32 cpu, u32 small) {
    return is_small() ? small : machine() == Machine::gpu ? gpu : cpu;
}

bool skipped(bool condition, const char* reason) {
    if (condition) {
        std::printf("skipped: %s (%s)\n", reason,
                    doctest::getContextOptions()->currentTest->m_name);
    }
    return condition;
}

void fail_test(const Error& error, Place place) {
    ADD_FAIL_AT(place.file, static_cast<int>(place.line), error.message());
    throw Exception(error);
}

void check_contains(std::string_view text, Words words, Place place) {
    INFO(std::string(place.file), ":", place.line, ": ", text.substr(0, 2000));
    for (const std::string_view word : words) {
        CHECK_MESSAGE(text.find(word) != std::string_view::npos, "missing: ", word);
    }
}

void check_error(const Error* error, ErrorKind kind, Words words, Place place) {
    if (error == nullptr) {
        ADD_FAIL_CHECK_AT(place.file, static_cast<int>(place.line), "expected an error");
        return;
    }
    CHECK_MESSAGE(error->kind() == kind, std::string(place.file), ":", place.line, ": ",
                  error->message());
    check_contains(error->message(), words, place);
}

Stream new_stream(Place place) { return must(device().create_stream(), place); }

std::vector<Memory> memory_kinds() {
    if (device().info().capabilities.managed_memory) {
        return {Memory::device, Memory::pinned, Memory::managed};
    }
    return {Memory::device, Memory::pinned};
}

std::vector<int> sequence(std::size_t count, int first) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

Capture::Capture() {
    must(device().set_print_sink([this](std::string_view piece) {
        if (on_text) {
            on_text(piece);
        }
        text += piece;
    }));
}

Capture::~Capture() { CHECK(device().set_print_sink(nullptr).has_value()); }

std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        lines.emplace_back(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
    }
    return lines;
}

void check_lines(std::string_view text, u32 threads, u32 lines, Place place) {
    INFO(std::string(place.file), ":", place.line);
    std::vector<u32> seen(threads);
    while (!text.empty()) {
        u32 thread = threads;
        std::from_chars(text.data(), text.data() + text.size(), thread);
        char line[40];
        const int length = thread < threads ? std::snprintf(line, sizeof line, "%u %u whole\n",
                                                            thread, seen[thread]++)
                                            : 0;
        if (length == 0 || !text.starts_with(line)) {
            FAIL("a line is broken, repeated or out of order at: ", text.substr(0, 80));
        }
        text.remove_prefix(static_cast<std::size_t>(length));
    }
    CHECK(std::ranges::count(seen, lines) == threads);
}

bool eventually(const std::atomic<bool>& flag) {
    const auto limit = std::chrono::steady_clock::now() + 15s;
    while (!flag && std::chrono::steady_clock::now() < limit) {
        std::this_thread::sleep_for(200us);
    }
    return flag;
}

Gate::Gate(const Stream& stream) {
    must(stream.then([open = open_] {
        if (!eventually(*open)) {
            throw std::runtime_error("a call waited for a stream that it should only enqueue on");
        }
    }));
}

void delay(const Stream& stream) {
    must(stream.then([] { std::this_thread::sleep_for(40ms); }));
}

void on_threads(int count, const std::function<void(int)>& body) {
    std::latch start(count);
    std::vector<std::future<void>> threads(static_cast<std::size_t>(count));
    for (int number = 0; auto& thread : threads) {
        thread = std::async(std::launch::async, [&, mine = number++] {
            start.arrive_and_wait();
            body(mine);
        });
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

} // namespace conformance

int main(int argc, char** argv) {
    // Tests hold one stream up and expect others to go on, which on HIP takes a hardware queue
    // each.
    setenv("GPU_MAX_HW_QUEUES", "24", 0);
    if (argc == 3 && std::string_view(argv[1]) == "--scenario") {
        return conformance::run_scenario(argv[2]);
    }
    const auto device = accel::Device::open();
    if (!device) {
        const bool absent = device.error().kind() == accel::ErrorKind::no_device;
        std::printf("%s: %s\n", absent ? "skipped" : "error", device.error().message().c_str());
        return absent ? 77 : 1;
    }
    conformance::under_test = &device.value();
    const accel::DeviceInfo& info = device.value().info();
    std::printf("%s: %s, %s, waves of %u\n", info.id.c_str(), info.name.c_str(),
                info.architecture.c_str(), info.wave_size);
    return doctest::Context(argc, argv).run();
}
