#include "cuda_textures.hpp"

#include <bit>

namespace accel::detail::cuda {
namespace {

CUarray_format array_format(TexelFormat format) {
    // By ChannelKind, and then by a channel's size.
    constexpr CUarray_format formats[3][3] = {
        {{}, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT},
        {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
        {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32}};
    return formats[static_cast<int>(format.kind)][std::countr_zero(format.channel_bytes)];
}

CUDA_TEXTURE_DESC describe_sampling(const Texels& texels, unsigned flags) {
    // In the order of Address.
    constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER,
                               CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
    const Sampling& sampling = texels.sampling;
    CUDA_TEXTURE_DESC description{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // The hardware has a second axis even for one row, and would blend in its border.
        const Address address = axis < texels.rank ? sampling.address.along[axis] : Address::clamp;
        description.addressMode[axis] = modes.at(static_cast<std::size_t>(address));
    }
    description.filterMode =
        sampling.filter == Filter::linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    description.flags = flags | (sampling.normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0U);
    return description;
}

Result<> create_objects(const Api& api, CUarray array, Texels& texels) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;
    const auto create_sampler = [&](u64& handle, unsigned flags) -> Result<> {
        const CUDA_TEXTURE_DESC sampling = describe_sampling(texels, flags);
        CUtexObject sampler = 0;
        ACCEL_TRY(api(api.create_sampler, &sampler, &resource, &sampling, nullptr));
        handle = sampler;
        return success();
    };
    CUsurfObject surface = 0;
    ACCEL_TRY(api(api.create_surface, &surface, &resource));
    texels.surface = surface;
    if (texels.format.gives_floats()) {
        ACCEL_TRY(create_sampler(texels.float_sampler, 0));
    }
    return texels.gives_integers() ? create_sampler(texels.integer_sampler, CU_TRSF_READ_AS_INTEGER)
                                   : success();
}

} // namespace

Result<ArrayHandle> create_array(const Api& api, Texels& texels) {
    const CUDA_ARRAY3D_DESCRIPTOR shape{texels.size[0],
                                        texels.rank > 1 ? texels.size[1] : 0,
                                        texels.rank > 2 ? texels.size[2] : 0,
                                        array_format(texels.format),
                                        texels.format.channels,
                                        CUDA_ARRAY3D_SURFACE_LDST};
    CUarray array = nullptr;
    ACCEL_TRY(api(api.create_array, &array, &shape));
    auto* const handle = reinterpret_cast<ArrayHandle>(array);
    Texels made = texels;
    if (const Result<> created = without_throwing([&] { return create_objects(api, array, made); });
        !created) {
        static_cast<void>(destroy_array(api, handle, made));
        return created.error();
    }
    texels = made;
    return handle;
}

Result<> destroy_array(const Api& api, ArrayHandle array, const Texels& texels) {
    FirstError first;
    for (const CUtexObject sampler : {texels.float_sampler, texels.integer_sampler}) {
        if (sampler != 0) {
            first.note(api(api.destroy_sampler, sampler));
        }
    }
    if (texels.surface != 0) {
        first.note(api(api.destroy_surface, CUsurfObject{texels.surface}));
    }
    first.note(api(api.destroy_array, reinterpret_cast<CUarray>(array)));
    return first.result();
}

CUDA_MEMCPY3D describe_copy(ArrayHandle array, const Texels& texels, CUdeviceptr packed,
                            bool fills_array) {
    // The memory type decides which of a side's fields the driver reads.
    CUDA_MEMCPY3D box{};
    box.srcMemoryType = fills_array ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY;
    box.dstMemoryType = fills_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
    box.srcArray = box.dstArray = reinterpret_cast<CUarray>(array);
    box.srcDevice = box.dstDevice = packed;
    box.WidthInBytes = box.srcPitch = box.dstPitch = texels.size[0] * texels.format.bytes();
    box.Height = box.srcHeight = box.dstHeight = texels.size[1];
    box.Depth = texels.size[2];
    return box;
}

} // namespace accel::detail::cuda
