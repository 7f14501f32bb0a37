// Spheres on a chequered floor, under a sky with a soft sun.
#pragma once

#include "vec3.hpp"

#include <optional>
#include <span>
#include <vector>

enum class Finish { matte, glossy, metal, glass };

struct Material {
    Finish finish;
    Vec3 colour;
    float roughness = 0;
};

struct Sphere {
    Vec3 centre;
    float radius;
    Material material;
};

struct Ray {
    Vec3 origin;
    /// Of length 1.
    Vec3 direction;
};

struct Hit {
    Vec3 point;
    /// Points out of the object.
    Vec3 normal;
    Material material;
};

inline std::vector<Sphere> make_scene() {
    std::vector<Sphere> spheres{
        {{-2.15f, 1, -0.3f}, 1, {Finish::glossy, {0.75f, 0.04f, 0.03f}}},
        {{0, 1, 0.4f}, 1, {Finish::glass, {1, 1, 1}}},
        {{2.15f, 1, -0.3f}, 1, {Finish::metal, {0.95f, 0.7f, 0.3f}, 0.03f}},
    };
    constexpr int beads = 26;
    for (int i = 0; i < beads; ++i) {
        const float angle = 6.2831853f * (static_cast<float>(i) + 0.3f) / beads;
        const float radius = i % 2 == 0 ? 0.3f : 0.2f;
        const auto hue = [&](float phase) { return 0.42f + 0.4f * std::cos(2 * angle + phase); };
        const Material paint{Finish::glossy, {hue(0), hue(2.1f), hue(4.2f)}};
        const Material steel{Finish::metal, {0.85f, 0.87f, 0.9f}, 0.08f};
        spheres.push_back({{3.9f * std::cos(angle), radius, 3 * std::sin(angle) - 0.2f},
                           radius,
                           i % 4 == 1 ? steel : paint});
    }
    return spheres;
}

inline std::optional<Hit> first_hit(std::span<const Sphere> spheres, Ray ray) {
    constexpr float near = 1e-3f; // Keeps a ray from hitting the surface that it leaves.
    constexpr float far = 1e3f;
    const bool meets_floor = ray.direction.y < 0 && ray.origin.y > 0;
    float distance = meets_floor ? std::fmin(-ray.origin.y / ray.direction.y, far) : far;
    const Sphere* nearest = nullptr;
    for (const Sphere& sphere : spheres) {
        const Vec3 to_centre = sphere.centre - ray.origin;
        const float along = dot(to_centre, ray.direction);
        const Vec3 aside = to_centre - ray.direction * along;
        const float square = sphere.radius * sphere.radius - dot(aside, aside);
        if (square > 0) {
            const float half_chord = std::sqrt(square);
            const float t = along - half_chord > near ? along - half_chord : along + half_chord;
            if (t > near && t < distance) {
                distance = t;
                nearest = &sphere;
            }
        }
    }

    const Vec3 point = ray.origin + ray.direction * distance;
    if (nearest != nullptr) {
        return Hit{point, unit(point - nearest->centre), nearest->material};
    }
    if (distance == far) {
        return std::nullopt;
    }
    const float tile =
        std::floor((point.x + point.z) * 0.6f) + std::floor((point.x - point.z) * 0.6f);
    const bool dark = static_cast<int>(tile) % 2 != 0;
    const float fade = 1 / (1 + dot(point, point) / 150); // Distant tiles would only be noise.
    const Vec3 colour = mix({0.45f, 0.43f, 0.4f}, {0.05f, 0.06f, 0.08f}, dark ? fade : 0);
    return Hit{{point.x, 0, point.z}, {0, 1, 0}, {Finish::matte, colour}};
}
