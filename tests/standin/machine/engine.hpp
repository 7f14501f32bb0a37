// What gives a stand-in its memory and runs its kernels.
#pragma once

#include "code/image/image.hpp"
#include "hal/platform.hpp"

#include <memory>
#include <string>
#include <vector>

namespace accel::standin {

struct Dispatch {
    Dim3 grid;
    Dim3 block;
    std::uint32_t shared_bytes = 0;
    bool is_cooperative = false;
    std::uint32_t stack_bytes = 0;
    std::vector<std::vector<std::byte>> parameters = {};
};

/// A loaded image.
class Program {
public:
    virtual ~Program() = default;
    virtual Result<void*> global(const detail::ImageGlobal& global) = 0;
    /// Returns when the kernel has ended. An error is a fault on the device.
    virtual Result<> run(const std::string& kernel, const Dispatch& dispatch) = 0;
};

struct Hardware {
    std::string name;
    std::string architecture;
    std::size_t memory = 0;
    int compute_units = 0;
    int wave_size = 0;
    bool registers_host_memory = false;
};

/// Safe to use from any thread.
class Engine {
public:
    virtual ~Engine() = default;
    [[nodiscard]] virtual Hardware hardware() const = 0;
    /// Aligned to 256 bytes; null when exhausted.
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void release(void* address) = 0;
    virtual Result<std::unique_ptr<Program>> load(const detail::Image& image) = 0;
};

/// Runs the host-compiled twin of each accel kernel, on the CPU backend.
Result<std::unique_ptr<Engine>> make_twin_engine(Backend vendor);

} // namespace accel::standin
