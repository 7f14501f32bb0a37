// What a backend implements: thin calls, no policy. Core has validated every argument, never
// passes an empty size, owns every lifetime, and adds the device's name to each error.
#pragma once

#include <accel/device_info.hpp>
#include <accel/result.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace accel::detail {

using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;

/// Enqueues work, and does not throw.
using Issue = std::function<Result<>()>;

enum class MemoryKind {
    device,
    /// Page-locked, coherent, and at one address on the host and on the device.
    pinned,
    managed,
};

enum class Direction { to_device, to_host, on_device, inferred };

/// `rows` runs of `width` bytes. The pitches matter only when there are several rows.
struct CopyRequest {
    void* to = nullptr;
    const void* from = nullptr;
    std::size_t width = 0;
    Direction direction = Direction::inferred;
    std::size_t rows = 1;
    std::size_t to_pitch = 0;
    std::size_t from_pitch = 0;
};

struct LaunchRequest {
    FunctionHandle function = nullptr;
    Dim3 grid;
    Dim3 block;
    std::uint32_t shared_bytes = 0;
    /// One pointer for each parameter. The values are copied before the call returns.
    void** parameters = nullptr;
    /// The kernel itself waits for the one before it, so the driver may start it sooner.
    bool may_start_early = false;
};

struct FunctionFacts {
    std::uint32_t max_threads_per_block = 0;
    std::uint32_t registers = 0;
    std::size_t static_shared_bytes = 0;
    std::size_t local_bytes = 0;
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

/// Runs once, on any thread, after the stream's earlier work and before its later work.
/// `completed` is false if that work was lost.
struct StreamCallback {
    virtual void run(bool completed) noexcept = 0;

protected:
    ~StreamCallback() = default;
};

/// One open device. Every call works from any thread and leaves the thread's current context or
/// device as it found it. A call that needs a missing capability is never made.
class Driver {
public:
    virtual ~Driver() = default;

    virtual Result<std::size_t> free_memory() = 0;
    virtual Result<void*> allocate(MemoryKind kind, std::size_t bytes) = 0;
    virtual Result<> release(MemoryKind kind, void* address) = 0;
    /// Returns the address at which kernels see the memory.
    virtual Result<void*> register_host(void* address, std::size_t bytes) = 0;
    virtual Result<> unregister_host(void* address) = 0;
    /// A plain host range may be on either side; core then waits before it returns to the user.
    virtual Result<> copy(StreamHandle stream, const CopyRequest& request) = 0;
    /// Sets `count` units of 1, 2 or 4 bytes of device memory, at an address aligned to the unit.
    virtual Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                          std::size_t count) = 0;

    /// Never ordered against the null stream. `priority` is -1 (low), 0 or 1 (high).
    virtual Result<StreamHandle> create_stream(int priority) = 0;
    virtual Result<> destroy(StreamHandle stream) = 0;
    virtual Result<> wait(StreamHandle stream) = 0;
    virtual Result<bool> is_done(StreamHandle stream) = 0;
    virtual Result<> order_after(StreamHandle stream, EventHandle event) = 0;
    /// Core keeps the callback alive until it has run. Never called during a capture.
    virtual Result<> call_back(StreamHandle stream, StreamCallback& callback) = 0;

    virtual Result<EventHandle> create_event(bool timed) = 0;
    virtual Result<> destroy(EventHandle event) = 0;
    virtual Result<> record(EventHandle event, StreamHandle stream) = 0;
    virtual Result<> wait(EventHandle event) = 0;
    virtual Result<bool> is_done(EventHandle event) = 0;
    virtual Result<double> seconds_between(EventHandle start, EventHandle end) = 0;

    /// One bare image: NUL-terminated PTX, a cubin or an AMD code object. The bytes outlive the
    /// module. A compiler's log goes into the error.
    virtual Result<ModuleHandle> load(std::span<const std::byte> image,
                                      const CompilerOptions& options) = 0;
    virtual Result<> destroy(ModuleHandle module) = 0;
    /// Returns a cubin.
    virtual Result<std::vector<std::byte>> link(std::span<const LinkerInput> inputs,
                                                const CompilerOptions& options) = 0;
    virtual Result<FunctionHandle> function(ModuleHandle module, const char* symbol) = 0;
    virtual Result<Region> global(ModuleHandle module, const char* symbol) = 0;
    virtual Result<FunctionFacts> facts(FunctionHandle function) = 0;
    /// Lets launches ask for up to `bytes` of dynamic shared memory.
    virtual Result<> allow_shared_memory(FunctionHandle function, std::size_t bytes) = 0;
    virtual Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle function,
                                                          std::uint32_t block_threads,
                                                          std::size_t shared_bytes) = 0;
    virtual Result<> launch(StreamHandle stream, const LaunchRequest& request) = 0;

    /// Makes a graph of the launches, copies and fills that `issue` enqueues, without restricting
    /// other threads. Null means that the driver has no graphs, and core issues the work again.
    virtual Result<GraphHandle> capture(StreamHandle stream, const Issue& issue) = 0;
    virtual Result<> replay(StreamHandle stream, GraphHandle graph) = 0;
    virtual Result<> destroy(GraphHandle graph) = 0;

    virtual Result<> set_stack_size(std::size_t bytes) = 0;
    virtual Result<> set_profiling(bool on) = 0;
    /// The CUcontext, or the HIP device's number as a pointer.
    virtual void* native_context() = 0;
    /// Whether a stream that the user made belongs to this device, as far as the driver can tell.
    virtual Result<bool> owns(StreamHandle stream) = 0;
};

struct Version {
    int major = 0;
    int minor = 0;

    auto operator<=>(const Version&) const = default;
};

/// One vendor's loaded driver. It lives as long as the process.
class Platform {
public:
    [[nodiscard]] virtual Version version() const = 0;
    /// At least 1.
    [[nodiscard]] virtual int device_count() const = 0;
    /// Everything but `id`, without making a context.
    virtual Result<DeviceInfo> describe(int ordinal) = 0;
    virtual Result<std::unique_ptr<Driver>> open(int ordinal) = 0;
    /// The device of a native context. A CUDA context that is not the primary one is an error.
    virtual Result<int> ordinal_of(void* native_context) = 0;
    /// Opens and closes a named range for the vendor's profiler, where its library is present.
    virtual void push_range(const char* name) = 0;
    virtual void pop_range() = 0;

protected:
    ~Platform() = default;
};

/// Each loads its driver, and is called until it first succeeds, under a lock. No library, a stub
/// and no GPU are ErrorKind::no_device, with the reason. Any other error means a broken driver.
Result<Platform*> load_cuda();
Result<Platform*> load_hip();
Result<Platform*> load_cpu();

} // namespace accel::detail
