// Arrays, and their texture and surface objects. Twins sample plain memory, so an array is that,
// and each object's handle is the array's address.
#include "cuda.hpp"

using namespace accel::standin;

namespace {

struct Array {
    std::size_t row_bytes;
    std::size_t rows;
    std::size_t planes;
    int objects = 0;
};

/// Used under the machine's lock, and never destroyed.
auto& arrays = *new std::map<CUarray, Array>;

Array& array_at(CUarray handle) {
    demand(arrays.contains(handle), "an array was used after its end, or never made");
    return arrays.at(handle);
}

std::size_t channel_bytes(CUarray_format format) {
    return format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8 ? 1
           : format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 ||
                   format == CU_AD_FORMAT_HALF
               ? 2
               : 4;
}

CUarray create_array(Machine& machine, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
    demand(shape.NumChannels == 1 || shape.NumChannels == 2 || shape.NumChannels == 4,
           "an array cannot have {} channels", shape.NumChannels);
    demand(shape.Flags == CUDA_ARRAY3D_SURFACE_LDST,
           "an array cannot be a surface without its flag");
    const Array array{shape.Width * shape.NumChannels * channel_bytes(shape.Format),
                      std::max<std::size_t>(shape.Height, 1),
                      std::max<std::size_t>(shape.Depth, 1)};
    auto* const handle = static_cast<CUarray>(
        machine.allocate(Memory::device, array.row_bytes * array.rows * array.planes));
    arrays[handle] = array;
    return handle;
}

unsigned long long create_object(const CUDA_RESOURCE_DESC& resource) {
    ++array_at(resource.res.array.hArray).objects;
    return reinterpret_cast<unsigned long long>(resource.res.array.hArray);
}

void destroy_object(unsigned long long handle) {
    demand(array_at(reinterpret_cast<CUarray>(handle)).objects-- > 0, "an object was ended twice");
}

void copy_box(Machine& machine, const CUDA_MEMCPY3D& box, CUstream stream) {
    const bool fills = box.dstMemoryType == CU_MEMORYTYPE_ARRAY;
    const Array& array = array_at(fills ? box.dstArray : box.srcArray);
    demand(box.WidthInBytes == array.row_bytes && box.Height == array.rows &&
               box.Depth == array.planes &&
               (fills ? box.srcPitch * box.srcHeight : box.dstPitch * box.dstHeight) ==
                   array.row_bytes * array.rows,
           "only a packed copy of a whole array is modelled");
    machine.copy(stream, {fills ? box.dstArray : reinterpret_cast<void*>(box.dstDevice),
                          fills ? reinterpret_cast<void*>(box.srcDevice) : box.srcArray,
                          array.row_bytes * array.rows * array.planes,
                          accel::detail::Direction::on_device});
}

} // namespace

Status cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
    STANDIN_CALL(*array = create_array(machine, *shape));
}
Status cuArrayDestroy(CUarray array) {
    STANDIN_END(demand(array_at(array).objects == 0, "an array was ended before its objects");
                arrays.erase(array); machine.release(array, {Memory::device}));
}
Status cuTexObjectCreate(CUtexObject* sampler, const CUDA_RESOURCE_DESC* resource,
                         const CUDA_TEXTURE_DESC* sampling,
                         const CUDA_RESOURCE_VIEW_DESC* /*view*/) {
    STANDIN_CALL(demand((sampling->flags & CU_TRSF_READ_AS_INTEGER) == 0 ||
                            sampling->filterMode == CU_TR_FILTER_MODE_POINT,
                        "integers cannot be filtered");
                 *sampler = create_object(*resource));
}
Status cuTexObjectDestroy(CUtexObject sampler) { STANDIN_END(destroy_object(sampler)); }
Status cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
    STANDIN_CALL(*surface = create_object(*resource));
}
Status cuSurfObjectDestroy(CUsurfObject surface) { STANDIN_END(destroy_object(surface)); }
Status cuMemcpy3DAsync(const CUDA_MEMCPY3D* box, CUstream stream) {
    STANDIN_CALL(copy_box(machine, *box, stream));
}
