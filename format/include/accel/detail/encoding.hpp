// Records as bytes. A number is in LEB128, a string or a list starts with its length, and a record
// is what its fields() ties, in order.
#pragma once

#include <accel/detail/wire.hpp>

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace accel::detail {

template <class T>
void encode(T& value, std::string& out) {
    if constexpr (std::is_scalar_v<T>) {
        auto number = static_cast<u64>(value);
        for (; number >= 0x80; number >>= 7) {
            out += static_cast<char>(number | 0x80);
        }
        out += static_cast<char>(number);
    } else if constexpr (requires { value.fields(); }) {
        std::apply([&](auto&... field) { (detail::encode(field, out), ...); }, value.fields());
    } else {
        u64 length = value.size();
        detail::encode(length, out);
        if constexpr (std::is_same_v<T, std::string>) {
            out += value;
        } else {
            for (auto& element : value) {
                detail::encode(element, out);
            }
        }
    }
}

/// Removes the value from the front of `in`, and returns false if that ends too soon. The input
/// need not be trusted: memory grows only as input is used up.
template <class T>
[[nodiscard]] bool decode(std::string_view& in, T& value) {
    if constexpr (std::is_scalar_v<T>) {
        u64 number = 0;
        for (u32 shift = 0; shift < 64 && !in.empty(); shift += 7) {
            const auto byte = static_cast<std::uint8_t>(in.front());
            in.remove_prefix(1);
            number |= u64{byte & 0x7fU} << shift;
            if (byte < 0x80) {
                value = static_cast<T>(number);
                return true;
            }
        }
        return false;
    } else if constexpr (requires { value.fields(); }) {
        return std::apply([&](auto&... field) { return (detail::decode(in, field) && ...); },
                          value.fields());
    } else {
        u64 length = 0;
        bool is_whole = detail::decode(in, length) && length <= in.size();
        if constexpr (std::is_same_v<T, std::string>) {
            value = in.substr(0, length);
            in.remove_prefix(value.size());
        } else {
            for (value.clear(); is_whole && length > 0; --length) {
                is_whole = detail::decode(in, value.emplace_back());
            }
        }
        return is_whole;
    }
}

} // namespace accel::detail
