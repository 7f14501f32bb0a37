// Copies and algorithms over large arrays, and the sweep over their sizes.
#include "../data.hpp"
#include "../plain_kernels.hpp"
#include "gpu.hpp"

#include <accel/algorithms.hpp>

#include <cmath>
#include <future>

namespace bench {
namespace {

/// Made once, at the largest size.
struct Storage {
    std::vector<float> host_a;
    std::vector<float> host_c;
    accel::Buffer<float> a;
    accel::Buffer<float> b;
    accel::Buffer<float> c;

    explicit Storage(std::size_t count) : c(gpu().allocate<float>(count).value()) {
        auto other = std::async([&] { host_c.resize(count); });
        host_a.resize(count);
        other.get();
        fill_random(host_a, seed_a);
        fill_random(host_c, seed_b);
        a = gpu().upload(host_a).value();
        b = gpu().upload(host_c).value();
        peer::prepare_cub(count);
    }
};

/// The first `count` elements of the storage, and the rows over them.
class Work {
public:
    Work(Storage& storage, std::size_t count, double seconds)
        : host_a_(storage.host_a.data(), count), host_c_(storage.host_c.data(), count),
          a_(storage.a.view(0, count).value()), b_(storage.b.view(0, count).value()),
          c_(storage.c.view(0, count).value()), raw_{a_.data(), b_.data(), c_.data(), count},
          seconds_(seconds) {}

    [[nodiscard]] Comparison add() const {
        return into_c(
            3, is_a_plus_b,
            [&] {
                finish(accel::launch<bench::add>(stream(), accel::Threads{c_.size()}, a_, b_, c_));
            },
            [&] { peer::add(raw_); });
    }

    [[nodiscard]] Comparison transform() const {
        return into_c(
            3, is_a_plus_b, [&] { finish(accel::transform(stream(), a_, b_, c_, accel::Plus{})); },
            [&] { peer::transform(raw_); });
    }

    [[nodiscard]] Comparison reduce() const {
        const auto sum = c_.view(0, 1).value();
        return check_and_compare(
                   [&] { finish(accel::reduce(stream(), a_, sum)); }, [&] { peer::reduce(raw_); },
                   [&] { accel::fill(sum, NAN).value(); },
                   [&] { return is_sum_of_a(sum.download().value()[0], a_.size()); }, seconds_)
            .bandwidth(host_a_.size_bytes());
    }

    [[nodiscard]] Comparison scan() const {
        return into_c(
            2, is_scan_of_a, [&] { finish(accel::inclusive_scan(stream(), a_, c_)); },
            [&] { peer::scan(raw_); });
    }

    [[nodiscard]] Comparison copy() const {
        return into_c(
            2, is_copy_of_a, [&] { finish(accel::copy(stream(), a_, c_)); },
            [&] { peer::copy(raw_); });
    }

    [[nodiscard]] Comparison upload() const {
        return into_c(
            1, is_copy_of_a, [&] { accel::copy(host_a_, c_).value(); },
            [&] { peer::upload(raw_.c, host_a_.data(), raw_.count); });
    }

    [[nodiscard]] Comparison download() const {
        return check_and_compare([&] { accel::copy(a_, host_c_).value(); },
                                 [&] { peer::download(host_c_.data(), raw_.a, raw_.count); },
                                 [&] { fill_random(host_c_, seed_b); },
                                 [&] { return is_copy_of_a(host_c_); }, seconds_)
            .bandwidth(host_a_.size_bytes());
    }

private:
    /// For work that writes c, and moves `arrays` times its size.
    template <class Ours, class Theirs>
    Comparison into_c(std::size_t arrays, bool (*is_right)(std::span<const float>), Ours ours,
                      Theirs theirs) const {
        const auto check = [&] {
            accel::copy(c_, host_c_).value();
            return is_right(host_c_);
        };
        return check_and_compare(
                   ours, theirs, [&] { accel::fill(c_, NAN).value(); }, check, seconds_)
            .bandwidth(arrays * host_a_.size_bytes());
    }

    std::span<const float> host_a_;
    std::span<float> host_c_;
    accel::View<const float> a_;
    accel::View<const float> b_;
    accel::View<float> c_;
    peer::Arrays raw_;
    double seconds_;
};

using Method = Comparison (Work::*)() const;

std::function<Comparison()> measure(const Settings& settings, Method method, std::size_t bytes) {
    return [=] {
        static Storage storage(settings.bytes / sizeof(float));
        return (Work(storage, bytes / sizeof(float), settings.sweep ? 0.05 : 0.3).*method)();
    };
}

std::string size_name(std::size_t bytes) {
    const int unit = bytes >= 1 << 30 ? 3 : bytes >= 1 << 20 ? 2 : 1;
    return std::to_string(bytes >> 10 * unit) + " KMG"[unit] + "iB";
}

Group sweep_rows(const Settings& settings) {
    const std::pair<std::string, Method> kinds[] = {
        {"upload", &Work::upload},       {"download", &Work::download}, {"copy", &Work::copy},
        {"transform", &Work::transform}, {"reduce", &Work::reduce},     {"scan", &Work::scan}};
    Group rows;
    for (const auto& [name, method] : kinds) {
        // Nothing changes between the largest sizes, and they take most of the time.
        for (std::size_t bytes = 4096; bytes <= settings.bytes;
             bytes *= bytes < 256 << 20 ? 2 : 4) {
            rows.push_back({name + '/' + size_name(bytes), 0.9, measure(settings, method, bytes)});
        }
    }
    return rows;
}

} // namespace

Group bandwidth_rows(const Settings& settings) {
    if (settings.sweep) {
        return sweep_rows(settings);
    }
    const auto row = [&](const char* name, double goal, Method method) {
        return Row{name, goal, measure(settings, method, settings.bytes)};
    };
    return {row("add", 1.2, &Work::add),        row("transform", 0.99, &Work::transform),
            row("reduce", 0.99, &Work::reduce), row("scan", 0.97, &Work::scan),
            row("upload", 4, &Work::upload),    row("download", 2.5, &Work::download)};
}

} // namespace bench
