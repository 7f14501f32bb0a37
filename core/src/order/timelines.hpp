#pragma once

#include "order/points.hpp"

namespace accel::detail {

/// All of a device's timelines. Any thread may use it.
class Timelines {
public:
    Timelines(Gate& gate, QueueDriver& driver) : gate_(gate), driver_(driver) {}

    /// Who is told of a timeline's failures when nothing depends on the failed work.
    enum class Audience {
        /// Whoever waits on its stream or on the device.
        anyone,
        /// The blocking call that has it to itself.
        caller,
    };

    Timeline& take_for_stream(Audience audience);
    /// After Timeline::close. It is not used again while it has failures.
    void give_back_from_stream(Timeline& timeline) noexcept;

    Timeline& take_for_host();
    void give_back_from_host(Timeline& timeline) noexcept;

    /// Adds all unfinished work of the device's streams.
    void find_all_work(Points& work);
    /// Waits for that work, and delivers its text.
    Result<> finish_all();
    /// As finish_all, and then returns one stream's failure, or else an error of a destructor.
    Result<> wait();
    /// As finish_all, but it gives up at the deadline.
    void finish_all_by(std::chrono::steady_clock::time_point deadline);

    /// Guards every Usage of the device. One lock makes finding an access's conflicts and recording
    /// the access a single step, and puts all accesses in one order, so none can wait in a circle.
    /// It is never held across a driver call.
    SpinLock& usage_lock() { return usage_lock_; }

private:
    struct Entry {
        Timeline* timeline;
        Audience audience;
    };

    Timeline& make(std::vector<Timeline*>& spare, std::size_t count);
    std::vector<Entry> streams();

    Gate& gate_;
    QueueDriver& driver_;
    SpinLock usage_lock_;

    std::mutex mutex_;
    std::deque<Timeline> all_;
    /// In the order of their indices.
    std::vector<Entry> streams_;
    std::vector<Timeline*> spare_for_streams_;
    std::vector<Timeline*> spare_for_host_;
};

} // namespace accel::detail
