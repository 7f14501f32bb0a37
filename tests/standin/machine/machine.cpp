// The gate that every driver call passes, devices, and the end of the process.
#include "machine.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

extern "C" accel::standin::Control* accel_standin_control() { return &accel::standin::control(); }

namespace accel::standin {
namespace {

thread_local const char* call_in_progress = "exit";

bool on_serving_thread() {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    return std::string_view(name.data()).starts_with("accel-serve");
}

int injected_code(const char* symbol) {
    const std::uint64_t number = ++control().calls;
    const char* target = control().fail_symbol;
    if (number != control().fail_number &&
        (target == nullptr || std::string_view(target) != symbol)) {
        return ok;
    }
    control().failed = symbol;
    return control().fail_code;
}

} // namespace

Control& control() {
    static constinit Control control;
    return control;
}

void violate(const std::string& cause) {
    std::fflush(stdout);
    std::fprintf(stderr, "stand-in driver: violation in %s: %s\n", call_in_progress, cause.c_str());
    std::_Exit(violation_status);
}

Machine& Machine::instance() {
    // Never destroyed: streams may still be running at exit.
    static auto* const machine = new Machine;
    return *machine;
}

bool& Machine::in_callback() {
    thread_local bool inside = false;
    return inside;
}

int Machine::enter(const char* symbol, OnFailure on_failure,
                   const std::function<void(Machine&)>& body) {
    call_in_progress = symbol;
    Machine& machine = instance();
    demand(!on_serving_thread(), "the driver was called on a thread that serves kernels");
    demand(!in_callback(), "the driver was called inside a stream callback");
    // Before the lock, which a thread that the child lacks may hold.
    const pid_t owner = machine.process_;
    demand(owner == 0 || owner == getpid(), "the driver was called in a forked child");

    const std::lock_guard lock(machine.mutex_);
    if (machine.torn_down_) {
        demand(!is_hip(), "the driver was called after its teardown");
        return deinitialized;
    }
    const int injected = injected_code(symbol);
    if (injected != ok && on_failure == OnFailure::does_nothing) {
        return injected;
    }
    machine.failing_ = injected != ok;
    try {
        body(machine);
    } catch (const Refusal& refusal) {
        return refusal.code;
    }
    return injected;
}

void Machine::initialize() {
    if (control().forks_at_start.exchange(false)) {
        const pid_t child = fork();
        if (child == 0) {
            _exit(0);
        }
        waitpid(child, nullptr, 0);
    }
    if (control().device_count == 0) {
        // HIP 5 has no better code for this.
        throw Refusal{is_hip() && personality.version < 60'000'000 ? invalid_device : no_device};
    }
    if (engine_) {
        return;
    }
    auto engine = make_twin_engine(personality.vendor);
    if (!engine) {
        std::fprintf(stderr, "stand-in driver: %s\n", engine.error().message().c_str());
        throw Refusal{not_supported};
    }
    engine_ = std::move(engine).value();
    hardware_ = engine_->hardware();
    process_ = getpid();
    std::atexit([] { instance().tear_down(); });
}

void Machine::tear_down() {
    if (process_ != getpid()) {
        return;
    }
    call_in_progress = "exit";
    const std::lock_guard lock(mutex_);
    torn_down_ = true;
    if (control().allow_leaks || std::getenv("ACCEL_STANDIN_ALLOW_LEAKS") != nullptr) {
        return;
    }
    std::map<std::string_view, int> leaks;
    const auto count = [&](const auto& entries) {
        for (const auto& [key, object] : entries) {
            // A lost device refuses to free anything.
            if (!state(object->device).lost) {
                ++leaks[object->noun];
            }
        }
    };
    count(objects_);
    count(allocations_);
    for (const DeviceState& device : devices_) {
        if (device.retained > 0) {
            leaks["context"] += device.retained;
        }
    }
    std::string list;
    for (const auto& [noun, number] : leaks) {
        list += detail::to_text("{}{} x {}", list.empty() ? "" : ", ", number, noun);
    }
    demand(leaks.empty(), "leaked {}", list);
}

int Machine::device_count() const {
    if (control().device_count == 0) {
        throw Refusal{no_device};
    }
    demand(engine_ != nullptr, "the driver was not initialised");
    return std::min<int>(control().device_count, max_devices);
}

const Hardware& Machine::hardware(int device) const {
    if (device < 0 || device >= device_count()) {
        throw Refusal{invalid_device};
    }
    return hardware_;
}

int& Machine::current() {
    thread_local int device = is_hip() ? 0 : -1;
    return device;
}

int& Machine::retained(int device) {
    (void)hardware(device);
    return state(device).retained;
}

int Machine::device() const {
    demand(current() >= 0, "no context is current");
    (void)hardware(current());
    demand(is_hip() || state(current()).retained > 0, "the current context has been released");
    if (state(current()).lost) {
        throw Refusal{illegal_address};
    }
    return current();
}

void Machine::demand_current(const Object& object) const {
    demand(current() < 0 || object.device == current(),
           "the wrong device is current: a {} of device {} was used on device {}", object.noun,
           object.device, current());
    (void)device();
}

void Machine::end(Object& object) {
    const auto is_object = [&](const auto& used) { return used.get() == &object; };
    for (const auto& step : pending_) {
        demand(std::ranges::none_of(step->work.uses, is_object),
               "this {} is still used by pending work", object.noun);
    }
    object.ended = true;
}

} // namespace accel::standin
