// What the calls of accel/detail/markers.hpp mean.
#include <accel/detail/fault.hpp>

namespace accel::detail {

ACCEL_DETAIL_BEGIN_INLINE

namespace {

u32 part_of(Dim3 axes, Quantity quantity, Quantity x) {
    return quantity == x ? axes.x : quantity == along(x, 1) ? axes.y : axes.z;
}

u64 global_index(u32 axis) {
    const auto of = [&](Dim3 axes) { return axis == 0 ? axes.x : axis == 1 ? axes.y : axes.z; };
    return u64{of(target::block_index())} * of(target::block_size()) + of(target::thread_index());
}

} // namespace

extern "C" u64 accel_lowered_quantity(Quantity quantity) noexcept {
    switch (quantity) {
    case Quantity::threads:
        return target::launch().threads;
    case Quantity::shared_bytes:
        return target::launch().shared_bytes;
    case Quantity::index:
        return target::index();
    case Quantity::thread_rank:
        return target::thread_rank();
    case Quantity::block_rank:
        return target::block_rank();
    case Quantity::is_launched:
        return target::index() < target::launch().threads ? 1 : 0;
    default:
        break;
    }
    if (quantity >= Quantity::global_index) {
        return global_index(static_cast<u32>(quantity) - static_cast<u32>(Quantity::global_index));
    }
    if (quantity >= Quantity::block_index) {
        return part_of(target::block_index(), quantity, Quantity::block_index);
    }
    if (quantity >= Quantity::thread_index) {
        return part_of(target::thread_index(), quantity, Quantity::thread_index);
    }
    return quantity >= Quantity::grid_size
               ? part_of(target::grid_size(), quantity, Quantity::grid_size)
               : part_of(target::block_size(), quantity, Quantity::block_size);
}

extern "C" u64 accel_lowered_check_index(u64 index, u64 size, const char* file, u32 line) noexcept {
    return check_index(index, size, {file, line});
}

extern "C" u64 accel_lowered_check_part(u64 offset, u64 count, u64 size, const char* file,
                                        u32 line) noexcept {
    return check_part(offset, count, size, {file, line});
}

/// An audited variant calls this in place of each check that it has dropped.
extern "C" void accel_lowered_audit(bool holds, u64 index, u64 size, const char* file,
                                    u32 line) noexcept {
    if (!holds) [[unlikely]] {
        fail_with(Fault::unsound_variant, {file, line}, index, size);
    }
}

ACCEL_DETAIL_END_INLINE

} // namespace accel::detail
