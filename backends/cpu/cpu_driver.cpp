#include "cpu_driver.hpp"

#include "base/errors.hpp"
#include "cpu_launch.hpp"
#include "cpu_stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace accel::detail {
namespace {

/// What both GPU vendors give.
constexpr std::size_t allocation_alignment = 256;

CpuStream& from(StreamHandle stream) { return *reinterpret_cast<CpuStream*>(stream); }
CpuEvent& from(EventHandle event) { return *reinterpret_cast<CpuEvent*>(event); }

/// The features are those that compiler/targets/cpu/vectors.cpp compiles for.
u32 widest_vectors() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        const bool has_avx512 =
            __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
        // The setting lets the tests run both forms on one machine.
        return has_avx512 && std::getenv("ACCEL_TEST_NO_AVX512") == nullptr ? 512 : 256;
    }
#endif
    return 0;
}

class CpuDriver final : public Driver {
public:
    explicit CpuDriver(const DeviceInfo& info)
        : memory_(info.memory), cores_(info.compute_units), wave_size_(info.wave_size),
          pool_(std::make_shared<ThreadPool>(cores_ - 1)) {}

    [[nodiscard]] DeviceTraits traits() const override {
        return {.shares_host_memory = true,
                .groups_per_compute_unit = 4,
                .vector_bits = widest_vectors()};
    }

    Result<std::size_t> free_memory() override {
        return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
    }

    /// Of the exact size, so that AddressSanitizer sees an overrun.
    Result<void*> allocate(MemoryKind /*kind*/, std::size_t bytes) override {
        void* address = nullptr;
        if (bytes > memory_ || posix_memalign(&address, allocation_alignment, bytes) != 0) {
            return fail(ErrorKind::out_of_memory, "out of memory: the machine has {} in all",
                        size_text(memory_));
        }
        return address;
    }

    Result<> release(MemoryKind /*kind*/, void* address) override {
        std::free(address);
        return success();
    }

    Result<void*> register_host(void* address, std::size_t /*bytes*/) override { return address; }
    Result<> unregister_host(void* /*address*/) override { return success(); }
    Result<Reach> reach_of(const void* /*address*/) override { return Reach::both; }

    Result<> copy(StreamHandle stream, const CopyRequest& request) override {
        return from(stream).enqueue([request] {
            for (std::size_t row = 0; row < request.rows; ++row) {
                std::memmove(static_cast<std::byte*>(request.to) + row * request.to_pitch,
                             static_cast<const std::byte*>(request.from) + row * request.from_pitch,
                             request.width);
            }
        });
    }

    Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                  std::size_t count) override {
        return from(stream).enqueue([=] {
            if (unit == 1 || value == 0) {
                std::memset(address, static_cast<int>(value), count * unit);
            } else if (unit == 2) {
                std::fill_n(static_cast<std::uint16_t*>(address), count,
                            static_cast<std::uint16_t>(value));
            } else {
                std::fill_n(static_cast<std::uint32_t*>(address), count, value);
            }
        });
    }

    Result<StreamHandle> create_stream(int /*priority*/) override {
        return reinterpret_cast<StreamHandle>(new CpuStream);
    }

    Result<> destroy(StreamHandle stream) override {
        delete &from(stream);
        return success();
    }

    Result<> wait(StreamHandle stream) override {
        from(stream).wait();
        return success();
    }
    Result<bool> is_done(StreamHandle stream) override { return from(stream).is_done(); }

    Result<> order_after(StreamHandle stream, EventHandle event) override {
        return from(stream).enqueue([mark = from(event).mark()] { mark.wait(); });
    }

    Result<> call_back(StreamHandle stream, StreamCallback& callback) override {
        return from(stream).enqueue([&callback] { callback.run(true); });
    }

    Result<EventHandle> create_event(bool /*timed*/) override {
        return reinterpret_cast<EventHandle>(new CpuEvent);
    }

    Result<> destroy(EventHandle event) override {
        delete &from(event);
        return success();
    }

    Result<> record(EventHandle event, StreamHandle stream) override {
        return from(event).record(from(stream));
    }

    Result<> wait(EventHandle event) override {
        from(event).mark().wait();
        return success();
    }

    Result<bool> is_done(EventHandle event) override {
        return from(event).mark().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }

    Result<double> seconds_between(EventHandle start, EventHandle end) override {
        return std::chrono::duration<double>(from(end).mark().get() - from(start).mark().get())
            .count();
    }

    Result<FunctionFacts> facts(FunctionHandle) override {
        return FunctionFacts{.max_threads_per_block = cpu_block_threads};
    }

    Result<> allow_shared_memory(FunctionHandle, std::size_t) override { return success(); }

    /// A core runs one block at a time.
    Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle, std::uint32_t,
                                                  std::size_t) override {
        return 1U;
    }

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
        return from(stream).enqueue([work = std::make_shared<CpuLaunch>(request, wave_size_),
                                     pool = pool_, cores = cores_] { work->run(*pool, cores); });
    }

private:
    std::size_t memory_;
    unsigned cores_;
    u32 wave_size_;
    /// Shared with queued launches, which may outlive the driver.
    std::shared_ptr<ThreadPool> pool_;
};

} // namespace

std::unique_ptr<Driver> make_cpu_driver(const DeviceInfo& info) {
    return std::make_unique<CpuDriver>(info);
}

} // namespace accel::detail
