// Kernels that allocate.
#pragma once

#include "library.hpp"

#include <accel/kernel.hpp>

#include <cstdlib>
#include <new>
#include <vector>

namespace kernels {

using accel::Span;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

enum class Form : u32 {
    malloc,
    calloc,
    realloc,
    aligned_alloc,
    array,
    nothrow,
    aligned_new,
    count
};

struct HeapBlock {
    unsigned char* bytes;
    u32 size;
    u32 alignment;
    Form form;
    unsigned char mark;

    /// Every 13th byte and the last, which meets any overlap of aligned blocks.
    template <class Visit>
    void sample(Visit visit) const {
        for (u32 i = 0; i < size; i += 13) {
            visit(bytes[i]);
        }
        visit(bytes[size - 1]);
    }

    void paint() const {
        sample([&](unsigned char& byte) { byte = mark; });
    }

    void expect(unsigned char value) const {
        sample([&](unsigned char byte) { ACCEL_ASSERT(byte == value); });
    }

    void obtain() {
        void* address = nullptr;
        if (form == Form::calloc) {
            address = std::calloc(size, 1);
        } else if (form == Form::aligned_alloc) {
            size = (size + alignment - 1) / alignment * alignment;
            address = std::aligned_alloc(alignment, size);
        } else if (form == Form::array) {
            address = new unsigned char[size];
        } else if (form == Form::nothrow) {
            address = new (std::nothrow) unsigned char[size];
        } else if (form == Form::aligned_new) {
            address = ::operator new(size, std::align_val_t{alignment});
        } else {
            address = std::malloc(size);
        }
        bytes = static_cast<unsigned char*>(address);
        ACCEL_ASSERT(bytes != nullptr && reinterpret_cast<u64>(bytes) % alignment == 0);
        if (form == Form::calloc) {
            expect(0);
        } else if (form == Form::realloc) {
            paint();
            bytes = static_cast<unsigned char*>(std::realloc(address, size * 3));
            expect(mark);
            size *= 3;
        }
        paint();
    }

    void release() const {
        if (form == Form::array || form == Form::nothrow) {
            delete[] bytes;
        } else if (form == Form::aligned_new) {
            ::operator delete(bytes, std::align_val_t{alignment});
        } else {
            std::free(bytes);
        }
    }
};

inline constexpr u32 blocks_per_thread = 4;

/// Replaces random blocks by others of random forms and sizes, and leaves the last ones live.
inline void churn(u64 seed, u32 steps, Span<HeapBlock> blocks) {
    const auto mine = blocks.subspan(accel::index() * blocks_per_thread, blocks_per_thread);
    u64 state = seed + accel::index() * 0x9e3779b97f4a7c15;
    const auto below = [&](u32 limit) {
        state = state * 6364136223846793005 + 1442695040888963407;
        return static_cast<u32>(state >> 33) % limit;
    };
    for (u32 step = 0; step < blocks_per_thread + steps; ++step) {
        HeapBlock& block = mine[step < blocks_per_thread ? step : below(blocks_per_thread)];
        if (step >= blocks_per_thread) {
            block.expect(block.mark);
            block.release();
        }
        block.form = Form{below(static_cast<u32>(Form::count))};
        block.size = 1 + below(2U << below(9));
        const bool aligned = block.form == Form::aligned_alloc || block.form == Form::aligned_new;
        block.alignment = aligned ? 16U << below(7) : 16;
        block.mark = static_cast<unsigned char>(1 + below(255));
        block.obtain();
    }
    for (const HeapBlock& block : mine) {
        block.expect(block.mark);
    }
}
ACCEL_KERNEL(churn);

/// Allocates `rounds` blocks, each freed before the next, and keeps the last.
inline void take(Form form, u64 size, u32 rounds, Span<char*> out) {
    char* volatile& block = out[accel::index()];
    block = nullptr;
    for (u32 round = 0; round < rounds; ++round) {
        if (form == Form::array) {
            delete[] block;
            block = new char[size];
        } else if (form == Form::nothrow) {
            delete[] block;
            block = new (std::nothrow) char[size];
        } else {
            std::free(block);
            block = static_cast<char*>(form == Form::calloc ? std::calloc(size, 16)
                                                            : std::malloc(size));
        }
    }
}
ACCEL_KERNEL(take);

/// Adds index + (index + 1) + ... to `sums`, through a vector that it never frees.
inline void build_vector(u32 length, Span<u64> sums, Span<std::vector<u64>*> kept) {
    auto* values = new std::vector<u64>;
    for (u32 i = 0; i < length; ++i) {
        values->push_back(accel::index() + i);
    }
    kept[accel::index()] = values;
    sums[accel::index()] += std::accumulate(values->begin(), values->end(), u64{0});
}
ACCEL_KERNEL(build_vector);

inline void sum_and_delete(Span<std::vector<u64>* const> kept, Span<u64> sums) {
    const std::vector<u64>* values = kept[accel::index()];
    sums[accel::index()] = std::accumulate(values->begin(), values->end(), u64{0});
    delete values;
}
ACCEL_KERNEL(sum_and_delete);

/// Holds a vector while the host does something else.
inline void hold_vector(accel::HostFunction<bool()> may_end, Span<u64> sum) {
    const std::vector<u64> values(100, 7);
    sum[1] = reinterpret_cast<u64>(values.data());
    while (!may_end()) {
    }
    sum[0] = std::accumulate(values.begin(), values.end(), u64{0});
}
ACCEL_KERNEL(hold_vector);

inline void print_vector_at(Span<const u32> at) {
    const std::vector<int> values{10, 20, 30};
    accel::println("{} {}", values, std::string(20, 's'));
    accel::println("{}", values.at(at[0]));
}
ACCEL_KERNEL(print_vector_at);

} // namespace kernels
