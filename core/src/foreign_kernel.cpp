#include "foreign_kernel.hpp"

#include "stream_state.hpp"

#include <fmt/format.h>

namespace accel::detail {
namespace {

/// Launches with no more parameters and buffers than this allocate nothing.
constexpr std::size_t usual_count = 32;

template <class T>
using SmallVector = fmt::basic_memory_buffer<T, usual_count>;

Result<> issue(const Site& site, FunctionHandle function, const Geometry& geometry,
               void** parameters) {
    return site.driver.launch(
        site.handle, {function, geometry.grid, geometry.block, geometry.shared_bytes, parameters});
}

Command record(const ForeignKernel& kernel, const Geometry& geometry, void* const* parameters) {
    std::vector<std::vector<std::byte>> values;
    for (const ParameterSource& source : kernel.sources) {
        const auto* bytes = static_cast<const std::byte*>(parameters[values.size()]);
        values.emplace_back(bytes, bytes + source.size);
    }
    return [function = kernel.function.handle, geometry, values](const Site& site) {
        SmallVector<void*> addresses;
        for (const auto& value : values) {
            addresses.push_back(const_cast<std::byte*>(value.data()));
        }
        return issue(site, function, geometry, addresses.data());
    };
}

} // namespace

Result<std::vector<ParameterSource>> match_signature(const std::vector<Parameter>& declared,
                                                     const ImageKernel& kernel) {
    const std::vector<u32>& actual = kernel.parameters;
    std::vector<ParameterSource> sources;
    for (std::size_t i = 0; i < declared.size(); ++i) {
        const std::size_t at = sources.size();
        if (declared[i].is_slice && !(at < actual.size() && actual[at] == declared[i].size)) {
            sources.push_back({i, 0, 8});
            sources.push_back({i, 8, 8});
        } else {
            sources.push_back({i, 0, declared[i].size});
        }
    }
    std::vector<u32> sizes;
    sizes.reserve(sources.size());
    for (const ParameterSource& source : sources) {
        sizes.push_back(static_cast<u32>(source.size));
    }
    if (sizes == actual) {
        return sources;
    }
    const auto position = std::ranges::mismatch(sizes, actual).in1 - sizes.begin();
    return fail(ErrorKind::invalid_argument,
                "the signature of {} does not match the image from parameter {} on: the kernel "
                "takes {} parameters of [{}] bytes, and the signature gives {} of [{}]",
                plain_name(kernel.symbol), position + 1, actual.size(), fmt::join(actual, ", "),
                sizes.size(), fmt::join(sizes, ", "));
}

Result<> launch(const Stream* stream, const ForeignKernel& kernel, const LaunchSize& size,
                const void* const* arguments, Bindings& bindings) {
    const FunctionState& function = kernel.function;
    DeviceState& device = *function.device;
    return device.call([&]() -> Result<> {
        if (stream != nullptr && &state_of(*stream).device() != &device) {
            return fail(ErrorKind::invalid_argument, "cannot launch {} on a stream of {}",
                        function.name, state_of(*stream).device().info().id);
        }
        ACCEL_TRY(const auto geometry, function.plan(size));
        ACCEL_TRY(function.check_buffers(bindings));
        if (geometry.threads == 0) {
            return success();
        }
        SmallVector<void*> parameters;
        for (const ParameterSource& source : kernel.sources) {
            const auto* argument = static_cast<const std::byte*>(arguments[source.argument]);
            parameters.push_back(const_cast<std::byte*>(argument + source.offset));
        }
        // The caller's array has room for one more.
        bindings.buffers[bindings.buffer_count] = module_use(*kernel.module);
        const Needs needs{{bindings.buffers, bindings.buffer_count + 1}};
        const auto submit = [&](StreamState& on) {
            if (Recording* recording = on.recording()) {
                return recording->add(needs, record(kernel, geometry, parameters.data()));
            }
            return on.enqueue(needs, [&](const Site& site) {
                return issue(site, function.handle, geometry, parameters.data());
            });
        };
        return stream != nullptr ? submit(state_of(*stream)) : device.run(submit);
    });
}

KernelAttributes attributes(const ForeignKernel& kernel) { return kernel.function.attributes; }

Result<u32> occupancy(const ForeignKernel& kernel, Block block, std::size_t shared_bytes) {
    return kernel.function.device->call(
        [&] { return kernel.function.occupancy(block, shared_bytes); });
}

} // namespace accel::detail
