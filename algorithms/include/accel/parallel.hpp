// Loops and algorithms that take lambdas, with all the rest of accel. Link accel::algorithms, and
// give each file that launches a lambda to accel_add_sources, in place of target_sources.
//
//     accel::View<float> y = buffer;
//     ACCEL_TRY(accel::for_each(device, y.size(), [=](std::size_t i) { y[i] *= a; }));
//
// A lambda captures by value: Views, ViewNDs, plain data, other lambdas, and structs of those. The
// launch reads each View of const elements and may write each other, and is ordered accordingly. A
// capture by reference, of `this` or of a container is refused.
//
// Given a Device, a call returns when it is done. Given a Stream it only enqueues, unless it
// returns a value.
#pragma once

#include <accel/algorithms.hpp>
#include <accel/random.hpp>
#include <accel/view_nd.hpp>

#if ACCEL_HOST
#include <accel/algorithms/copy_if.hpp>
#include <accel/algorithms/for_each.hpp>
#include <accel/algorithms/lookup.hpp>
#include <accel/algorithms/sort.hpp>
#endif
