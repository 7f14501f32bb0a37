// Molecular dynamics with a cell list. Each step sorts the atoms by cell, so that an atom finds its
// neighbours in the nine cells around it.
#pragma once

#include "model.hpp"

#include <accel/parallel.hpp>

#include <cmath>

namespace particles {

/// Moves side^2 atoms while `goes_on(energy)`, and returns them as they were for the last energy.
template <class GoesOn>
std::vector<Atom> simulate(int side, GoesOn goes_on) {
    const auto stream = accel::Device::open().value().create_stream().value();
    const int n = side * side;
    const float width = spacing * float(side);
    const int cells = static_cast<int>(width / cutoff);
    const auto along = [=](float at) { return int(at * float(cells) / width) % cells; };
    const auto wrapped = [=](float at) { return at - width * std::floor(at / width); };
    const auto nearest = [=](float gap) { return gap - width * std::rint(gap * (1 / width)); };

    const accel::View atoms = stream.allocate<Atom>(n).value();
    const accel::View sorted = stream.allocate<Atom>(n).value();
    const auto integers = [&](int count) { return stream.allocate<int>(count).value(); };
    const accel::View<int> cell = integers(n), order = integers(n);
    const accel::View<int> all = integers(cells * cells + 1), first = integers(cells * cells + 1);
    const auto place = [=](int i, Atom atom) {
        atoms[i] = atom;
        cell[i] = along(atom.y) * cells + along(atom.x);
        order[i] = i;
    };
    accel::for_each(stream, all.size(), [=](int i) { all[i] = i; }).value();
    accel::for_each(stream, accel::Box{side, side}, [=](int j, int i) {
        accel::Philox random(2024, j * side + i);
        place(j * side + i, {spacing * float(i), spacing * float(j), first_speed * random.normal(),
                             first_speed * random.normal()});
    }).value();

    const auto move = [=](int i) {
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
    const auto add = [](Energy a, Energy b) {
        return Energy{a.potential + b.potential, a.kinetic + b.kinetic};
    };
    do {
        accel::sort_by_key(stream, cell, order).value();
        accel::gather(stream, atoms, order, sorted).value();
        accel::lower_bound(stream, cell, all, first).value();
    } while (goes_on(accel::transform_reduce(stream, n, Energy{}, add, move).value()));
    return sorted.download().value();
}

} // namespace particles
