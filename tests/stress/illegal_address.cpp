// A real hardware fault: the text before it arrives, the error says that the device is lost, and
// the process still exits cleanly.
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <cstdio>

namespace {

using namespace accel;

int skip(const std::string& reason) {
    std::printf("skipped: %s\n", reason.c_str());
    return 77;
}

template <class T>
bool is_lost(const Result<T>& result, const char* call) {
    std::printf("%s: %s\n", call, result ? "succeeded" : result.error().message().c_str());
    return !result && result.error().kind() == ErrorKind::device_lost &&
           result.error().message().find("lost") != std::string::npos;
}

bool aborts_on_faults(Backend backend) {
    for (const BackendInfo& info : Device::backends()) {
        if (info.backend == backend) {
            return backend == Backend::hip && std::stoi(info.version) < 7;
        }
    }
    return false;
}

} // namespace

int main() try {
    const auto opened = Device::open();
    if (!opened && opened.error().kind() == ErrorKind::no_device) {
        return skip(opened.error().message());
    }
    const Device& device = opened.value();
    if (device.info().backend == Backend::cpu || device.name().ends_with("(stand-in)") ||
        device.name().ends_with("(emulated)")) {
        return skip("only a real GPU contains an illegal access");
    }
    if (aborts_on_faults(device.info().backend)) {
        return skip("before ROCm 7.0, the runtime aborts the process on a fault");
    }

    const auto text = std::make_shared<std::string>();
    device.set_print_sink([text](std::string_view piece) { *text += piece; }).value();
    const Stream stream = device.create_stream().value();
    const auto buffer = device.allocate<int>(100).value();
    launch<stress::print_then_write>(stream, Threads{1}, reinterpret_cast<int*>(0x10)).value();
    bool passed = is_lost(stream.wait(), "wait");
    std::printf("text: %s", text->c_str());
    passed = *text == "before the fault\n" && passed;
    passed = is_lost(buffer.download(), "download") && passed;
    passed = is_lost(run<stress::print>(device, Threads{1}, 0, 0), "run") && passed;
    std::puts(passed ? "passed" : "FAILED");
    return passed ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
