// All of accel but the algorithms. Where a file is compiled for its kernels, this is only
// <accel/kernel.hpp>, so host code in that file belongs inside `#if ACCEL_HOST`.
#pragma once

#include <accel/kernel.hpp>

#if ACCEL_HOST
#include <accel/buffer.hpp>
#include <accel/copy.hpp>
#include <accel/device.hpp>
#include <accel/launch.hpp>
#include <accel/module.hpp>
#include <accel/profile.hpp>
#include <accel/result.hpp>
#include <accel/shape.hpp>
#include <accel/stream.hpp>
#endif
