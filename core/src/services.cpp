#include "services.hpp"

#include "device_state.hpp"
#include "embedded.hpp"
#include "faults.hpp"
#include "staging.hpp"

namespace accel::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr u32 fault_slots = 8;
constexpr u32 text_slots = 1024;

// After work the thread spins, since more is likely; then it naps for longer and longer.
constexpr auto spin_time = 30us;
constexpr auto yield_time = 500us;
constexpr auto first_nap = 50us;
constexpr auto light_nap = 200us;
constexpr auto last_nap = 10'000us;

u32 text_slot_words(const DeviceInfo& info) {
    return text_header_words + fragment_words * (info.backend == Backend::cpu ? 1 : info.wave_size);
}

bool is_within(const Failure& failure, Position from, Position to) {
    return from < failure.position && failure.position <= to;
}

} // namespace

Services::Services(DeviceState& device)
    : device_(device), faults_(fault_slots, sizeof(FaultRecord) / sizeof(u64)),
      text_(text_slots, text_slot_words(device.info())),
      reader_(text_, [this](std::string_view lines, u32 launch) { deliver(lines, launch); }) {}

Services::~Services() {
    if (thread_.joinable()) {
        stopping_ = true;
        wake(true);
        thread_.join();
    }
}

Result<> Services::write_context(std::size_t offset, const void* part, std::size_t bytes,
                                 void* zeroed, std::size_t zeroed_bytes) {
    // Not on the stream itself, which may be held up: no kernel reads this part yet.
    return device_.staging().now([&](Driver& driver, StreamHandle stream) -> Result<> {
        if (zeroed != nullptr) {
            ACCEL_TRY(driver.fill(stream, zeroed, 0, 1, zeroed_bytes));
        }
        return driver.copy(stream,
                           {context_->as<std::byte>() + offset, part, bytes, Direction::to_device});
    });
}

Result<> Services::attach(u32 uses) {
    Pool& pool = device_.pool();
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

Result<> Services::prepare(u32 uses, std::span<const HostCallable> callables, Position position) {
    if ((uses & ~attached_) != 0) [[unlikely]] {
        ACCEL_TRY(attach(uses));
    }
    if (!callables.empty()) {
        calls_.add(callables, position);
    }
    latest_ = position;
    const bool urgent = (uses & (uses_text | uses_calls)) != 0;
    if (urgent) {
        urgent_ = position;
    }
    // A kernel that can only fail needs no thread until failures could fill their ring.
    if (urgent || position - collected_.load(std::memory_order_relaxed) > fault_slots) {
        if (!thread_.joinable()) {
            thread_ = std::thread([this] { serve(); });
        }
        wake(urgent);
    }
    return success();
}

void Services::wake(bool urgent) {
    const Sleep sleep = sleep_;
    if (stopping_ || sleep == Sleep::until_woken || (urgent && sleep == Sleep::deep)) {
        const std::lock_guard lock(mutex_);
        sleep_ = Sleep::light;
        wakeup_.notify_one();
    }
}

bool Services::has_work() const {
    return calls_.has_request() || !text_.peek().empty() || !faults_.peek(1).empty();
}

void Services::serve() {
    pthread_setname_np(pthread_self(), "accel-serve");
    const Serving serving;
    std::chrono::microseconds nap = first_nap;
    Position seen_urgent = 0;
    Clock::time_point last_work;
    while (!stopping_.load(std::memory_order_relaxed)) {
        if (collectors_.load(std::memory_order_relaxed) == 0 && has_work()) {
            const std::lock_guard lock(reading_);
            // Text first, so that what a thread printed comes before its host call.
            const bool asked = calls_.has_request();
            reader_.drain();
            if (asked) {
                calls_.answer();
            }
            read_faults(0);
            last_work = Clock::now();
            nap = first_nap;
        } else if (const auto idle = Clock::now() - last_work; idle > yield_time) {
            rest(nap, seen_urgent);
        } else if (idle > spin_time) {
            std::this_thread::yield();
        }
    }
}

void Services::rest(std::chrono::microseconds& nap, Position& seen_urgent) {
    std::unique_lock lock(mutex_);
    // Announced before the positions are read, so that a launch either is seen or wakes it.
    sleep_ = nap == last_nap ? Sleep::until_woken : nap > light_nap ? Sleep::deep : Sleep::light;
    if (stopping_) {
        return;
    }
    if (std::exchange(seen_urgent, urgent_.load()) != seen_urgent) {
        nap = first_nap;
    } else if (nap == last_nap && collected_ >= latest_) {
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

void Services::deliver(std::string_view lines, u32 launch) {
    if (const Result<> written = device_.sink().write(lines); !written) {
        add_failure(position_of(launch), written.error());
    }
}

void Services::read_faults(Position ended) {
    while (!faults_.peek().empty()) {
        const auto* slot = reinterpret_cast<const FaultRecord*>(faults_.peek().data());
        const Position position = position_of(slot->launch);
        // A later launch's record also shows that this one's launch has ended.
        if (position > ended && faults_.peek(1).empty()) {
            return;
        }
        const FaultRecord record = *slot;
        const bool in_call = record.fault == Fault::host_call_failed;
        add_failure(position, fault_error(record, device_.kernels().name_of(record.kernel),
                                          in_call ? calls_.thrown_by(record.a) : ""));
        // Only now, since collect() takes an empty ring to mean that every failure is known.
        faults_.pop(1);
        faults_.release();
    }
}

void Services::collect(Position position) {
    if (!text_.is_open() && !calls_.is_open() && faults_.peek().empty()) [[likely]] {
        raise_to(collected_, position);
        return;
    }
    std::vector<HostCallable> finished;
    ++collectors_;
    const std::lock_guard lock(reading_);
    --collectors_;
    const Serving serving;
    read_faults(position);
    if (text_.is_open()) {
        reader_.drain();
        if (position_of(reader_.launch()) <= position) {
            reader_.end_launch();
        }
    }
    finished = calls_.remove_until(position);
    raise_to(collected_, position);
}

void Services::add_failure(Position position, Error error) {
    const std::lock_guard lock(mutex_);
    const auto later = std::ranges::upper_bound(failures_, position, {}, &Failure::position);
    if (later != failures_.begin() && std::prev(later)->position == position) {
        // One error for each piece of work, and the kernel's own matters most.
        if (error.kind() == ErrorKind::panic) {
            std::prev(later)->error = std::move(error);
        }
    } else {
        failures_.insert(later, {position, std::move(error)});
        has_failed_ = true;
    }
}

Result<> Services::first_failure(Position from, Position to) {
    if (!has_failed_) [[likely]] {
        return success();
    }
    const std::lock_guard lock(mutex_);
    const auto first = std::ranges::upper_bound(failures_, from, {}, &Failure::position);
    if (first != failures_.end() && is_within(*first, from, to)) {
        return first->error;
    }
    return success();
}

void Services::forget_failures(Position from, Position to) {
    const std::lock_guard lock(mutex_);
    std::erase_if(failures_, [&](const Failure& failure) { return is_within(failure, from, to); });
}

} // namespace accel::detail
