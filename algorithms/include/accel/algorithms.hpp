// transform, reduce and scan, over a device's memory and within a block. Link accel::algorithms.
//
// These come prebuilt, for 32- and 64-bit integers, float and double:
//
//   transform   Plus, Minus, Multiplies (or their std:: namesakes), with one type throughout
//   reduce      Plus, Min, Max
//   scans       Plus
//
// Any other type or operator needs a file of accel_add_sources, or else one line in a kernel file:
// see algorithms/declare.hpp.
#pragma once

#include <accel/accel.hpp>
#include <accel/algorithms/block.hpp>
#include <accel/algorithms/declare.hpp>
#include <accel/algorithms/operators.hpp>

#if ACCEL_HOST
#include <accel/algorithms/device.hpp>
#endif
