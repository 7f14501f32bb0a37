// examples/particles/simulate.hpp in Thrust.
#pragma once

#include "../../examples/particles/model.hpp"
#include "pool.cuh"

#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/random.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

namespace bench::peer::particles {

using namespace ::particles;

/// Moves side^2 atoms while `goes_on(energy)`, and returns them as they were for the last energy.
inline std::vector<Atom> simulate(int side, const std::function<bool(Energy)>& goes_on) {
    const int n = side * side;
    const float width = spacing * side;
    const int cells = static_cast<int>(width / cutoff);
    const auto along = [=] __device__(float at) { return int(at * cells / width) % cells; };
    const auto wrapped = [=] __device__(float at) { return at - width * std::floor(at / width); };
    const auto nearest = [=] __device__(float gap) {
        return gap - width * rintf(gap * (1 / width));
    };

    thrust::device_vector<Atom> all_atoms(n), all_sorted(n);
    thrust::device_vector<int> all_cells(n), all_order(n), all_first(cells * cells + 1);
    Atom *atoms = all_atoms.data().get(), *sorted = all_sorted.data().get();
    int *cell = all_cells.data().get(), *order = all_order.data().get();
    int* first = all_first.data().get();
    const thrust::counting_iterator<int> all(0);
    const auto place = [=] __device__(int i, Atom atom) {
        atoms[i] = atom;
        cell[i] = along(atom.y) * cells + along(atom.x);
        order[i] = i;
    };
    thrust::for_each_n(pooled(), all, n, [=] __device__(int i) {
        thrust::default_random_engine random(2024);
        random.discard(4ULL * i);
        thrust::normal_distribution<float> normal(0, first_speed);
        place(i, {spacing * (i % side), spacing * (i / side), normal(random), normal(random)});
    });

    const auto move = [=] __device__(int i) -> Energy {
        const Atom atom = sorted[i];
        float fx = 0, fy = 0, potential = 0;
        for (int k = 0; k < 9; ++k) {
            const int row = (along(atom.y) + k / 3 + cells - 1) % cells;
            const int near = row * cells + (along(atom.x) + k % 3 + cells - 1) % cells;
            for (int j = first[near], end = first[near + 1]; j < end; ++j) {
                const float dx = nearest(atom.x - sorted[j].x), dy = nearest(atom.y - sorted[j].y);
                if (const float square = dx * dx + dy * dy; j != i && square < cutoff * cutoff) {
                    const float inverse = 1 / square, sixth = inverse * inverse * inverse;
                    fx += 48 * sixth * (sixth - 0.5f) * inverse * dx;
                    fy += 48 * sixth * (sixth - 0.5f) * inverse * dy;
                    potential += 2 * sixth * (sixth - 1) + shift / 2;
                }
            }
        }
        const float vx = atom.vx + time_step * fx, vy = atom.vy + time_step * fy;
        place(i, {wrapped(atom.x + time_step * vx), wrapped(atom.y + time_step * vy), vx, vy});
        return Energy{potential, (vx * atom.vx + vy * atom.vy) / 2};
    };
    const auto add = [] __device__(Energy a, Energy b) -> Energy {
        return Energy{a.potential + b.potential, a.kinetic + b.kinetic};
    };
    do {
        thrust::stable_sort_by_key(pooled(), cell, cell + n, order);
        thrust::gather(pooled(), order, order + n, atoms, sorted);
        thrust::lower_bound(pooled(), cell, cell + n, all, all + cells * cells + 1, first);
    } while (goes_on(thrust::transform_reduce(pooled(), all, all + n, move, Energy{}, add)));
    std::vector<Atom> result(n);
    thrust::copy(all_sorted.begin(), all_sorted.end(), result.begin());
    return result;
}

} // namespace bench::peer::particles
