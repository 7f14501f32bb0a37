// Launching the kernels that ACCEL_KERNEL declares.
//
// A Buffer or a View becomes a Span, a std::span or a pointer. A callable becomes a HostFunction,
// and is copied or moved into the launch. Anything else converts to its parameter's type; a number
// that does not fit, and a span over memory that the device cannot reach, are errors.
#pragma once

#include <accel/detail/arguments.hpp>
#include <accel/device.hpp>
#include <accel/shape.hpp>

namespace accel {

/// What a kernel needs of a device.
struct KernelAttributes {
    /// The code that was chosen for the device: "sm_90 cubin", "gfx1100 code object", "cpu".
    std::string image;
    std::uint32_t max_threads_per_block = 0;
    /// For each thread.
    std::uint32_t registers = 0;
    std::size_t local_bytes = 0;
    /// For each block.
    std::size_t static_shared_bytes = 0;
    std::size_t max_dynamic_shared_bytes = 0;
};

namespace detail {

/// Where work goes: a stream, or else a device, and then the call waits.
struct Destination {
    const Device* device;
    const Stream* stream;
};

Result<> launch(Destination destination, const KernelRecord& kernel, const LaunchSize& size,
                const void* arguments, Bindings& bindings);
Result<> preload(const Device& device, std::initializer_list<const KernelRecord*> kernels);
Result<KernelAttributes> attributes(const Device& device, const KernelRecord& kernel);
Result<std::uint32_t> occupancy(const Device& device, const KernelRecord& kernel, Block block,
                                std::size_t shared_bytes);

/// Calls `run(body, stream)` with a stream that nothing else uses, and waits for it. It is for work
/// of several launches. The stream must not be kept.
Result<> run_in_order(const Device& device, Result<> (*run)(const void* body, const Stream&),
                      const void* body);

template <auto F>
concept Declared = requires { declaration_of(Function<F>{}); };

template <auto F>
const KernelRecord& record() {
    static_assert(Declared<F>, "this function is not a kernel: write ACCEL_KERNEL(name) after it");
    if constexpr (Declared<F>) {
        constexpr Declaration kernel = declaration_of(Function<F>{});
        constexpr u64 name = name_hash<F>();
        // Without `volatile`, GCC takes a template's instance to exist even if it is weak.
        for (const volatile auto find :
             {&added_by_accel_add_kernels_at<kernel.key, name, kernel.path.whole>,
              &added_by_accel_add_kernels_at<kernel.key, name, kernel.path.two_folders>,
              &added_by_accel_add_kernels_at<kernel.key, name, kernel.path.one_folder>}) {
            if (find != nullptr) {
                return find();
            }
        }
        return added_by_accel_add_kernels<kernel.key, name>();
    } else {
        __builtin_unreachable();
    }
}

template <auto F, class... Args>
Result<> launch(Destination destination, const LaunchSize& size, Args&&... args) {
    const auto submit = [&](const ArgumentsOf<F>& values, Bindings& bindings) {
        return launch(destination, record<F>(), size, &values, bindings);
    };
    return detail::with_arguments(static_cast<ArgumentsOf<F>*>(nullptr), submit,
                                  std::forward<Args>(args)...);
}

} // namespace detail

/// Launches the kernel, waits, and returns its error if it has one. `size` is Threads or a Shape.
template <auto F, class... Args>
Result<> run(const Device& device, const detail::LaunchSize& size, Args&&... args) {
    return detail::launch<F>({&device, nullptr}, size, std::forward<Args>(args)...);
}

/// Only enqueues the kernel. Its error comes from the stream's wait or future.
template <auto F, class... Args>
Result<> launch(const Stream& stream, const detail::LaunchSize& size, Args&&... args) {
    return detail::launch<F>({nullptr, &stream}, size, std::forward<Args>(args)...);
}

template <auto... Kernels>
Result<> Device::preload() const {
    return detail::preload(*this, {&detail::record<Kernels>()...});
}

template <auto F>
Result<KernelAttributes> attributes(const Device& device) {
    return detail::attributes(device, detail::record<F>());
}

/// How many such blocks one compute unit can run at once.
template <auto F>
Result<std::uint32_t> occupancy(const Device& device, Block block, std::size_t shared_bytes = 0) {
    return detail::occupancy(device, detail::record<F>(), block, shared_bytes);
}

} // namespace accel
