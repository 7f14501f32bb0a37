#include "services/services.hpp"

#include "services/faults.hpp"

#include <limits>

namespace accel::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr u32 fault_slots = 8;
constexpr u32 text_slots = 1024;
constexpr Position all_work = std::numeric_limits<Position>::max();

// After work the thread spins, since more is likely; then it naps for longer and longer.
constexpr auto spin_time = 30us;
constexpr auto yield_time = 500us;
constexpr auto first_nap = 50us;
constexpr auto light_nap = 200us;
constexpr auto last_nap = 10'000us;

} // namespace

Services::Services(const DeviceServices& device, Timeline& timeline)
    : device_(device), timeline_(timeline), faults_(fault_slots, sizeof(FaultRecord) / sizeof(u64)),
      text_(text_slots, text_header_words + fragment_words * device.memory.traits.threads_in_step),
      reader_(text_, [this](std::string_view lines, u32 launch) {
          if (const Result<> written = device_.sink.write(lines); !written) {
              add_failure(position_of(launch), [&] { return written.error(); });
          }
      }) {}

Services::~Services() { stop_serving(); }

Result<> Services::write_context(std::size_t offset, const void* part, std::size_t bytes,
                                 void* zeroed, std::size_t zeroed_bytes) {
    // Not on the stream itself, which may be held up: no kernel reads this part yet.
    Staging& staging = device_.memory.staging;
    if (zeroed != nullptr) {
        ACCEL_TRY(staging.now([&](QueueDriver& driver, StreamHandle stream) {
            return driver.fill(stream, zeroed, 0, 1, zeroed_bytes);
        }));
    }
    return staging.send(context_->as<std::byte>() + offset, part, bytes);
}

Result<> Services::attach(u32 uses) {
    Pool& pool = device_.memory.pool;
    if (!faults_.is_open()) {
        Context context{};
        ACCEL_TRY(context_, pool.take(MemoryKind::device, sizeof context));
        ACCEL_TRY(context.faults, faults_.reserve(pool));
        ACCEL_TRY(write_context(0, &context, sizeof context));
        faults_.open();
    }
    if ((uses & uses_text) != 0 && !text_.is_open()) {
        ACCEL_TRY(const Ring ring, text_.reserve(pool));
        ACCEL_TRY(write_context(offsetof(Context, text), &ring, sizeof ring));
        text_.open();
    }
    if ((uses & uses_calls) != 0 && !calls_.is_open()) {
        ACCEL_TRY(const Calls calls, calls_.reserve(pool));
        ACCEL_TRY(write_context(offsetof(Context, calls), &calls, sizeof calls, calls.rounds,
                                mailbox_count * sizeof(u64)));
        calls_.open();
    }
    attached_ |= uses;
    return success();
}

Result<> Services::rearm_faults() {
    const u32 none = 0;
    return write_context(offsetof(Context, failed_launch), &none, sizeof none);
}

Result<> Services::prepare(u32 uses, std::span<const HostCallable> callables, Position position) {
    if ((uses & ~attached_) != 0) [[unlikely]] {
        ACCEL_TRY(attach(uses));
    }
    latest_ = position;
    const bool is_urgent = (uses & (uses_text | uses_calls)) != 0;
    if (is_urgent) {
        timeline_.expect_output(position);
        calls_.add(callables, position);
        urgent_ = position;
    }
    // A kernel that can only fail needs no thread until failures could fill their ring.
    if (is_urgent || position - timeline_.reached() > fault_slots) {
        start_serving(is_urgent);
    }
    return success();
}

void Services::start_serving(bool is_urgent) {
    if (!thread_.joinable()) {
        thread_ = start_thread("accel-serve", [this] { serve(); });
    }
    wake(is_urgent);
}

void Services::stop_serving() {
    if (thread_.joinable()) {
        stopping_ = true;
        wake(true);
        thread_.join();
    }
}

void Services::wake(bool is_urgent) {
    const Sleep sleep = sleep_;
    if (stopping_ || sleep == Sleep::until_woken || (is_urgent && sleep == Sleep::deep)) {
        const std::lock_guard lock(sleeping_);
        sleep_ = Sleep::light;
        wakeup_.notify_one();
    }
}

bool Services::has_requests() const {
    return calls_.has_request() || !text_.peek().empty() || !faults_.peek(1).empty();
}

void Services::serve() {
    const CallbackScope scope;
    std::chrono::microseconds nap = first_nap;
    Position seen_urgent = 0;
    Clock::time_point last_work;
    while (!stopping_.load(std::memory_order_relaxed)) {
        if (text_waiters_.load(std::memory_order_relaxed) == 0 && has_requests()) {
            // Text first, so that what a thread printed comes before its host call.
            const bool is_called = calls_.has_request();
            if (text_.is_open()) {
                const std::lock_guard lock(reading_text_);
                read_text(all_work, false);
            }
            if (is_called) {
                calls_.answer();
            }
            read_faults(0);
            last_work = Clock::now();
            nap = first_nap;
        } else if (const auto idle = Clock::now() - last_work; idle > yield_time) {
            // Work may be seen to end by a poll, which itself runs none of the user's code.
            if (const Position ended = timeline_.reached(); !timeline_.is_delivered(ended)) {
                deliver(ended);
            }
            rest(nap, seen_urgent);
        } else if (idle > spin_time) {
            std::this_thread::yield();
        }
    }
}

void Services::rest(std::chrono::microseconds& nap, Position& seen_urgent) {
    std::unique_lock lock(sleeping_);
    // Announced before the positions are read, so that a launch either is seen or wakes it.
    sleep_ = nap == last_nap ? Sleep::until_woken : nap > light_nap ? Sleep::deep : Sleep::light;
    if (stopping_) {
        return;
    }
    const Position latest = latest_;
    if (std::exchange(seen_urgent, urgent_.load()) != seen_urgent) {
        nap = first_nap;
    } else if (nap == last_nap && timeline_.has_reached(latest) && timeline_.is_delivered(latest)) {
        wakeup_.wait(lock);
    } else {
        if (nap == last_nap) {
            sleep_ = Sleep::deep;
        }
        wakeup_.wait_for(lock, nap);
        nap = std::min(2 * nap, last_nap);
    }
    sleep_ = Sleep::light;
}

Position Services::position_of(u32 launch) const {
    constexpr u64 period = 0xffff'ffff;
    const Position latest = latest_;
    const u64 age = (period + launch_number(latest) - launch) % period;
    return age < latest ? latest - age : latest;
}

void Services::add_failure(Position position, FunctionRef<Error()> make_error) noexcept {
    const auto add = [&](const Error& error) {
        return without_throwing([&]() -> Result<> {
            timeline_.failures().add(position, error);
            return success();
        });
    };
    const Result<> made = without_throwing([&] { return Result<>(make_error()); });
    if (!add(made.assume_error())) {
        device_.memory.gate.defer(made);
    }
}

void Services::read_faults(Position ended) noexcept {
    if (faults_.peek().empty()) [[likely]] {
        return;
    }
    const std::lock_guard lock(reading_faults_);
    while (!faults_.peek().empty()) {
        const auto* slot = reinterpret_cast<const FaultRecord*>(faults_.peek().data());
        const Position position = position_of(slot->launch);
        // A later launch's record also shows that this one's launch has ended.
        if (position > ended && faults_.peek(1).empty()) {
            return;
        }
        const FaultRecord record = *slot;
        add_failure(position, [&] {
            const bool in_call = record.fault == Fault::host_call_failed;
            return fault_error(record, device_.kernels.name_of(record.kernel & ~cooperative_flag),
                               in_call ? calls_.thrown_by(record.a) : "");
        });
        // Only now, since an empty ring is taken to mean that every failure is known.
        faults_.pop(1);
        faults_.release();
    }
}

/// With the text's lock. Reads no further than the work at `last`.
void Services::read_text(Position last, bool has_ended) noexcept {
    const auto may_enter = [&](u32 launch) {
        const Position position = position_of(launch);
        raise_to(printed_, position - 1);
        return position <= last;
    };
    for (;;) {
        try {
            reader_.drain(may_enter);
            if (has_ended && position_of(reader_.launch()) <= last) {
                reader_.end_launch();
            }
            return;
        } catch (const std::bad_alloc&) {
            const Position position = position_of(reader_.discard_launch());
            add_failure(position, [] {
                return Error(ErrorKind::out_of_memory,
                             "the host has no room for a kernel's text, so some of it is lost: "
                             "each line is held until its newline");
            });
        }
    }
}

void Services::deliver(Position ended) noexcept {
    const CallbackScope scope;
    if (text_.is_open()) {
        ++text_waiters_;
        // The lock's holder may be in the sink with later work's text, which is not waited for.
        for (Backoff backoff; printed_ < ended; backoff.pause()) {
            if (const std::unique_lock lock(reading_text_, std::try_to_lock); lock) {
                read_text(ended, true);
                raise_to(printed_, ended);
                break;
            }
        }
        --text_waiters_;
    }
    const std::lock_guard lock(releasing_calls_);
    calls_.release_until(ended);
    timeline_.note_delivered(ended);
}

void Services::deliver_all_text() noexcept {
    const CallbackScope scope;
    ++text_waiters_;
    const std::lock_guard lock(reading_text_);
    --text_waiters_;
    read_text(all_work, true);
}

} // namespace accel::detail
