// Built with _GLIBCXX_DEBUG, which gives the standard containers another layout than they have in
// the library. It prints the result of each call that could pass one between the two.
#include <accel/kernel.hpp>

static void look_up(accel::HostFunction<int(int)> table, accel::Span<int> values) {
    values[accel::index()] = table(values[accel::index()]);
}
ACCEL_KERNEL(look_up);

#if ACCEL_HOST
#include <accel/accel.hpp>

#include <cstdio>

static void launch_with_host_function(const accel::Device& device) {
    const std::vector<int> table{10, 20, 30};
    const auto entry = [table](int i) { return table.at(static_cast<std::size_t>(i)); };
    auto values = device.upload(std::vector{2, 0, 1}).value();
    accel::run<look_up>(device, accel::Threads{3}, entry, values).value();
    const std::vector<int> found = values.download().value();
    std::printf("downloaded");
    for (const int value : found) {
        std::printf(" %d", value);
    }
    std::printf(";\n");
}

static void list_devices() {
    for (const accel::DeviceInfo& info : accel::Device::list()) {
        std::printf("listed %s;\n", info.id.c_str());
    }
    for (const accel::BackendInfo& backend : accel::Device::backends()) {
        std::printf("backend %s has", accel::to_string(backend.backend));
        for (const accel::DeviceInfo& info : backend.devices) {
            std::printf(" %s", info.id.c_str());
        }
        std::printf(";\n");
    }
}

static void use_linker(const accel::Device& device) {
    accel::Linker linker(device);
    const auto added = linker.add("junk");
    const accel::Linker copy = linker;
    const auto linked = copy.link();
    if (!added && !linked && linked.error().kind() == accel::ErrorKind::unsupported) {
        std::printf("linking is unsupported;\n");
    }
}

int main() {
#ifdef _GLIBCXX_DEBUG
    std::printf("debug mode;\n");
#endif
    const auto device = accel::Device::open("cpu").value();
    launch_with_host_function(device);
    list_devices();
    use_linker(device);
}
#endif
