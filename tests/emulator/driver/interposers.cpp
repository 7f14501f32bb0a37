// The functions of the C library and of libdrm through which AMD's runtime reaches the kernel.
// Preloading puts these in their place.
#undef _FORTIFY_SOURCE // It would define some of them inline.

#include "kernel_driver.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <string_view>

#define EXPORTED extern "C" [[gnu::visibility("default")]]
/// The function that this one hides.
#define NEXT(name) reinterpret_cast<decltype(&(name))>(::dlsym(RTLD_NEXT, #name))

namespace {

using accel::testing::driver::KernelDriver;
using accel::testing::driver::Model;

/// The runtime finds the emulated GPU's description in place of the machine's own.
std::string redirected(std::string_view path) {
    constexpr std::array<std::string_view, 4> folders{"/sys/devices/virtual/kfd", "/sys/class/kfd",
                                                      "/sys/devices/system/node", "/dev/accel"};
    if (std::ranges::none_of(folders, [&](auto folder) { return path.starts_with(folder); })) {
        return std::string(path);
    }
    return (ACCEL_EMULATOR_TOPOLOGIES "/" + Model::get().processor).append(path);
}

int open_device() { return KernelDriver::get().memory().open(); }

/// The start of libdrm's amdgpu_gpu_info.
struct GpuInfo {
    std::array<std::uint32_t, 3> identity;
    std::uint32_t family;
    std::array<std::uint32_t, 14> units_and_clocks;
    std::uint32_t counter_kilohertz;
};

} // namespace

EXPORTED int open(const char* path, int flags, ...) {
    const std::string_view name = path;
    if (name == "/dev/kfd" || name.starts_with("/dev/dri/")) {
        return open_device();
    }
    std::va_list rest;
    va_start(rest, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NEXT(open)(redirected(name).c_str(), flags, mode);
}

EXPORTED FILE* fopen(const char* path, const char* mode) {
    return NEXT(fopen)(redirected(path).c_str(), mode);
}

EXPORTED FILE* fopen64(const char* path, const char* mode) {
    return NEXT(fopen64)(redirected(path).c_str(), mode);
}

EXPORTED DIR* opendir(const char* path) { return NEXT(opendir)(redirected(path).c_str()); }

EXPORTED int ioctl(int descriptor, unsigned long request, ...) noexcept {
    std::va_list rest;
    va_start(rest, request);
    void* argument = va_arg(rest, void*);
    va_end(rest);
    KernelDriver* driver = KernelDriver::if_started();
    if (driver == nullptr || !driver->memory().is_file(descriptor)) {
        return NEXT(ioctl)(descriptor, request, argument);
    }
    const int error = driver->serve(request, argument);
    if (error != 0) {
        errno = error;
    }
    return error != 0 ? -1 : 0;
}

EXPORTED int drmOpenRender(int /*minor*/) { return open_device(); }
EXPORTED int drmClose(int descriptor) { return ::close(descriptor); }

EXPORTED int amdgpu_device_initialize(int /*descriptor*/, std::uint32_t* /*major*/,
                                      std::uint32_t* /*minor*/, void** handle) {
    *handle = &KernelDriver::get();
    return 0;
}
EXPORTED int amdgpu_device_deinitialize(void* /*handle*/) { return 0; }
EXPORTED int amdgpu_device_get_fd(void* /*handle*/) { return open_device(); }

/// The tests choose small sizes for a GPU of this name.
EXPORTED const char* amdgpu_get_marketing_name(void* /*handle*/) { return "AMD GPU (emulated)"; }

EXPORTED int amdgpu_query_gpu_info(void* /*handle*/, GpuInfo* info) {
    // The kernel's AMDGPU_FAMILY_GC_12_0_0, _GC_11_0_0 and _AI.
    const int generation = Model::get().generation;
    const std::uint32_t family = generation == 12 ? 152 : generation == 11 ? 145 : 141;
    *info = {
        .identity = {}, .family = family, .units_and_clocks = {}, .counter_kilohertz = 100'000};
    return 0;
}
