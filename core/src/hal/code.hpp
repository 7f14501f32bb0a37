// A backend's part in loading code and describing kernels. driver.hpp has the rules that all roles
// share.
#pragma once

#include <accel/result.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace accel::detail {

using ModuleHandle = struct OpaqueModule*;
/// For a backend without a ModuleDriver, this is the address of a CpuKernel.
using FunctionHandle = struct OpaqueFunction*;

struct FunctionFacts {
    std::uint32_t max_threads_per_block = 0;
    std::uint32_t registers = 0;
    std::size_t static_shared_bytes = 0;
    std::size_t local_bytes = 0;
};

class KernelDriver {
public:
    virtual Result<FunctionFacts> facts(FunctionHandle function) = 0;
    /// Lets launches ask for up to `bytes` of dynamic shared memory.
    virtual Result<> allow_shared_memory(FunctionHandle function, std::size_t bytes) = 0;
    virtual Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle function,
                                                          std::uint32_t block_threads,
                                                          std::size_t shared_bytes) = 0;

protected:
    ~KernelDriver() = default;
};

struct Region {
    void* address = nullptr;
    std::size_t bytes = 0;
};

struct CompilerOptions {
    /// 0 to 4.
    int optimization = 4;
    /// 0 leaves it to the compiler.
    int max_registers = 0;
    bool line_info = false;
};

struct LinkerInput {
    std::string name;
    /// PTX, with its terminating NUL, or a cubin.
    std::span<const std::byte> bytes;
    bool is_ptx = false;
};

/// For a device that runs images, and not the code that the host's compiler built.
class ModuleDriver {
public:
    /// One bare image: NUL-terminated PTX, a cubin or an AMD code object. The bytes outlive the
    /// module. A compiler's log goes into the error.
    virtual Result<ModuleHandle> load(std::span<const std::byte> image,
                                      const CompilerOptions& options) = 0;
    virtual Result<> unload(ModuleHandle module) = 0;
    /// Returns a cubin.
    virtual Result<std::vector<std::byte>> link(std::span<const LinkerInput> inputs,
                                                const CompilerOptions& options) = 0;
    /// On return the kernel is on the device, even if the driver loads lazily.
    virtual Result<FunctionHandle> function(ModuleHandle module, const char* symbol) = 0;
    virtual Result<Region> global(ModuleHandle module, const char* symbol) = 0;

    /// Each thread's stack, in bytes. The program may set it too.
    virtual Result<std::size_t> stack_size() = 0;
    virtual Result<> set_stack_size(std::size_t bytes) = 0;

protected:
    ~ModuleDriver() = default;
};

} // namespace accel::detail
