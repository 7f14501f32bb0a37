#pragma once

#include "../workload_kernels.hpp"

#include <accel/accel.hpp>

namespace bench {

/// The 27-point matrix of a grid, in compressed sparse rows, and a right-hand side for it.
struct SparseSystem {
    std::size_t rows;
    accel::Buffer<int> starts;
    accel::Buffer<int> columns;
    accel::Buffer<double> values;
    accel::Buffer<double> right_side;

    SparseSystem(const accel::Device& device, int side)
        : rows(static_cast<unsigned>(side * side * side)),
          starts(device.allocate<int>(rows + 1).value()),
          right_side(device.allocate<double>(rows).value()) {
        accel::run<cg::row_lengths>(device, accel::Threads{rows}, side, starts).value();
        accel::exclusive_scan(device, starts, starts).value();
        const int entries = starts.read(rows).value();
        columns = device.allocate<int>(static_cast<std::size_t>(entries)).value();
        values = device.allocate<double>(columns.size()).value();
        accel::run<cg::assemble>(device, accel::Threads{rows}, side, starts, columns, values,
                                 right_side)
            .value();
    }
};

} // namespace bench
