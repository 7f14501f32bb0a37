#include "services/print/items.hpp"

#include "base/errors.hpp"

#include <accel/detail/format_string.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string>

namespace accel::detail {
namespace {

/// One conversion. It is rebuilt from its checked parts before snprintf sees it.
class Conversion {
public:
    Conversion(std::string_view& format, ItemReader& items) : format_(format), items_(items) {}

    void render(TextBuffer& out) {
        const std::string_view flags = take_any("-+ #0'");
        for (const char flag : {'-', '+', ' ', '#', '0'}) {
            if (flags.find(flag) != std::string_view::npos) {
                spec_ += flag;
            }
        }
        width_ = size();
        if (format_.starts_with('.')) {
            format_.remove_prefix(1);
            precision_ = size();
        }
        const std::string_view length = take_any("hlLqjzt");
        if (format_.empty()) {
            throw BadMessage("a printf format ends inside a conversion");
        }
        const char type = format_.front();
        format_.remove_prefix(1);
        convert(type, length, out);
    }

private:
    std::string_view take_any(std::string_view allowed) {
        const std::string_view taken = format_.substr(0, format_.find_first_not_of(allowed));
        format_.remove_prefix(taken.size());
        return taken;
    }

    int size() {
        long long value = 0;
        if (format_.starts_with('*')) {
            format_.remove_prefix(1);
            value = static_cast<int>(integer());
        } else {
            for (const char digit : take_any("0123456789")) {
                value = std::min(value * 10 + (digit - '0'), 1LL << 30);
            }
        }
        return static_cast<int>(std::max(value, -(1LL << 30)));
    }

    u64 integer() {
        const auto [item, payload] = items_.header();
        if (item == Item::int64 || item == Item::uint64 || item == Item::pointer) {
            is_wide_ = true;
            return items_.word();
        }
        if (item != Item::int32 && item != Item::uint32) {
            throw BadMessage("a printf argument is not an integer");
        }
        return payload;
    }

    template <class T>
    void print(std::string_view conversion, T value, TextBuffer& out) {
        if (std::abs(width_) > max_field_size || precision_ > max_field_size) {
            throw BadMessage("a width or precision is over 9999");
        }
        const std::string spec = spec_ + "*.*" + std::string(conversion);
        // Beside the precision, a double has at most 309 digits and a few marks.
        const auto room =
            static_cast<std::size_t>(std::abs(width_) + std::max(precision_, 0) + 400);
        const std::size_t start = out.size();
        out.resize(start + room);
        const int length =
            std::snprintf(out.data() + start, room, spec.c_str(), width_, precision_, value);
        out.resize(start + std::min(room, static_cast<std::size_t>(std::max(length, 0))));
    }

    void pad(std::string_view text, TextBuffer& out) const {
        const auto width = static_cast<std::size_t>(std::min(std::abs(width_), max_field_size));
        const std::string padding(width - std::min(width, text.size()), ' ');
        const bool left = width_ < 0 || spec_.find('-') != std::string::npos;
        append(out, left ? text : padding);
        append(out, left ? padding : text);
    }

    void convert(char type, std::string_view length, TextBuffer& out) {
        const auto is_one_of = [type](std::string_view types) {
            return types.find(type) != std::string_view::npos;
        };
        if (is_one_of("diuoxX")) {
            const u64 value = integer();
            if (is_wide_) {
                print(std::string("ll") + type, static_cast<unsigned long long>(value), out);
            } else {
                const bool is_short = length == "h" || length == "hh";
                print(std::string(is_short ? length : "") + type, static_cast<unsigned>(value),
                      out);
            }
        } else if (is_one_of("aAeEfFgG")) {
            if (items_.header().item != Item::float64) {
                throw BadMessage("a printf argument is not a double");
            }
            print({&type, 1}, std::bit_cast<double>(items_.word()), out);
        } else if (type == 'c') {
            const auto character = static_cast<char>(integer());
            pad({&character, 1}, out);
        } else if (type == 's') {
            // The kernel has applied the precision.
            pad(items_.bytes(items_.header().payload), out);
        } else if (type == 'p') {
            const u64 address = integer();
            pad(address == 0 ? "(nil)" : to_text("{:#x}", address), out);
        } else if (type == '%') {
            out.push_back('%');
        } else if (type != 'n') {
            throw BadMessage("a printf format has an unknown conversion");
        }
    }

    std::string_view& format_;
    ItemReader& items_;
    std::string spec_ = "%";
    int width_ = 0;
    int precision_ = -1;
    bool is_wide_ = false;
};

} // namespace

void render_printf(std::string_view format, ItemReader& items, TextBuffer& out) {
    for (;;) {
        const std::size_t percent = format.find('%');
        append(out, format.substr(0, percent));
        if (percent == std::string_view::npos) {
            return;
        }
        format.remove_prefix(percent + 1);
        Conversion(format, items).render(out);
    }
}

} // namespace accel::detail
