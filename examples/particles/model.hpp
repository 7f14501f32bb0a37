// Atoms in a periodic square, with Lennard-Jones forces. The units are the potential's own.
#pragma once

namespace particles {

struct alignas(16) Atom {
    float x, y;
    float vx, vy;
};

struct Energy {
    float potential;
    float kinetic;
};

/// Atoms start on a square lattice with this spacing, too far apart to stay there.
inline constexpr float spacing = 1.45f;
inline constexpr float first_speed = 0.35f;
inline constexpr float time_step = 0.004f;
/// Beyond this distance there is no force. The potential is raised by `shift`, to be 0 there.
inline constexpr float cutoff = 2.5f;
inline constexpr float shift = 0.016316891f;

} // namespace particles
