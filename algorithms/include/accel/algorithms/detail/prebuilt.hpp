// The kernels that the library holds. Integers of one size share those in which the sign makes no
// difference; selection.hpp leads each call to its kernel.
#pragma once

#include <accel/algorithms/declare.hpp>
#include <accel/algorithms/detail/convert.hpp>

ACCEL_TRANSFORM(accel::Plus, std::uint32_t, std::uint32_t, std::uint32_t);
ACCEL_TRANSFORM(accel::Minus, std::uint32_t, std::uint32_t, std::uint32_t);
ACCEL_TRANSFORM(accel::Multiplies, std::uint32_t, std::uint32_t, std::uint32_t);
ACCEL_REDUCE(std::uint32_t, accel::Plus);
ACCEL_REDUCE(std::uint32_t, accel::Min);
ACCEL_REDUCE(std::uint32_t, accel::Max);
ACCEL_SCAN(std::uint32_t, accel::Plus);

ACCEL_TRANSFORM(accel::Plus, std::uint64_t, std::uint64_t, std::uint64_t);
ACCEL_TRANSFORM(accel::Minus, std::uint64_t, std::uint64_t, std::uint64_t);
ACCEL_TRANSFORM(accel::Multiplies, std::uint64_t, std::uint64_t, std::uint64_t);
ACCEL_REDUCE(std::uint64_t, accel::Plus);
ACCEL_REDUCE(std::uint64_t, accel::Min);
ACCEL_REDUCE(std::uint64_t, accel::Max);
ACCEL_SCAN(std::uint64_t, accel::Plus);

ACCEL_TRANSFORM(accel::Plus, float, float, float);
ACCEL_TRANSFORM(accel::Minus, float, float, float);
ACCEL_TRANSFORM(accel::Multiplies, float, float, float);
ACCEL_REDUCE(float, accel::Plus);
ACCEL_REDUCE(float, accel::Min);
ACCEL_REDUCE(float, accel::Max);
ACCEL_SCAN(float, accel::Plus);

ACCEL_TRANSFORM(accel::Plus, double, double, double);
ACCEL_TRANSFORM(accel::Minus, double, double, double);
ACCEL_TRANSFORM(accel::Multiplies, double, double, double);
ACCEL_REDUCE(double, accel::Plus);
ACCEL_REDUCE(double, accel::Min);
ACCEL_REDUCE(double, accel::Max);
ACCEL_SCAN(double, accel::Plus);

ACCEL_REDUCE(std::int32_t, accel::Min);
ACCEL_REDUCE(std::int32_t, accel::Max);
ACCEL_REDUCE(std::int64_t, accel::Min);
ACCEL_REDUCE(std::int64_t, accel::Max);

// These serve the calls that accumulate in a wider type: see widening.hpp.
ACCEL_DETAIL_ALGORITHM(block_threads, WideSum<std::uint64_t, std::int32_t>::reduce);
ACCEL_DETAIL_ALGORITHM(block_threads, WideSum<std::uint64_t, std::uint32_t>::reduce);
ACCEL_DETAIL_ALGORITHM(block_threads, WideSum<double, float>::reduce);
ACCEL_DETAIL_ALGORITHM(block_threads, convert_numbers);
