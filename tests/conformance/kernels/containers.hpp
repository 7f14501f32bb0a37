// Functions on the containers of nodes, whose results a kernel and the host must agree on.
#pragma once

#include <accel/kernel.hpp>

#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace kernels {

/// Gives keys, and keeps a digest of what it is told, in order.
struct Trace {
    std::uint64_t state;
    std::uint64_t digest = 0;

    unsigned key(unsigned below) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<unsigned>(state >> 40) % below;
    }
    void note(std::uint64_t value) { digest = digest * 1000003 + value + 1; }

    /// Forwards and then backwards.
    template <class Container>
    void note_all(const Container& values) {
        for (const unsigned value : values) {
            note(value);
        }
        for (auto at = values.end(); at != values.begin();) {
            note(*--at);
        }
    }
};

/// No red node has a red parent, and all paths pass equally many black nodes.
inline bool is_balanced(const std::multiset<unsigned>& values) {
    const std::_Rb_tree_node_base* const header = values.end()._M_node;
    int height = -1;
    for (auto at = values.begin(); at != values.end(); ++at) {
        const std::_Rb_tree_node_base* node = at._M_node;
        if (node->_M_left != nullptr && node->_M_right != nullptr) {
            continue;
        }
        int blacks = 0;
        for (; node != header; node = node->_M_parent) {
            blacks += node->_M_color == std::_S_black ? 1 : 0;
            if (node->_M_color == std::_S_red && node->_M_parent->_M_color == std::_S_red) {
                return false;
            }
        }
        if (height != -1 && height != blacks) {
            return false;
        }
        height = blacks;
    }
    return true;
}

inline std::uint64_t use_set(unsigned seed, unsigned steps) {
    Trace trace{seed};
    std::multiset<unsigned> values;
    // It grows, and then shrinks until it is empty.
    for (unsigned step = 0; step < steps || !values.empty(); ++step) {
        const unsigned key = seed % 4 == 0 ? step : trace.key(steps);
        if (values.empty() || (step < steps && trace.key(4) != 0)) {
            values.insert(key);
        } else if (const auto found = values.lower_bound(key); found != values.end()) {
            values.erase(found);
        } else {
            values.erase(values.begin());
        }
        trace.note(values.empty() ? 0 : *values.begin() + *values.rbegin());
        if (step % 16 == 0) {
            trace.note(is_balanced(values));
            trace.note_all(values);
        }
    }
    trace.note(values.begin() == values.end());
    return trace.digest;
}

inline std::uint64_t use_map(unsigned seed, unsigned steps) {
    Trace trace{seed};
    std::map<unsigned, unsigned> counts;
    std::map<unsigned, unsigned> moved;
    for (unsigned step = 0; step < steps; ++step) {
        ++counts[trace.key(steps / 2)];
        if (step % 5 == 0) {
            moved.insert(counts.extract(trace.key(steps / 2)));
        }
    }
    moved.swap(counts);
    counts.merge(moved);
    for (auto at = counts.rbegin(); at != counts.rend(); ++at) {
        trace.note(at->first * 100 + at->second);
    }
    trace.note(moved.size());
    return trace.digest;
}

inline std::uint64_t use_list(unsigned seed, unsigned steps) {
    Trace trace{seed};
    std::list<unsigned> one;
    std::list<unsigned> other;
    for (unsigned step = 0; step < steps; ++step) {
        const auto middle =
            std::next(one.begin(), trace.key(static_cast<unsigned>(one.size()) + 1));
        switch (trace.key(8)) {
        case 0:
            one.swap(other);
            break;
        case 1:
            one.reverse();
            break;
        case 2:
            other.splice(other.begin(), one, middle, one.end());
            break;
        case 3:
            one.splice(one.end(), one, one.begin(), middle);
            break;
        case 4:
            one.erase(middle, std::next(middle, middle != one.end() ? 1 : 0));
            break;
        default:
            one.insert(middle, trace.key(50));
        }
    }
    trace.note_all(one);
    one.splice(one.begin(), other);
    one.sort();
    one.unique();
    trace.note_all(one);
    return trace.digest;
}

/// Nothing here depends on the order of the elements.
inline std::uint64_t use_unordered(unsigned seed, unsigned steps) {
    constexpr std::string_view text = "the quick brown fox jumps over the lazy d\xf6g";
    Trace trace{seed};
    std::unordered_map<std::string_view, unsigned> counts;
    counts.max_load_factor(seed % 3 == 0 ? 0.3F : seed % 3 == 1 ? 1.0F : 4.0F);
    for (unsigned step = 0; step < steps; ++step) {
        const unsigned start = trace.key(text.size());
        const std::string_view word = text.substr(start, trace.key(20));
        trace.note(step % 4 == 3 ? counts.erase(word) : ++counts[word]);
        trace.note(counts.load_factor() <= counts.max_load_factor());
        trace.note(std::hash<std::string_view>()(word) + std::hash<double>()(step * 0.1));
        if (step == steps / 2) {
            counts.rehash(seed % 2 == 0 ? 0 : 200);
        }
    }
    std::uint64_t sum = 0;
    for (const auto& [word, count] : counts) {
        sum += word.size() * count;
    }
    trace.note(sum);

    counts.reserve(counts.size() + 50);
    trace.note(static_cast<float>(counts.bucket_count()) * counts.max_load_factor() >=
               static_cast<float>(counts.size() + 50));
    return trace.digest;
}

/// The host's order may be another, but every device's is the same.
inline std::uint64_t list_unordered(unsigned seed, unsigned steps) {
    Trace trace{seed};
    std::unordered_multiset<unsigned> values;
    for (unsigned step = 0; step < steps; ++step) {
        values.insert(trace.key(1000));
    }
    for (const unsigned value : values) {
        trace.note(value);
    }
    return trace.digest;
}

template <std::uint64_t (*F)(unsigned, unsigned)>
void trace_container(accel::Span<std::uint64_t> out, unsigned steps) {
    out[accel::index()] = F(static_cast<unsigned>(accel::index()), steps);
}
ACCEL_KERNEL(trace_container<use_set>);
ACCEL_KERNEL(trace_container<use_map>);
ACCEL_KERNEL(trace_container<use_list>);
ACCEL_KERNEL(trace_container<use_unordered>);
ACCEL_KERNEL(trace_container<list_unordered>);

} // namespace kernels
