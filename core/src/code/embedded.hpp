// The kernels that accel_add_kernels embedded, loaded once for a device, on first use.
#pragma once

#include "code/image/manifest.hpp"
#include "code/kernel.hpp"
#include "code/stack_limit.hpp"

#include <array>
#include <unordered_map>

namespace accel::detail {

/// Any thread may use it.
class EmbeddedKernels {
public:
    EmbeddedKernels(const DeviceCode& device, const DeviceMemory& memory, StackLimit& stack,
                    VariantSettings settings)
        : device_(device), memory_(memory), stack_(stack), settings_(settings) {}

    /// Valid as long as the device is.
    Result<const LoadedKernel*> find(const KernelRecord& record) {
        std::atomic<const Bound*>& recent = recent_[record.key % recent_.size()];
        const Bound* bound = recent.load(std::memory_order_acquire);
        if (bound == nullptr || bound->record != &record) [[unlikely]] {
            ACCEL_TRY(bound, find_or_bind(record));
            recent.store(bound, std::memory_order_release);
        }
        return &bound->kernel;
    }
    /// The variable of an ACCEL_GLOBAL, which the caller takes to have `bytes`. The result keeps
    /// `device`, which owns this.
    Result<OwnedBytes> find_global(const KernelRecord& record, std::size_t bytes,
                                   const std::shared_ptr<void>& device);
    /// For a number that a kernel wrote, and may have got wrong.
    std::string name_of(u32 number);

private:
    struct Bound {
        Bound(const KernelRecord& source, const DeviceCode& device)
            : record(&source), kernel(device.kernels, device.info) {}

        const KernelRecord* record;
        LoadedKernel kernel;
    };

    struct File {
        Bundle bundle;
        /// Null until a kernel needs it, and on a device that runs the CPU form.
        std::unique_ptr<Program> program;
        /// Stands for the file's globals, if the host can reach any.
        std::shared_ptr<Allocation> globals;
    };

    const Bound* known(const KernelRecord& record);
    Result<const Bound*> find_or_bind(const KernelRecord& record);
    Result<File*> open(const KernelFile& file);
    Result<const Program*> load(File& file, const char* name);
    Result<> add_cpu_variants(const KernelFile& source, const Manifest& manifest,
                              const KernelManifest* listed, LoadedKernel& kernel);
    Result<> bind(const KernelRecord& record, LoadedKernel& kernel);

    const DeviceCode& device_;
    const DeviceMemory& memory_;
    StackLimit& stack_;
    VariantSettings settings_;
    /// Held across driver calls.
    std::mutex loading_;
    std::unordered_map<const KernelFile*, File> files_;
    /// Never held across one.
    std::mutex mutex_;
    std::unordered_map<const KernelRecord*, const Bound*> by_record_;
    std::vector<std::unique_ptr<Bound>> kernels_;
    /// Spares a launch the lock and the map.
    std::array<std::atomic<const Bound*>, 256> recent_{};
};

} // namespace accel::detail
