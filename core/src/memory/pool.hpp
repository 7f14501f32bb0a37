// A device's memory cache. Dropped blocks wait here until their work has ended.
#pragma once

#include "hal/memory.hpp"
#include "order/points.hpp"

#include <boost/intrusive/set.hpp>

#include <array>
#include <functional>
#include <tuple>

namespace accel::detail {

class Pool;

/// What the driver gave for one allocation. It links into the cache by itself, so that dropping and
/// trimming need no memory.
struct MemoryBlock : boost::intrusive::set_base_hook<> {
    MemoryKind kind = MemoryKind::device;
    void* address = nullptr;
    std::size_t bytes = 0;
    /// The work that its next user must follow. Its holder fills this in before giving it back.
    Points pending;
    /// The part of that work under which the cache files it. Null if it is idle.
    Point filed_under;

    template <class T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(address);
    }
};

struct GiveBack {
    Pool* pool = nullptr;
    void operator()(MemoryBlock* block) const noexcept;
};

using PooledBlock = std::unique_ptr<MemoryBlock, GiveBack>;

/// Any thread may use it. Only trim() and retrying() wait for work.
class Pool {
public:
    /// With `is_exact`, a block has no slack in which an overrun could hide from a checker.
    Pool(MemoryDriver& driver, std::size_t device_bytes, bool is_exact)
        : driver_(driver), device_bytes_(device_bytes), is_exact_(is_exact) {}
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    /// An error if no amount of trimming could make room for such a block.
    Result<> check_possible(MemoryKind kind, std::size_t bytes) {
        if (bytes > (kind == MemoryKind::device ? device_bytes_ : max_request)) [[unlikely]] {
            return check_large(kind, bytes);
        }
        return success();
    }
    /// A block that no work uses, except perhaps that of `stream`.
    Result<PooledBlock> take(MemoryKind kind, std::size_t bytes, Timeline* stream = nullptr);

    /// Names what gives back the blocks that others keep without using them.
    void on_trim(std::function<Result<>()> release_idle) {
        release_idle_ = std::move(release_idle);
    }
    /// Gives all of that, and the cache, back to the driver. It waits for the cached blocks' work.
    Result<> trim();

    /// Calls `attempt`, and again after making room whenever it fails for lack of memory. Such an
    /// attempt must have had no effect, and the caller must hold no lock that other work needs.
    template <class Attempt>
    auto retrying(const Attempt& attempt) -> decltype(attempt()) {
        auto result = without_throwing(attempt);
        if (lacks_memory(result)) [[unlikely]] {
            result = retry(attempt);
        }
        return result;
    }

    struct Totals {
        std::size_t in_use = 0;
        std::size_t cached = 0;
    };
    Totals totals(MemoryKind kind);

private:
    friend GiveBack;

    enum class Blocks { idle, all };
    static constexpr std::size_t max_request = std::size_t{1} << 60;

    /// Blocks of a size lie together: the idle ones first, and then those of each stream in the
    /// order in which they become idle.
    struct KeyOf {
        using type = std::tuple<MemoryKind, std::size_t, std::size_t, Position>;
        type operator()(const MemoryBlock& block) const;
    };
    using Cache = boost::intrusive::multiset<MemoryBlock, boost::intrusive::key_of_value<KeyOf>>;

    template <class T>
    static bool lacks_memory(const Result<T>& result) {
        return !result && result.assume_error().kind() == ErrorKind::out_of_memory;
    }

    template <class Attempt>
    [[gnu::cold, gnu::noinline]] auto retry(const Attempt& attempt) -> decltype(attempt()) {
        ACCEL_TRY(make_room(Blocks::idle));
        if (auto result = without_throwing(attempt); !lacks_memory(result)) {
            return result;
        }
        ACCEL_TRY(make_room(Blocks::all));
        return attempt();
    }

    Totals& totals_of(MemoryKind kind) { return totals_.at(static_cast<std::size_t>(kind)); }
    // These four need the lock.
    void file(MemoryBlock& block, const Timeline* avoided = nullptr);
    void unfile(MemoryBlock& block);
    MemoryBlock* find_for_stream(MemoryKind kind, std::size_t bytes, const Timeline& stream);
    MemoryBlock* find_idle(MemoryKind kind, std::size_t bytes, Points* obstacles);

    PooledBlock reuse(MemoryKind kind, std::size_t bytes, const Timeline* stream,
                      Points* obstacles);
    Result<> make_room(Blocks which);
    Result<> release(Blocks which);
    Result<> check_large(MemoryKind kind, std::size_t bytes);
    Error exhausted(MemoryKind kind, std::size_t bytes, int vendor_code);

    MemoryDriver& driver_;
    const std::size_t device_bytes_;
    const bool is_exact_;
    std::function<Result<>()> release_idle_;

    /// Never held across a driver call.
    SpinLock lock_;
    Cache cache_;
    std::array<Totals, 3> totals_;
};

} // namespace accel::detail
