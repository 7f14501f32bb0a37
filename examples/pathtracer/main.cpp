// Renders a scene to a PNG, and compares it with the host's rendering by the same code.
#include "../example.hpp"
#include "render.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>

using Rgb = std::array<std::uint8_t, 3>;

Rgb develop(Vec3 sum, std::size_t samples) {
    const auto channel = [&](float total) {
        // A film-like curve, so that highlights roll off and do not clip.
        const float v = 0.7f * total / static_cast<float>(samples);
        const float toned = v * (2.51f * v + 0.03f) / (v * (2.43f * v + 0.59f) + 0.14f);
        return static_cast<std::uint8_t>(
            std::lround(255 * std::pow(std::min(toned, 1.0f), 0.4545f)));
    };
    return {channel(sum.x), channel(sum.y), channel(sum.z)};
}

void show_progress(std::size_t done, std::size_t total) {
    const std::string bar(40 * done / total, '#');
    std::printf("\r[%-40s] %zu/%zu samples%s", bar.c_str(), done, total, done == total ? "\n" : "");
    std::fflush(stdout);
}

void write_png(std::ofstream& file, Frame frame, const std::vector<Rgb>& picture) {
    const auto append = [](void* stream, void* bytes, int size) {
        static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), size);
    };
    const int encoded =
        stbi_write_png_to_func(append, &file, static_cast<int>(frame.width),
                               static_cast<int>(frame.height), 3, picture.data(), 0);
    example::require(encoded != 0, "out of memory for the PNG");
    file.close();
}

/// Renders up to about 2,000 pixels again. A GPU rounds differently, which sends the odd path
/// another way, so a few may differ.
void compare_with_host(const std::vector<Sphere>& scene, Frame frame, std::size_t samples,
                       const std::vector<Rgb>& picture) {
    std::size_t checked = 0;
    std::size_t alike = 0;
    for (std::size_t i = 0; i < picture.size(); i += picture.size() / 1999 + 1, ++checked) {
        const Rgb expected = develop(sample_pixel(scene, frame, i, 0, samples), samples);
        const auto close = [](int a, int b) { return std::abs(a - b) <= 2; };
        alike += std::ranges::equal(picture[i], expected, close) ? 1U : 0U;
    }
    std::printf("%zu of %zu pixels checked match the host's\n", alike, checked);
    example::require(checked - alike <= checked / 40, "the picture differs from the host's");
}

accel::Result<> draw(const example::Arguments& arguments) {
    const Frame frame{arguments.number(0, 640, 8192), arguments.number(1, 360, 8192)};
    const std::size_t samples = arguments.number(2, 64, 65536);
    const std::string path = arguments.text(3, "pathtracer.png");

    ACCEL_TRY(auto device, example::open_device());
    const std::vector<Sphere> scene = make_scene();
    ACCEL_TRY(const auto spheres, device.upload(scene));
    ACCEL_TRY(auto sums, device.allocate<Vec3>(frame.width * frame.height));
    std::ofstream file(path, std::ios::binary);
    example::require(file.good(), "cannot create " + path + ": " + std::strerror(errno));

    const auto start = std::chrono::steady_clock::now();
    for (std::size_t done = 0; done < samples;) {
        const std::size_t end = std::min(samples, done + samples / 20 + 1);
        ACCEL_TRY(accel::run<render>(device, accel::Threads{sums.size()}, spheres, frame, done, end,
                                     sums));
        done = end;
        show_progress(done, samples);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

    ACCEL_TRY(const auto light, sums.download());
    std::vector<Rgb> picture(light.size());
    std::ranges::transform(light, picture.begin(), [&](Vec3 sum) { return develop(sum, samples); });
    write_png(file, frame, picture);
    example::require(file.good(), "cannot write " + path + ": " + std::strerror(errno));
    std::printf("rendered %s in %.2f s\n", path.c_str(), time.count());

    compare_with_host(scene, frame, samples, picture);
    return accel::success();
}

int main(int argc, char** argv) {
    return example::run(draw, argc, argv, {"width", "height", "samples", "file"});
}
