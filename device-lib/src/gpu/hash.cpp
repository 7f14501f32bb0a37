// std::hash of strings and floats.
#include <bits/functional_hash.h>

using std::size_t;

namespace {

/// The first `count` bytes, of at most 8, as a little-endian number.
size_t little_endian(const unsigned char* bytes, size_t count) {
    size_t value = 0;
    for (size_t i = 0; i < count; ++i) {
        value |= size_t{bytes[i]} << (8 * i);
    }
    return value;
}

size_t fold(size_t value) { return value ^ (value >> 47); }

} // namespace

/// Austin Appleby's MurmurHash64A, as on the host, so that a key has one hash everywhere.
size_t std::_Hash_bytes(const void* data, size_t length, size_t seed) {
    constexpr size_t multiplier = 0xc6a4'a793'5bd1'e995;
    const auto* bytes = static_cast<const unsigned char*>(data);
    size_t state = seed ^ (length * multiplier);
    for (; length >= 8; bytes += 8, length -= 8) {
        state = (state ^ (fold(little_endian(bytes, 8) * multiplier) * multiplier)) * multiplier;
    }
    if (length != 0) {
        state = (state ^ little_endian(bytes, length)) * multiplier;
    }
    return fold(fold(state) * multiplier);
}

size_t std::hash<long double>::operator()(long double value) const noexcept {
    return hash<double>()(static_cast<double>(value));
}
