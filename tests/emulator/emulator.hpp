// Executes amdgcn code objects on tinygrad's instruction emulator, in a worker process.
#pragma once

#include <accel/dim3.hpp>
#include <accel/result.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace accel::testing {

/// Safe to use from any thread. Dispatches run one at a time; allocate and release never wait
/// for one.
class Emulator {
public:
    /// `checkout` is the folder that ACCEL_AMD_EMULATOR names.
    static Result<std::unique_ptr<Emulator>> start(const std::string& checkout);
    virtual ~Emulator() = default;

    /// Memory at one address here and in the worker, aligned to 256 bytes; null when exhausted.
    /// Kernels can reach nothing else, so a stray host pointer faults as it would on a GPU.
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void release(void* address) = 0;

    /// Returns the module's number.
    virtual Result<std::uint64_t> load(std::span<const std::byte> code_object) = 0;
    virtual void unload(std::uint64_t module) = 0;
    /// The address of a global, which this process can read and write.
    virtual Result<void*> global(std::uint64_t module, const std::string& symbol) = 0;

    /// Returns when the kernel has ended. `parameters` holds the bytes of each explicit
    /// parameter, one after another with no padding. `stack_bytes` is a lane's stack where the
    /// kernel recurses. A trap, a fault or an instruction that the emulator lacks is an error.
    virtual Result<> run(std::uint64_t module, const std::string& kernel, Dim3 grid, Dim3 block,
                         std::uint32_t shared_bytes, std::uint32_t stack_bytes,
                         std::span<const std::byte> parameters) = 0;
};

} // namespace accel::testing
