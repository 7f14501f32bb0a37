// A device's memory cache. Dropped blocks wait here until their work has ended.
#pragma once

#include "timeline.hpp"

#include <array>
#include <map>

namespace accel::detail {

class DeviceState;
class Pool;

struct MemoryBlock {
    MemoryKind kind = MemoryKind::device;
    void* address = nullptr;
    std::size_t bytes = 0;
    Usage usage;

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

class Pool {
public:
    explicit Pool(DeviceState& device) : device_(device) {}
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    /// A block that no work uses, except perhaps that of `stream`.
    Result<PooledBlock> take(MemoryKind kind, std::size_t bytes, const Timeline* stream = nullptr);

    enum class Trim { idle, all };
    /// Trim::all waits for the work that cached blocks are waiting for.
    Result<> trim(Trim which);

    struct Totals {
        std::size_t in_use = 0;
        std::size_t cached = 0;
    };
    Totals totals(MemoryKind kind);

private:
    friend GiveBack;

    struct Shelf {
        std::multimap<std::size_t, std::unique_ptr<MemoryBlock>> blocks;
        Totals totals;
    };

    Shelf& shelf(MemoryKind kind) { return shelves_.at(static_cast<std::size_t>(kind)); }
    PooledBlock reuse(MemoryKind kind, std::size_t bytes, const Timeline* stream,
                      std::vector<Use>& obstacles);
    Result<void*> allocate(MemoryKind kind, std::size_t bytes);
    Error exhausted(MemoryKind kind, std::size_t bytes, int vendor_code);
    void cache(std::unique_ptr<MemoryBlock> block, std::size_t bytes_in_use);

    DeviceState& device_;
    /// Never held across a driver call.
    std::mutex mutex_;
    std::array<Shelf, 3> shelves_;
};

} // namespace accel::detail
