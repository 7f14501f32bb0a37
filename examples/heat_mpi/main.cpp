// Heat spreading over a square plate, on any number of machines: `mpiexec -n 4 heat_mpi`.
//
// Each rank owns a band of rows on one device. In each step it computes the band's first and last
// rows on one stream, and trades them with its neighbours while another stream does the rest.
#include "../example.hpp"
#include "diffuse.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

using Field = accel::Buffer<double>;

/// This rank's part of the plate. Its fields have a halo: one more row above and one below.
struct Band {
    int rank = 0;
    int ranks = 0;
    std::size_t width;
    std::size_t first_row;
    std::size_t rows;

    explicit Band(std::size_t size) : width(size) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        const auto start = [&](int r) { return size * std::size_t(r) / std::size_t(ranks); };
        first_row = start(rank);
        rows = start(rank + 1) - first_row;
    }
};

/// Ranks on one machine take its GPUs in turn, of those that ACCEL_DEVICE allows.
accel::Result<accel::Device> open_by_local_rank() {
    MPI_Comm machine = MPI_COMM_NULL;
    int local_rank = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);

    const char* setting = std::getenv("ACCEL_DEVICE");
    const std::string wanted = setting != nullptr ? setting : "";
    auto gpus = accel::Device::list();
    std::erase_if(gpus, [&](const accel::DeviceInfo& info) {
        return info.backend == accel::Backend::cpu ||
               (!wanted.empty() && wanted != to_string(info.backend));
    });
    return gpus.empty() ? accel::Device::open()
                        : accel::Device::open(gpus[std::size_t(local_rank) % gpus.size()].id);
}

/// Rows of the plate at the start, with their halo.
std::vector<double> initial_heat(std::size_t width, std::size_t first_row, std::size_t rows) {
    std::vector<double> heat((rows + 2) * width);
    for (std::size_t i = 0; i < heat.size(); ++i) {
        const std::size_t row = first_row + i / width; // Rows 0 and width + 1 are off the plate.
        const std::size_t tile = row / 7 * 3 + i % width / 11;
        heat[i] = row == 0 || row > width ? 0 : static_cast<double>(tile % 5 * 25);
    }
    return heat;
}

accel::Result<> compute_rows(const accel::Stream& stream, const Band& band, const Field& before,
                             Field& after, std::size_t first, std::size_t count) {
    // Views tell accel which rows the launch touches, so launches on other rows need not wait.
    ACCEL_TRY(const auto from, before.view((first - 1) * band.width, (count + 2) * band.width));
    ACCEL_TRY(const auto to, after.view(first * band.width, count * band.width));
    return accel::launch<diffuse>(stream, accel::Threads{to.size()}, from, to, band.width);
}

/// Sends row `sent` to rank `to`, and replaces row `received` with the row of rank `from`. It goes
/// through the host, so any MPI will do.
accel::Result<> shift_row(const accel::Stream& stream, const Band& band, Field& field,
                          std::size_t sent, int to, std::size_t received, int from) {
    const auto peer = [&](int r) { return r >= 0 && r < band.ranks ? r : MPI_PROC_NULL; };
    ACCEL_TRY(const auto edge, field.view(sent * band.width, band.width));
    ACCEL_TRY(const auto halo, field.view(received * band.width, band.width));
    std::vector<double> outgoing(band.width);
    std::vector<double> incoming(band.width); // Stays 0 at the plate's top and bottom.
    const int count = static_cast<int>(band.width);
    ACCEL_TRY(accel::copy(stream, edge, outgoing));
    MPI_Sendrecv(outgoing.data(), count, MPI_DOUBLE, peer(to), 0, incoming.data(), count,
                 MPI_DOUBLE, peer(from), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return accel::copy(stream, incoming, halo);
}

accel::Result<std::vector<double>> simulate(const accel::Device& device, const Band& band,
                                            std::size_t steps) {
    ACCEL_TRY(auto now, device.upload(initial_heat(band.width, band.first_row, band.rows)));
    ACCEL_TRY(auto next, device.allocate<double>(now.size()));
    ACCEL_TRY(const auto edges, device.create_stream(accel::Priority::high));
    ACCEL_TRY(const auto interior, device.create_stream());

    // No events are needed: the buffers order the two streams where their rows overlap.
    for (std::size_t step = 0; step < steps; ++step) {
        ACCEL_TRY(compute_rows(edges, band, now, next, 1, 1));
        ACCEL_TRY(compute_rows(edges, band, now, next, band.rows, 1));
        ACCEL_TRY(compute_rows(interior, band, now, next, 2, band.rows - 2));
        ACCEL_TRY(shift_row(edges, band, next, 1, band.rank - 1, band.rows + 1, band.rank + 1));
        ACCEL_TRY(shift_row(edges, band, next, band.rows, band.rank + 1, 0, band.rank - 1));
        std::swap(now, next);
    }
    ACCEL_TRY(device.wait());
    return now.download();
}

/// The whole plate, with its halo, by plain loops.
std::vector<double> simulate_on_host(std::size_t size, std::size_t steps) {
    auto now = initial_heat(size, 0, size);
    auto next = now;
    for (std::size_t step = 0; step < steps; ++step) {
        for (std::size_t row = 1; row <= size; ++row) {
            for (std::size_t column = 0; column < size; ++column) {
                const std::size_t i = row * size + column;
                next[i] =
                    0.2 * (now[i] + now[i - size] + now[i + size] + (column > 0 ? now[i - 1] : 0) +
                           (column + 1 < size ? now[i + 1] : 0));
            }
        }
        std::swap(now, next);
    }
    return now;
}

accel::Result<> solve(const example::Arguments& arguments) {
    const Band band(arguments.number(0, 512, 32768));
    const std::size_t steps = arguments.number(1, 200, 1'000'000);
    example::require(band.width >= 2 * std::size_t(band.ranks),
                     "size must be at least twice the number of ranks");

    ACCEL_TRY(const auto device, open_by_local_rank());
    const double start = MPI_Wtime();
    ACCEL_TRY(const auto heat, simulate(device, band, steps));
    const double seconds = MPI_Wtime() - start;

    const auto expected = simulate_on_host(band.width, steps);
    const auto close = [](double a, double b) { return std::abs(a - b) < 1e-9; };
    example::require(
        std::equal(heat.begin(), heat.end(), &expected[band.first_row * band.width], close),
        "rank " + std::to_string(band.rank) + " differs from the host's solution");
    std::printf("rank %d of %d on %s (%s): %zu rows are right after %zu steps, in %.3f s\n",
                band.rank, band.ranks, device.info().id.c_str(), device.name().c_str(), band.rows,
                steps, seconds);
    return accel::success();
}

int main(int argc, char** argv) {
    int threading = 0; // accel has threads of its own, which never call MPI.
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    if (example::run(solve, argc, argv, {"size", "steps"}) != 0) {
        MPI_Abort(MPI_COMM_WORLD, 1); // The other ranks may be waiting for this one.
    }
    MPI_Finalize();
}
