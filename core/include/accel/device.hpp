#pragma once

#include <accel/copy.hpp>
#include <accel/device_info.hpp>
#include <accel/stream.hpp>

#include <string_view>

namespace accel {

/// The memory behind `new` and `malloc` in kernels.
struct HeapOptions {
    /// In bytes; 0 means the default, 256 MiB or a sixteenth of the device if that is less. Each
    /// stream that is running a kernel that allocates holds this much.
    std::size_t size = 0;
    /// Keeps allocations across launches, in one heap for all streams, until reset_heap().
    bool keep = false;
};

/// In bytes.
struct HeapUsage {
    std::size_t reserved = 0;
    /// The most that any one heap has held since set_heap() or reset_heap().
    std::size_t high_water = 0;
};

/// In bytes of device memory.
struct MemoryUsage {
    /// As the driver sees it.
    std::size_t free = 0;
    /// Held by buffers and heaps.
    std::size_t in_use = 0;
    /// Dropped, and kept for reuse.
    std::size_t cached = 0;
};

namespace detail {

Result<OwnedBytes> register_host(const Device& device, Bytes range);
/// Whether the end of a handle to the user's own memory waits for accel's work on it.
enum class Loan { adopted, borrowed };
Result<OwnedBytes> wrap(const Device& device, const void* address, std::size_t count,
                        std::size_t element_size, Loan loan);

struct BackendReport {
    Backend backend;
    std::string_view version;
    std::string_view problem;
    std::span<const DeviceInfo> devices;
};

void report_backends(const Callable<void(const BackendReport&)>& take);
void report_devices(const Callable<void(const DeviceInfo&)>& take);

} // namespace detail

/// A GPU or the CPU. Copies, and later opens of the same device, refer to one object. Every call
/// works from any thread, and all that a device makes keeps it open.
class Device : public detail::Allocator<Device> {
public:
    /// The device that ACCEL_DEVICE names; else the first of list().
    static Result<Device> open();
    /// "cuda", "hip:1", "cpu", or an id from list().
    static Result<Device> open(std::string_view name);
    /// The device of a primary CUcontext, or of a HIP device's number cast to a pointer.
    static Result<Device> adopt(Backend backend, void* native_handle);

    /// Discrete GPUs, then integrated ones, then the CPU.
    static std::vector<DeviceInfo> list() {
        std::vector<DeviceInfo> devices;
        detail::report_devices([&](const DeviceInfo& info) { devices.push_back(info); });
        return devices;
    }

    /// Each backend, with its devices or the reason that it has none.
    static std::vector<BackendInfo> backends() {
        std::vector<BackendInfo> all;
        detail::report_backends([&](const detail::BackendReport& report) {
            all.push_back({report.backend,
                           std::string(report.version),
                           {report.devices.begin(), report.devices.end()},
                           std::string(report.problem)});
        });
        return all;
    }

    [[nodiscard]] const DeviceInfo& info() const noexcept;
    [[nodiscard]] const std::string& name() const noexcept { return info().name; }
    [[nodiscard]] const std::string& architecture() const noexcept { return info().architecture; }
    /// What adopt() takes. Null on the CPU.
    [[nodiscard]] void* native_handle() const;

    /// A new buffer with a copy of the range.
    template <detail::Copyable From>
    Result<Buffer<detail::ValueOf<From>>> upload(From&& from,
                                                 Memory memory = Memory::device) const {
        using T = detail::ValueOf<From>;
        const std::size_t count = detail::bytes_of(from).size / sizeof(T);
        ACCEL_TRY(auto buffer, allocate<T>(count, uninitialized, memory));
        ACCEL_TRY(accel::copy(from, buffer));
        return buffer;
    }

    /// Pins your own memory in place. It must outlive the buffer, whose end waits for its work.
    template <std::ranges::contiguous_range Range>
        requires std::ranges::borrowed_range<Range>
    Result<Buffer<detail::ElementOf<Range>>> register_host(Range&& range) const {
        ACCEL_TRY(auto bytes, detail::register_host(*this, detail::bytes_of(range)));
        return detail::Access::make<Buffer<detail::ElementOf<Range>>>(std::move(bytes));
    }

    /// Uses device memory that you allocated, on the same terms.
    template <class T>
    Result<Buffer<T>> adopt_buffer(T* address, std::size_t count) const {
        ACCEL_TRY(auto bytes,
                  detail::wrap(*this, address, count, sizeof(T), detail::Loan::adopted));
        return detail::Access::make<Buffer<T>>(std::move(bytes));
    }

    /// As adopt_buffer, but its end never waits: you keep the memory until its work has ended.
    template <class T>
    Result<View<T>> borrow_buffer(T* address, std::size_t count) const {
        ACCEL_TRY(auto bytes,
                  detail::wrap(*this, address, count, sizeof(T), detail::Loan::borrowed));
        return detail::Access::make<View<T>>(std::move(bytes));
    }

    /// Whether a copy from that GPU's buffers to this one's goes directly, and not through the
    /// host.
    Result<bool> copies_directly_from(const Device& other) const;

    Result<MemoryUsage> memory_usage() const;
    /// Gives idle heaps back to the driver, and cached memory once its work has ended.
    Result<> trim() const;

    Result<Stream> create_stream(Priority priority = Priority::normal) const;
    /// Uses a CUstream or hipStream_t that you created. It must outlive the Stream, whose end
    /// waits.
    Result<Stream> adopt_stream(void* native_handle) const;
    /// As adopt_stream, for use in each call of a library: null is the default stream, its end
    /// never waits, and you may be capturing it into a graph of your own. The device then stays
    /// open.
    Result<Stream> borrow_stream(void* native_handle) const;
    /// Waits on every stream, and returns the first error of one of them, or else one that a
    /// destructor could not. The next call returns the next.
    Result<> wait() const;

    /// Loads kernels ahead of their first launch, which may otherwise wait for running kernels.
    /// <accel/launch.hpp> defines it.
    template <auto... Kernels>
    Result<> preload() const;

    /// Sends kernels' text to `sink(std::string_view)`; null restores the standard output. It is
    /// called by one thread at a time, with whole lines but for text that ends a launch without a
    /// newline. It may drop accel's objects but not otherwise use them.
    Result<> set_print_sink(detail::Callable<void(std::string_view)> sink) const;

    /// These three wait for the device's work. The first two discard what the heaps hold.
    Result<> set_heap(HeapOptions options) const;
    Result<> reset_heap() const;
    Result<HeapUsage> heap_usage() const;

    /// Each thread's stack, for kernels that recurse.
    Result<> set_stack_size(std::size_t bytes) const;

    friend bool operator==(const Device& a, const Device& b) { return a.state_ == b.state_; }

private:
    friend detail::Access;
    explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}
    std::shared_ptr<detail::DeviceState> state_;
};

} // namespace accel
