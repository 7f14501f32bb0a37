// What a process pays for having accel in it.
#include "../plain_kernels.hpp"
#include "../service_kernels.hpp"
#include "gpu.hpp"

#include <algorithm>
#include <ctime>
#include <thread>
#include <unistd.h>

namespace bench {
namespace {

bool accel_first_kernel() {
    auto data = gpu().upload(std::vector{1.0F}).value();
    accel::run<add>(gpu(), accel::Threads{1}, data, data, data).value();
    return data.download().value()[0] == 2;
}

Sample in_fresh_process(const std::string& side) {
    return [command = "/proc/" + std::to_string(getpid()) + "/exe --first-kernel " + side] {
        std::FILE* output = popen(command.c_str(), "r");
        require(output != nullptr, "cannot start " + command);
        char line[64] = "";
        const bool answered = std::fgets(line, sizeof line, output) != nullptr;
        require(pclose(output) == 0 && answered, command + " failed");
        return std::strtod(line, nullptr);
    };
}

Comparison startup() {
    // An open context keeps the driver from resetting the GPU between the processes.
    gpu();
    return compare(in_fresh_process("accel"), in_fresh_process("cuda"), 4).milliseconds();
}

/// The peer is the limit, 1% of a core. Every service has been used, so that its threads exist.
Comparison idle() {
    gpu().set_print_sink([](std::string_view) {}).value();
    finish(accel::launch<say>(stream(), accel::Threads{1}));
    auto result = gpu().allocate<int>(1).value();
    accel::run<ping>(gpu(), accel::Threads{1}, [](int value) { return value; }, 1, result).value();
    gpu().upload(std::vector<float>(16 << 20)).value();

    const std::clock_t before = std::clock();
    const double seconds = seconds_of([] { std::this_thread::sleep_for(std::chrono::seconds(2)); });
    // A use below the clock's resolution counts as one tick.
    const auto ticks = static_cast<double>(std::max<std::clock_t>(std::clock() - before, 1));
    const double percent = 100 * ticks / CLOCKS_PER_SEC / seconds;
    return {{percent}, {1}, "%core", 1 / percent, "the peer is the limit"};
}

} // namespace

double seconds_to_first_kernel(const std::string& side) {
    require(side == "accel" || side == "cuda", "--first-kernel takes accel or cuda");
    return seconds_of([&] {
        require(side == "accel" ? accel_first_kernel() : peer::first_kernel(),
                "the first kernel's result is wrong");
    });
}

Group process_rows() { return {{"startup", 0.91, startup}, {"idle", 1, idle}}; }

} // namespace bench
