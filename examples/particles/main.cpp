// Lets a lattice of atoms melt and clump, checks its energy, and draws it.
#include "../arguments.hpp"
#include "simulate.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

using namespace particles;

/// From every pair, with no cells.
double potential_of(const std::vector<Atom>& atoms, double width) {
    const auto gap = [&](double from, double to) {
        return std::min(std::abs(to - from), width - std::abs(to - from));
    };
    double total = 0;
    for (auto a = atoms.begin(); a != atoms.end(); ++a) {
        for (auto b = atoms.begin(); b != a; ++b) {
            const double square = std::pow(gap(a->x, b->x), 2) + std::pow(gap(a->y, b->y), 2);
            if (square < cutoff * cutoff) {
                total += 4 * (std::pow(square, -6) - std::pow(square, -3)) + shift;
            }
        }
    }
    return total;
}

/// Each atom is a disc, from blue if it is slow to orange if it is fast.
void draw(const std::vector<Atom>& atoms, float width, const std::string& path) {
    constexpr int scale = 8;
    const int size = static_cast<int>(width * scale);
    std::vector<std::array<unsigned char, 3>> picture(size * size, {12, 14, 24});
    for (const Atom& atom : atoms) {
        const float heat = std::min(std::hypot(atom.vx, atom.vy) / 2, 1.0f);
        for (int k = 0; k < scale * scale; ++k) {
            const int dx = k % scale, dy = k / scale;
            const float light =
                std::min(4.2f - std::hypot(float(dx) - 3.5f, float(dy) - 3.5f), 1.0f);
            const auto mix = [&](float cold, float hot) {
                return static_cast<unsigned char>(light * (cold + heat * (hot - cold)));
            };
            if (light > 0.2f) {
                const int x = (static_cast<int>(atom.x * scale) + dx) % size;
                const int y = (static_cast<int>(atom.y * scale) + dy) % size;
                picture[y * size + x] = {mix(50, 255), mix(130, 170), mix(255, 40)};
            }
        }
    }
    example::require(stbi_write_png(path.c_str(), size, size, 3, picture.data(), 0) != 0,
                     "cannot write " + path);
}

int main(int argc, char** argv) try {
    const example::Arguments arguments(argc, argv, {"side", "steps", "file"});
    const auto side = static_cast<int>(arguments.number(0, 64, 256));
    const std::size_t steps = arguments.number(1, 5000, 1'000'000);
    const std::string path = arguments.text(2, "particles.png");
    example::require(side >= 6, "side must be at least 6, which is three cells");

    const float width = spacing * float(side);
    std::vector<Energy> history;
    const std::vector<Atom> atoms = simulate(side, [&](Energy energy) {
        history.push_back(energy);
        return history.size() < steps;
    });

    const auto each = [&](double energy) { return energy / static_cast<double>(atoms.size()); };
    const Energy first = history.front(), last = history.back();
    const double drift = each(last.potential + last.kinetic - first.potential - first.kinetic);
    std::printf("after %zu steps each atom has potential %.4f and kinetic energy %.4f\n", steps,
                each(last.potential), each(last.kinetic));
    example::require(std::abs(drift) < 0.02, "the energy is not conserved");
    example::require(std::abs(each(potential_of(atoms, width) - last.potential)) < 1e-3,
                     "the potential differs from that of all pairs");
    draw(atoms, width, path);
    std::printf("drew %zu atoms in %s\n", atoms.size(), path.c_str());
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
