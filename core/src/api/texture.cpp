// Making, filling and reading textures. Without texture units, one is a plain buffer.
#include "api/handles.hpp"

#include <accel/texture.hpp>

namespace accel::detail {
namespace {

/// By the rank. They are NVIDIA's limits, so that a texture which works anywhere works there.
constexpr std::array<std::size_t, 3> max_texture_side{32'768, 65'536, 16'384};

Result<> describe_texture(Extent extent, Texels& texels) {
    const std::array sides{extent.width, extent.height, extent.depth};
    constexpr std::array names{"width", "height", "depth"};
    const Sampling& sampling = texels.sampling;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t most = axis < texels.rank ? max_texture_side.at(texels.rank - 1U) : 1;
        if (sides.at(axis) == 0 || sides.at(axis) > most) {
            return fail(ErrorKind::invalid_argument,
                        "a {}-D texture's {} is {}, and must be from 1 to the limit of {}",
                        texels.rank, names.at(axis), static_cast<std::int64_t>(sides.at(axis)),
                        most);
        }
        texels.size[axis] = static_cast<u32>(sides.at(axis));
        const Address address = sampling.address.along[axis];
        if (address > Address::mirror || sampling.filter > Filter::linear) {
            return fail(ErrorKind::invalid_argument, "a texture's Filter or Address is unknown");
        }
        if (address >= Address::wrap && !sampling.normalized && axis < texels.rank) {
            return fail(ErrorKind::invalid_argument,
                        "Address::wrap and Address::mirror need normalized coordinates");
        }
    }
    if (sampling.filter == Filter::linear && !texels.format.gives_floats()) {
        return fail(ErrorKind::invalid_argument,
                    "Filter::linear takes floats, or integers of at most 16 bits");
    }
    return success();
}

/// A copy between an array and device memory of the same device.
struct ArrayCopy {
    Texels texels;
    Bytes array;
    Bytes packed;
    Toward target;

    [[nodiscard]] std::array<BufferUse, 2> uses() const {
        const bool fills = target == Toward::texture;
        return {{{fills ? packed : array, Use::read}, {fills ? array : packed, Use::overwrite}}};
    }

    /// It does not refer to the allocations, so a graph can keep it.
    [[nodiscard]] auto driver_call() const {
        return [copy = *this,
                driver = array.owner->device().driver.textures()](StreamHandle stream) {
            return driver->copy(stream, static_cast<ArrayHandle>(copy.array.address), copy.texels,
                                copy.packed.address, copy.target == Toward::texture);
        };
    }

    [[nodiscard]] Result<> now() const {
        const DeviceMemory& device = array.owner->device();
        return device.gate.call([&] {
            return access_on_host(uses()[0], uses()[1], [&] {
                return device.pool.retrying([&] {
                    return device.staging.now(
                        [&](QueueDriver&, StreamHandle stream) { return driver_call()(stream); });
                });
            });
        });
    }

    [[nodiscard]] Result<> enqueue(const Stream& stream) const {
        return call(stream, [&](Target& on) -> Result<> {
            ACCEL_TRY(check_device(array, on.device().memory));
            const std::array buffers = uses();
            const CommandOf command([issue = driver_call()](const Placement& placement) {
                return issue(placement.stream);
            });
            return on.device().memory.pool.retrying([&] { return on.submit({buffers}, command); });
        });
    }
};

Result<OwnedBytes> allocate_array(const DeviceMemory& device, Texels& texels, std::size_t bytes) {
    TextureDriver& driver = *device.driver.textures();
    // Nothing may fail between the array's making and its having an owner.
    const auto made = std::make_shared<std::pair<ArrayHandle, Texels>>();
    auto owner = device.gate.share(
        std::make_unique<Allocation>(device, MemoryKind::device, [&driver, made]() -> Result<> {
            return made->first != nullptr ? driver.destroy(made->first, made->second) : success();
        }));
    ACCEL_TRY(made->first, device.pool.retrying([&] { return driver.create(texels); }));
    made->second = texels;
    return OwnedBytes{std::move(owner), made->first, bytes};
}

} // namespace

Result<OwnedBytes> create_texture(const Device& device, Extent extent, Texels& texels) {
    ACCEL_TRY(call(device, [&](DeviceState&) { return describe_texture(extent, texels); }));
    ACCEL_TRY(OwnedBytes zeros,
              allocate_bytes(device, {extent.width * extent.height * extent.depth,
                                      texels.format.bytes(), 1, Memory::device, true}));
    const DeviceMemory& memory = zeros.owner->device();
    if (memory.driver.textures() == nullptr) {
        texels.surface = reinterpret_cast<u64>(zeros.address);
        return zeros;
    }
    ACCEL_TRY(OwnedBytes array,
              memory.gate.call([&] { return allocate_array(memory, texels, zeros.size); }));
    ACCEL_TRY((ArrayCopy{texels, array.borrow(), zeros.borrow(), Toward::texture}.now()));
    return array;
}

Result<> copy_texels(const Stream* stream, const Texels& texels, Bytes texture, Bytes range,
                     Toward target) {
    if (texture.owner == nullptr) {
        return moved_from("Texture");
    }
    const std::size_t texel_bytes = texels.format.bytes();
    if (range.size != texture.size) {
        return fail(ErrorKind::invalid_argument,
                    "cannot copy between {} elements and a texture of {} x {} x {} texels",
                    range.size / texel_bytes, texels.size[0], texels.size[1], texels.size[2]);
    }
    const auto copy_plain = [&](Bytes packed) {
        return target == Toward::texture ? copy(stream, range, packed, texel_bytes)
                                         : copy(stream, packed, range, texel_bytes);
    };
    const auto copy_array = [&](Bytes packed) {
        const ArrayCopy copy{texels, texture, packed, target};
        return stream != nullptr ? copy.enqueue(*stream) : copy.now();
    };
    const DeviceMemory& device = texture.owner->device();
    if (device.driver.textures() == nullptr) {
        return copy_plain(texture);
    }
    if (CopyEnd{range}.is_on(device) && range.owner->kind() == MemoryKind::device) {
        return copy_array(range);
    }
    // Any other memory goes through a buffer of the device, by the usual ways.
    ACCEL_TRY(const OwnedBytes staged, device.gate.call([&] {
        return allocate(device, {texture.size, 1, 1, Memory::device, false}, nullptr);
    }));
    if (target == Toward::texture) {
        ACCEL_TRY(copy_plain(staged.borrow()));
        return copy_array(staged.borrow());
    }
    ACCEL_TRY(copy_array(staged.borrow()));
    return copy_plain(staged.borrow());
}

} // namespace accel::detail
