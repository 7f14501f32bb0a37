// stress [seconds]: 16 host threads mix every kind of work over shared and private streams, and
// check every result and line. A run of 10 seconds or more also checks that memory stops growing.
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>

#include <malloc.h>
#include <unistd.h>

namespace {

using namespace accel;
using Clock = std::chrono::steady_clock;

constexpr unsigned worker_count = 16;
constexpr unsigned max_lines = 64;

void require(bool condition, const std::string& problem) {
    if (!condition) {
        throw std::runtime_error(problem);
    }
}

/// The lines of one worker's latest printing launch.
struct Printed {
    std::atomic<unsigned> round = 0;
    std::atomic<std::uint64_t> threads = 0;
};

struct Shared {
    Device device;
    std::vector<Stream> streams{};
    std::array<Printed, worker_count> printed{};
    std::atomic<std::uint64_t> rounds = 0;
    std::atomic<std::uint64_t> lines = 0;
    std::atomic<bool> failed = false;

    void report(const std::string& problem) {
        std::fprintf(stderr, "error: %s\n", problem.c_str());
        failed = true;
    }

    void receive(std::string_view text) {
        while (!text.empty()) {
            const std::string line(text.substr(0, text.find('\n')));
            text.remove_prefix(std::min(text.size(), line.size() + 1));
            unsigned worker = 0;
            unsigned round = 0;
            unsigned thread = 0;
            ssize_t length = 0;
            std::sscanf(line.c_str(), "%u %u %u whole%zn", &worker, &round, &thread, &length);
            const std::uint64_t bit = std::uint64_t{1} << thread % max_lines;
            if (length == 0 || length != std::ssize(line) || worker >= worker_count ||
                thread >= max_lines || printed[worker].round != round ||
                (printed[worker].threads.fetch_or(bit) & bit) != 0) {
                report("a line is broken, late or repeated: " + line);
            }
            ++lines;
        }
    }
};

class Worker {
public:
    Worker(Shared& shared, unsigned number)
        : shared_(shared), number_(number), random_(number + 1),
          own_(shared.device.create_stream().value()) {}

    void step() {
        ++round_;
        switch (below(8)) {
        case 0:
            return print();
        case 1:
            return fail();
        case 2:
            return call_host();
        case 3:
            return drop();
        case 4:
            return replay();
        default:
            return compute();
        }
    }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }

    const Stream& any_stream() {
        return below(4) == 0 ? own_ : shared_.streams[below(shared_.streams.size())];
    }

    [[nodiscard]] static std::vector<unsigned> sequence(std::size_t count, unsigned first) {
        std::vector<unsigned> values(count);
        std::iota(values.begin(), values.end(), first);
        return values;
    }

    Buffer<unsigned> upload(unsigned most) {
        const Memory memory = below(4) == 0 ? Memory::pinned : Memory::device;
        return shared_.device.upload(sequence(1 + below(most), round_), memory).value();
    }

    void expect(const Buffer<unsigned>& values, unsigned added, const char* work) const {
        require(values.download().value() == sequence(values.size(), round_ + added),
                std::string("a wrong result from ") + work);
    }

    /// Only the buffers order this work, and the first is dropped under it.
    void compute() {
        auto first = upload(3000);
        auto second = any_stream().allocate<unsigned>(first.size()).value();
        launch<stress::add>(any_stream(), Threads{first.size()}, first, 3).value();
        copy(any_stream(), first, second).value();
        first = {};
        launch<stress::add>(any_stream(), Threads{second.size()}, second, 4).value();
        expect(second, 7, "launches and a copy");
    }

    void print() {
        const unsigned count = 1 + below(max_lines);
        Printed& printed = shared_.printed[number_];
        printed.round = round_;
        printed.threads = 0;
        const Stream& stream = any_stream();
        launch<stress::print>(stream, Threads{count}, number_, round_).value();
        (below(2) == 0 ? stream.wait() : stream.record().value().wait()).value();
        require(printed.threads == ~std::uint64_t{0} >> (max_lines - count), "a line is missing");
    }

    /// Never on a shared stream, where another worker's wait could take the error.
    void fail() {
        const unsigned ticket = round_ * worker_count + number_;
        const unsigned victim = below(100);
        Result<> result = success();
        if (below(2) == 0) {
            result = run<stress::fail>(shared_.device, Threads{100}, victim, ticket);
        } else {
            launch<stress::fail>(own_, Threads{100}, victim, ticket).value();
            result = own_.future().value().get();
        }
        require(!result, "a panic was lost");
        const std::string& message = result.error().message();
        require(message.find("ticket " + std::to_string(ticket) + ".") != std::string::npos,
                "another launch's error: " + message);
    }

    void call_host() {
        auto values = upload(40);
        auto answer = [doomed = upload(100)](unsigned value) mutable {
            doomed = {};
            return value + 5;
        };
        launch<stress::ask>(any_stream(), Threads{values.size()}, std::move(answer), values)
            .value();
        expect(values, 5, "host calls");
    }

    void drop() {
        auto values = upload(3000);
        launch<stress::add>(own_, Threads{values.size()}, values, 1).value();
        own_.then([doomed = upload(100)] {}).value();
        if (below(4) == 0) {
            own_ = shared_.device.create_stream().value();
        }
        if (below(64) == 0) {
            shared_.device.trim().value();
        }
        expect(values, 1, "a dropped stream");
    }

    void replay() {
        auto values = upload(500);
        const auto graph = Graph::record(shared_.device, [&](Stream& stream) {
            return launch<stress::add>(stream, Threads{values.size()}, values, 2);
        });
        graph.value().launch(any_stream()).value();
        graph.value().launch(any_stream()).value();
        expect(values, 4, "a graph");
    }

    Shared& shared_;
    unsigned number_;
    unsigned round_ = 0;
    std::minstd_rand random_;
    Stream own_;
};

/// In MiB.
struct Footprint {
    double host;
    double device;
};

Footprint measure(const Device& device) {
    device.wait().value();
    device.trim().value();
    // What the C library keeps for reuse is not growth.
    malloc_trim(0);
    std::size_t pages = 0;
    std::FILE* file = std::fopen("/proc/self/statm", "r");
    require(file != nullptr && std::fscanf(file, "%*u %zu", &pages) == 1, "cannot read statm");
    std::fclose(file);
    const MemoryUsage usage = device.memory_usage().value();
    // The CPU's free memory is the whole machine's, which other programs use too.
    const std::size_t held = device.info().backend == Backend::cpu
                                 ? usage.in_use + usage.cached
                                 : device.info().memory - usage.free;
    return {static_cast<double>(pages) * getpagesize() / 0x1p20,
            static_cast<double>(held) / 0x1p20};
}

Footprint work_for(Shared& shared, double seconds) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    std::vector<std::jthread> threads;
    threads.reserve(worker_count);
    for (unsigned number = 0; number < worker_count; ++number) {
        threads.emplace_back([&, number] {
            try {
                Worker worker(shared, number);
                // However slow the machine, every kind of work gets its turns.
                for (int i = 0; (i < 10 || Clock::now() < end) && !shared.failed; ++i) {
                    worker.step();
                    ++shared.rounds;
                }
            } catch (const std::exception& error) {
                shared.report(error.what());
            }
        });
    }
    threads.clear();
    return measure(shared.device);
}

bool survives(const Device& device, double seconds) {
    Shared shared{device};
    device.set_heap({.size = 2 << 20}).value();
    device.set_print_sink([&](std::string_view text) { shared.receive(text); }).value();
    for (int i = 0; i < 4; ++i) {
        shared.streams.push_back(device.create_stream().value());
    }
    const Footprint warm = work_for(shared, seconds / 3);
    const Footprint last = work_for(shared, seconds * 2 / 3);
    device.set_print_sink(nullptr).value();
    std::printf("%s: %s: %ju rounds, %ju lines; host %.0f to %.0f MiB, device %.0f to %.0f MiB\n",
                device.info().id.c_str(), device.name().c_str(), shared.rounds.load(),
                shared.lines.load(), warm.host, last.host, warm.device, last.device);
    if (seconds < 10) {
        std::puts("skipped: memory growth is checked in runs of 10 seconds or more");
    } else if (last.host > warm.host * 1.05 + 16 || last.device > warm.device + 16) {
        shared.report("memory grew after the warm-up");
    }
    return !shared.failed;
}

} // namespace

int main(int argc, char** argv) try {
    char* end = nullptr;
    const double seconds = argc == 2 ? std::strtod(argv[1], &end) : 2;
    require(argc <= 2 && seconds > 0 && seconds <= 1e6 && (end == nullptr || *end == '\0'),
            "usage: stress [seconds]");
    // Left to adapt, malloc keeps large freed blocks resident, which would look like growth.
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    const auto device = Device::open();
    if (!device && device.error().kind() == ErrorKind::no_device) {
        std::printf("skipped: %s\n", device.error().message().c_str());
        return 77;
    }
    return survives(device.value(), seconds) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
