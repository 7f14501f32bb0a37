#include "model.hpp"

#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace accel::testing::driver {
namespace {

std::string setting(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
        give_up(name + " is not set; start the program with the script `emulate`");
    }
    return value;
}

} // namespace

const Model& Model::get() {
    // Never destroyed, because the runtime calls the driver from its exit handlers.
    static const Model* const model = [] {
        const std::string processor = setting("ACCEL_EMULATOR_PROCESSOR");
        // The last two characters are the minor version and the stepping.
        const int generation = std::stoi(processor.substr(3, processor.size() - 5));
        return new Model{processor, generation, setting("ACCEL_EMULATOR_PYTHON")};
    }();
    return *model;
}

u64 nanoseconds() {
    timespec time{};
    ::clock_gettime(CLOCK_BOOTTIME, &time);
    return static_cast<u64>(time.tv_sec) * 1'000'000'000 + static_cast<u64>(time.tv_nsec);
}

void report(const std::string& problem) {
    std::fprintf(stderr, "emulated AMD GPU: %s\n", problem.c_str());
}

void give_up(const std::string& problem) {
    report(problem);
    std::abort();
}

} // namespace accel::testing::driver
