// The radix sort's kernels. Keys and values of 4 and 8 bytes have their own.
#pragma once

#include "chunks.hpp"
#include "onesweep.hpp"

#include <accel/algorithms/declare.hpp>

namespace accel::detail::algorithms {

// The threads, the keys of each and its registers were chosen by timing on an H200.
using Sweep32 = Onesweep<384, 20, 80, u32, NoValue>;
using Sweep32With32 = Onesweep<256, 32, 128, u32, u32>;
using Sweep32With64 = Onesweep<384, 11, 80, u32, u64>;
using Sweep64 = Onesweep<256, 18, 80, u64, NoValue>;
using Sweep64With32 = Onesweep<384, 11, 80, u64, u32>;
using Sweep64With64 = Onesweep<384, 11, 80, u64, u64>;
using SweepAny = Onesweep<256, 8, 80, u64, AnyElements>;

} // namespace accel::detail::algorithms

#define ACCEL_DETAIL_SWEEP(name) ACCEL_DETAIL_ALGORITHM(name::threads, name::sort_pass)
ACCEL_DETAIL_SWEEP(Sweep32);
ACCEL_DETAIL_SWEEP(Sweep32With32);
ACCEL_DETAIL_SWEEP(Sweep32With64);
ACCEL_DETAIL_SWEEP(Sweep64);
ACCEL_DETAIL_SWEEP(Sweep64With32);
ACCEL_DETAIL_SWEEP(Sweep64With64);
ACCEL_DETAIL_SWEEP(SweepAny);
ACCEL_DETAIL_ALGORITHM(radix, DigitCount<std::uint32_t>::count_digits);
ACCEL_DETAIL_ALGORITHM(radix, DigitCount<std::uint64_t>::count_digits);
ACCEL_DETAIL_ALGORITHM(radix, count_chunk);
ACCEL_DETAIL_ALGORITHM(radix, move_chunk);
