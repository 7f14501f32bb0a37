// The renderer. It is plain C++, which the kernel and the host both call.
#pragma once

#include "scene.hpp"

#include <cstdint>

/// SplitMix64. Each sample has its own sequence, so the picture does not depend on the device.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}

    /// From 0 to 1.
    float next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return static_cast<float>(static_cast<std::uint32_t>(bits >> 40)) * 0x1p-24f;
    }

    Vec3 direction() {
        const float z = 1.9999f * (next() - 0.5f);
        const float angle = 6.2831853f * next();
        const float radius = std::sqrt(1 - z * z);
        return {radius * std::cos(angle), radius * std::sin(angle), z};
    }

private:
    std::uint64_t state_;
};

inline constexpr Vec3 to_sun{-0.64f, 0.6f, -0.48f};
inline constexpr Vec3 sunlight{1.25f, 1.05f, 0.8f};
/// The sine of the sun's angular radius.
inline constexpr float sun_size = 0.22f;

inline Vec3 sky(Vec3 direction, bool with_sun) {
    const float height = std::sqrt(std::fmax(direction.y, 0.0f));
    const Vec3 air = mix({0.95f, 0.8f, 0.68f}, {0.12f, 0.27f, 0.65f}, height);
    const bool in_sun = with_sun && dot(direction, to_sun) > std::sqrt(1 - sun_size * sun_size);
    return in_sun ? air + sunlight * (1 / (sun_size * sun_size)) : air;
}

/// The share of light that glass or lacquer reflects, by Schlick's approximation.
inline float reflectance(float cosine) {
    const float grazing = 1 - cosine;
    return 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing;
}

inline Vec3 through_glass(Vec3 direction, Vec3 outward, Random& random) {
    const bool entering = dot(direction, outward) < 0;
    const Vec3 normal = entering ? outward : outward * -1;
    const float ratio = entering ? 1 / 1.5f : 1.5f;
    const float cosine = -dot(direction, normal);
    const float square = 1 - ratio * ratio * (1 - cosine * cosine);
    if (square < 0 || random.next() < reflectance(entering ? cosine : std::sqrt(square))) {
        return reflect(direction, normal);
    }
    return direction * ratio + normal * (ratio * cosine - std::sqrt(square));
}

/// The light that arrives along one random path.
inline Vec3 trace(std::span<const Sphere> spheres, Ray ray, Random& random) {
    Vec3 light;
    Vec3 filter{1, 1, 1};
    bool sun_counted = false;
    for (int bounce = 0; bounce < 8; ++bounce) {
        const auto hit = first_hit(spheres, ray);
        if (!hit) {
            return light + filter * sky(ray.direction, !sun_counted);
        }
        const auto [finish, colour, roughness] = hit->material;
        Vec3 onward = reflect(ray.direction, hit->normal);
        sun_counted = false;
        if (finish == Finish::glass) {
            onward = through_glass(ray.direction, hit->normal, random);
        } else if (finish == Finish::metal) {
            filter = filter * colour;
            onward = onward + random.direction() * roughness;
        } else if (finish == Finish::matte ||
                   random.next() > reflectance(-dot(ray.direction, hit->normal))) {
            // Aiming a ray at the sun gives far less noise than waiting to hit it by chance.
            filter = filter * colour;
            const Ray shadow{hit->point, unit(to_sun + random.direction() * sun_size)};
            const float facing = dot(shadow.direction, hit->normal);
            if (facing > 0 && !first_hit(spheres, shadow)) {
                light = light + filter * sunlight * facing;
            }
            sun_counted = true;
            onward = hit->normal + random.direction() * 0.999f;
        }
        ray = {hit->point, unit(onward)};
    }
    return light;
}

struct Frame {
    std::size_t width;
    std::size_t height;
};

/// The sum of a pixel's samples from `begin` to `end`.
inline Vec3 sample_pixel(std::span<const Sphere> spheres, Frame frame, std::size_t pixel,
                         std::size_t begin, std::size_t end) {
    constexpr Vec3 eye{1.2f, 2.7f, 9.5f};
    constexpr Vec3 focus{0.05f, 0.62f, 0.6f};
    const Vec3 forward = focus - eye;
    const Vec3 right = unit(cross(forward, {0, 1, 0}));
    const Vec3 up = unit(cross(right, forward));
    const std::size_t row = pixel / frame.width;
    const float x = static_cast<float>(pixel % frame.width) - static_cast<float>(frame.width) / 2;
    const float y = static_cast<float>(frame.height) / 2 - static_cast<float>(row);
    const float pixel_size = 9.2f / static_cast<float>(frame.width);

    Vec3 sum;
    for (std::size_t sample = begin; sample < end; ++sample) {
        Random random(pixel << 32 | sample);
        const Vec3 lens = eye + random.direction() * 0.07f;
        const float across = (x + random.next()) * pixel_size;
        const float above = (y - random.next()) * pixel_size;
        const Vec3 target = focus + right * across + up * above;
        sum = sum + trace(spheres, {lens, unit(target - lens)}, random);
    }
    return sum;
}
