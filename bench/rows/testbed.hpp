#pragma once

#include "../peer/workloads.hpp"
#include "../row.hpp"
#include "../workload_kernels.hpp"

#include <accel/accel.hpp>

#include <optional>

namespace bench {

/// Gives one workload its inputs, and checks and times it beside its peer, on a GPU or on the CPU.
class Testbed {
public:
    /// Does the work once. It need not wait for what it puts on the stream.
    using Run = std::function<void()>;
    using PeerRun = std::function<void(const peer::Workloads&)>;

    /// With `ported`, accel's side runs those in place of each workload's own kernel.
    Testbed(const accel::Stream& stream, const peer::Workloads& peer, const Settings& settings,
            const std::optional<peer::Workloads>& ported = {})
        : stream_(stream), device_(stream.device()), peer_(peer), ported_(ported),
          on_cpu_(device_.info().backend == accel::Backend::cpu), once_(settings.once) {}

    [[nodiscard]] const accel::Device& device() const { return device_; }

    void set_up_peers(const PeerRun& set_up) const {
        set_up(peer_);
        if (ported_) {
            set_up(*ported_);
        }
    }

    /// Returns accel's side and the peer's.
    [[nodiscard]] std::pair<Run, Run> sides(const Run& own, const PeerRun& theirs) const {
        return {ported_ ? [this, theirs] { theirs(*ported_); } : own,
                [this, theirs] { theirs(peer_); }};
    }

    [[nodiscard]] unsigned size(unsigned for_gpu, unsigned for_cpu) const {
        return on_cpu_ ? for_cpu : for_gpu;
    }

    template <class T = float>
    [[nodiscard]] accel::Buffer<T> zeros(std::size_t count) const {
        return device_.allocate<T>(count).value();
    }

    /// Each call gives another sequence.
    template <class T = float>
    accel::Buffer<T> random(std::size_t count, float low, float high) {
        auto buffer = zeros<T>(count);
        accel::run<textbook::randomise<T>>(device_, accel::Threads{count}, buffer, ++seed_, low,
                                           high)
            .value();
        return buffer;
    }

    /// The result shares the memory of `floats`, which must outlive it.
    template <class Vector>
    accel::Buffer<Vector> as_vectors(accel::Buffer<float>& floats) const {
        return device_.adopt_buffer(reinterpret_cast<Vector*>(floats.data()), floats.size() / 4)
            .value();
    }

    /// The result launches the kernel. It refers to the arguments that are variables, and keeps a
    /// copy of the others.
    template <auto Kernel, class... Arguments>
    Run launcher(Arguments&&... arguments) const {
        return [this, kept = std::tuple<Arguments...>(std::forward<Arguments>(arguments)...)] {
            std::apply([this](auto&... each) { accel::launch<Kernel>(stream_, each...).value(); },
                       kept);
        };
    }

    void run_and_wait(const Run& run) const {
        run();
        stream_.wait().value();
    }

    /// Both sides write all of `out`. They are timed only if their results agree.
    template <class T>
    Comparison check_and_time(accel::Buffer<T>& out, double tolerance, const Run& own,
                              const PeerRun& of_peer) const {
        const auto [ours, theirs] = sides(own, of_peer);
        auto expected = zeros<T>(out.size());
        accel::fill(out, NAN).value();
        run_and_wait(theirs);
        accel::copy(out, expected).value();
        accel::fill(out, NAN).value();
        run_and_wait(ours);
        if constexpr (std::is_same_v<T, double>) {
            require_agreement(peer_.difference_of_doubles(out.data(), expected.data(), out.size()),
                              tolerance);
        } else {
            require_agreement(peer_.difference(out.data(), expected.data(), out.size()), tolerance);
        }
        return time(ours, theirs);
    }

    [[nodiscard]] Comparison time(const Run& ours, const Run& theirs) const {
        const Sample accel = [&] { return seconds_for(ours); };
        const Sample peer = [&] { return seconds_for(theirs); };
        return (once_ ? compare_once(accel, peer) : compare(accel, peer, on_cpu_ ? 1 : 0.3))
            .milliseconds();
    }

private:
    [[nodiscard]] double seconds_for(const Run& run) const {
        if (on_cpu_) {
            return seconds_of([&] { run_and_wait(run); });
        }
        // The batch is enqueued while a first run keeps the GPU busy, so the host is not timed.
        constexpr int batch = 2;
        run();
        const auto start = stream_.record().value();
        for (int i = 0; i < batch; ++i) {
            run();
        }
        const auto stop = stream_.record().value();
        stream_.wait().value();
        return stop.seconds_since(start).value() / batch;
    }

    accel::Stream stream_;
    accel::Device device_;
    peer::Workloads peer_;
    std::optional<peer::Workloads> ported_;
    bool on_cpu_;
    bool once_;
    std::uint32_t seed_ = 0;
};

} // namespace bench
