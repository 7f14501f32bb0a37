// The backend's own interface on a stand-in, below everything that core does to keep it safe.
#pragma once

#include "../../../backends/backends.hpp"
#include "code/image/image.hpp"
#include "harness.hpp"

#include <array>

namespace accel::standin {

inline Result<detail::Platform*> load_platform() {
#if defined(TEST_CUDA) && defined(TEST_HIP)
    return is_hip() ? detail::load_hip() : detail::load_cuda();
#elif defined(TEST_CUDA)
    return detail::load_cuda();
#else
    return detail::load_hip();
#endif
}

/// Device 1 with a stream, a block of memory and a kernel. It frees only when told to.
struct Rig {
    static constexpr std::size_t bytes = 256;

    detail::Platform* platform = load_platform().value();
    std::unique_ptr<detail::Driver> driver = platform->open(1).value();
    detail::StreamHandle stream = driver->create_stream(0).value();
    void* memory = driver->allocate(detail::MemoryKind::device, bytes).value();
    std::vector<std::byte> image =
        detail::parse_images(detail::read_image_file(foreign_path()).value()).value().front().bytes;
    detail::ModuleHandle module = driver->modules()->load(image, {}).value();
    detail::FunctionHandle function = driver->modules()->function(module, "touch").value();

    void launch(Dim3 grid = {}, Dim3 block = {}, std::uint32_t shared_bytes = 0) {
        std::array<void*, 1> parameters{static_cast<void*>(&memory)};
        driver->launch(stream, {function, grid, block, shared_bytes, parameters.data()}).value();
    }

    void free_memory() { driver->release(detail::MemoryKind::device, memory).value(); }

    void finish() {
        driver->wait(stream).value();
        driver->modules()->unload(module).value();
        free_memory();
        driver->destroy(stream).value();
    }
};

template <class F>
struct Callback final : detail::StreamCallback {
    explicit Callback(F f) : function(f) {}
    void run(bool completed) noexcept override { function(completed); }
    F function;
};

} // namespace accel::standin
