// The parts of DLPack's ABI, major version 1, that a consumer needs. Debian's header is too old
// to have the exchange table.
#pragma once

#include <cstdint>

namespace accel::python::dlpack {

struct Version {
    std::uint32_t major;
    std::uint32_t minor;
};

enum class DeviceType : std::int32_t {
    cpu = 1,
    cuda = 2,
    cuda_pinned = 3,
    rocm = 10,
    rocm_pinned = 11,
    cuda_managed = 13,
};

struct Device {
    DeviceType type;
    std::int32_t number;
};

enum class Code : std::uint8_t {
    signed_integer = 0,
    unsigned_integer = 1,
    floating = 2,
    bfloat = 4,
    complex = 5,
    boolean = 6,
};

struct DataType {
    Code code;
    std::uint8_t bits;
    std::uint16_t lanes;

    bool operator==(const DataType&) const = default;
};

struct Tensor {
    void* data;
    Device device;
    std::int32_t rank;
    DataType type;
    std::int64_t* shape;
    /// In elements. Null means packed rows.
    std::int64_t* strides;
    std::uint64_t byte_offset;
};

/// In a capsule named "dltensor".
struct OldExport {
    Tensor tensor;
    void* context;
    void (*release)(OldExport*);
};

inline constexpr std::uint64_t is_read_only = 1;
inline constexpr std::uint64_t is_copied = 2;

/// In a capsule named "dltensor_versioned". Every version has the first three members.
struct Export {
    Version version;
    void* context;
    void (*release)(Export*);
    std::uint64_t flags;
    Tensor tensor;
};

/// An array type's `__dlpack_c_exchange_api__`. Each function returns 0, or sets a Python error.
struct ExchangeTable {
    Version version;
    const ExchangeTable* older;
    void* allocate;
    int (*export_array)(void* array, Export** out);
    void* import_array;
    /// May be null. Its result has no flags, and lasts until Python code runs.
    int (*borrow_array)(void* array, Tensor* out);
    int (*current_stream)(DeviceType type, std::int32_t number, void** out);
};

} // namespace accel::python::dlpack
