#include "devices.hpp"

#include "text.hpp"

#include <link.h>
#include <pthread.h>

#include <future>
#include <map>

namespace accel::python {
namespace {

using Devices = std::map<std::optional<Location>, OpenDevice>;

/// Never destroyed: core ends them at exit.
Devices* open_devices = new Devices;

/// PyTorch brings its own HIP. Another copy would have other streams, even the default one, so
/// launches would not be in order with PyTorch's work.
void require_one_hip() {
    std::vector<std::string> copies;
    const auto note = [](dl_phdr_info* library, std::size_t, void* found) {
        if (std::string_view(library->dlpi_name).find("/libamdhip64") != std::string_view::npos) {
            static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
        }
        return 0;
    };
    dl_iterate_phdr(note, &copies);
    if (copies.size() > 1) {
        throw Exception({ErrorKind::unsupported,
                         "this process has two copies of HIP, " + copies[0] + " and " + copies[1] +
                             ": import the library of your arrays before accel.compile"});
    }
}

std::vector<Device> all_devices() {
    std::vector<Device> devices;
    for (const auto& [location, open] : *open_devices) {
        devices.push_back(open.device);
    }
    return devices;
}

/// It needs no GIL.
Result<> wait_for(const std::vector<Device>& devices) {
    for (const Device& device : devices) {
        ACCEL_TRY(device.wait());
    }
    return success();
}

void wait_for_all() {
    const std::vector<Device> devices = all_devices();
    finish([&] { return wait_for(devices); });
}

/// It raises a panic that nobody has met, which Python then reports. As in C++, a kernel that never
/// ends cannot hang the exit.
void wait_at_exit() {
    constexpr std::chrono::seconds patience(5);
    stop_writing_text();
    std::packaged_task waiting([devices = all_devices()] { return wait_for(devices); });
    std::future<Result<>> outcome = waiting.get_future();
    std::thread waiter(std::move(waiting));
    finish([&]() -> Result<> {
        if (outcome.wait_for(patience) != std::future_status::ready) {
            waiter.detach();
            return success();
        }
        waiter.join();
        return outcome.get();
    });
}

} // namespace

std::string Location::id() const { return to_string(backend) + (":" + std::to_string(number)); }

OpenDevice& OpenDevice::at(std::optional<Location> location) {
    if (const auto known = open_devices->find(location); known != open_devices->end()) {
        return known->second;
    }
    const Device device = without_gil([&]() -> Result<Device> {
        ACCEL_TRY(Device opened, location ? Device::open(location->id()) : Device::open());
        ACCEL_TRY(opened.set_print_sink(&queue_text));
        return opened;
    });
    if (location && location->backend == Backend::hip) {
        require_one_hip();
    }
    return open_devices->try_emplace(location, device).first->second;
}

const Stream* OpenDevice::find_stream(void* handle) const {
    const auto known = streams_.find(handle);
    return known != streams_.end() ? &known->second : nullptr;
}

const Stream& OpenDevice::borrow_stream(void* handle) {
    const Stream borrowed = without_gil([&] { return device.borrow_stream(handle); });
    return streams_.try_emplace(handle, borrowed).first->second;
}

void add_waiting(nb::module_& module) {
    module.def("wait", wait_for_all,
               "Waits for every launch so far, writes its text, and raises its first failure.");
    nb::module_::import_("atexit").attr("register")(
        nb::cpp_function(wait_at_exit, nb::name("wait_at_exit")));
    pthread_atfork(nullptr, nullptr, [] {
        open_devices = new Devices;
        forget_text();
    });
}

} // namespace accel::python
