#include "services/print/renderer.hpp"

#include <accel/detail/message.hpp>

#include <fmt/compile.h>

#include <bit>

namespace accel::detail {

void invalid_format_string(const char* reason) { throw BadMessage(reason); }

namespace {

constexpr int max_nesting = 32;
/// Fields can repeat an argument, so nested formats could otherwise multiply without bound.
constexpr std::size_t max_text_per_word = 32 << 10;

void check_nesting(int nesting) {
    if (nesting > max_nesting) {
        throw BadMessage("its values nest more than 32 deep");
    }
}

void skip(ItemReader& items, int nesting) {
    check_nesting(nesting);
    auto [item, count] = items.header();
    if (item <= Item::float32) {
        return;
    }
    if (item <= Item::uint128) {
        items.bytes(item >= Item::int128 ? 16 : 8);
    } else if (item == Item::text) {
        items.bytes(count);
    } else {
        if (item == Item::format) {
            items.bytes(count >> 8);
            count &= 0xff;
        }
        for (; count > 0; --count) {
            skip(items, nesting + 1);
        }
    }
}

int size_from(ItemReader items) {
    const auto [item, payload] = items.header();
    const u64 size = item == Item::int32 || item == Item::uint32 ? payload : items.word();
    if (size > max_field_size) {
        throw BadMessage("a width or precision is negative or over 9999");
    }
    return static_cast<int>(size);
}

template <class T>
[[gnu::noinline]] void styled(T value, const Field& field, Category category, TextBuffer& out) {
    check_type(field, category);
    fmt::basic_memory_buffer<char, 32> spec;
    const auto to_spec = std::back_inserter(spec);
    fmt::format_to(to_spec, "{{:{}", field.fill_and_align);
    for (const char mark : {field.sign, field.alternate ? '#' : '\0', field.zeros ? '0' : '\0'}) {
        if (mark != 0) {
            spec.push_back(mark);
        }
    }
    if (field.width.value > 0) {
        fmt::format_to(to_spec, "{}", field.width.value);
    }
    if (field.precision.value >= 0) {
        fmt::format_to(to_spec, ".{}", field.precision.value);
    }
    if (field.type != 0) {
        spec.push_back(field.type);
    }
    spec.push_back('}');
    fmt::vformat_to(fmt::appender(out), {spec.data(), spec.size()}, fmt::make_format_args(value));
}

template <class T>
void number(T value, const Field& field, TextBuffer& out) {
    if (field.is_plain()) {
        char digits[48];
        out.append(digits, fmt::format_to(digits, FMT_COMPILE("{}"), value));
    } else if constexpr (std::is_floating_point_v<T>) {
        styled(value, field, Category::floating, out);
    } else if constexpr (std::is_same_v<T, u128>) {
        // Older releases of {fmt} refuse a sign on an unsigned type.
        if (value >> 127 == 0) {
            styled(static_cast<i128>(value), field, Category::integer, out);
        } else {
            styled(value, field, Category::integer, out);
        }
    } else {
        styled(static_cast<i128>(value), field, Category::integer, out);
    }
}

/// Inside a container, as in {fmt}, a string or character with no format of its own is quoted.
template <class T>
void textual(T value, Field field, bool quoted, Category category, TextBuffer& out) {
    if (quoted && field.is_plain()) {
        field.type = '?';
    }
    if (!field.is_plain()) {
        styled(value, field, category, out);
    } else if constexpr (std::is_same_v<T, char>) {
        out.push_back(value);
    } else {
        append(out, value);
    }
}

u128 wide(ItemReader& items) {
    const u64 low = items.word();
    return u128{items.word()} << 64 | low;
}

} // namespace

std::vector<Renderer::Piece> Renderer::parse(std::string_view format) {
    std::vector<Piece> pieces;
    FormatParser(format).parse([&](std::string_view text) { pieces.push_back({text, false, {}}); },
                               [&](const Field& field) {
                                   if (pieces.empty() || pieces.back().has_field) {
                                       pieces.emplace_back();
                                   }
                                   pieces.back().has_field = true;
                                   pieces.back().field = field;
                               });
    return pieces;
}

void Renderer::format(ItemReader& items, u64 payload, int nesting, TextBuffer& out) {
    const std::string_view text = items.bytes(payload >> 8);
    std::vector<Piece> nested;
    if (nesting > 0) {
        nested = parse(text);
    } else if (text != last_format_) {
        last_format_.clear();
        last_pieces_.clear();
        static_cast<void>(parse(text)); // Leaves the cache empty if it throws.
        last_format_ = text;
        last_pieces_ = parse(last_format_);
    }

    // Fields mostly take the arguments in order, so `items` stands at argument `next`.
    const ItemReader first = items;
    const auto count = static_cast<int>(payload & 0xff);
    int next = 0;
    const auto seek = [&](int argument) {
        if (argument < next) {
            items = first;
            next = 0;
        }
        for (; next < argument; ++next) {
            skip(items, nesting + 1);
        }
    };
    const auto argument = [&](int position) -> ItemReader& {
        if (position >= count) {
            throw BadMessage("its format has more fields than arguments");
        }
        seek(position);
        return items;
    };

    for (const Piece& piece : nesting > 0 ? nested : last_pieces_) {
        append(out, piece.text);
        if (!piece.has_field) {
            continue;
        }
        if (piece.field.width.argument < 0 && piece.field.precision.argument < 0) {
            item(argument(piece.field.argument), piece.field, false, nesting + 1, out);
        } else {
            Field field = piece.field;
            for (FieldSize* size : {&field.width, &field.precision}) {
                if (size->argument >= 0) {
                    *size = {size_from(argument(size->argument)), -1};
                }
            }
            item(argument(field.argument), field, false, nesting + 1, out);
        }
        ++next;
    }
    seek(count);
}

void Renderer::sequence(ItemReader& items, u64 count, const Field& field, int nesting,
                        TextBuffer& out) {
    for (u64 i = 0; i < count; ++i) {
        append(out, i == 0 ? "" : ", ");
        item(items, field, true, nesting + 1, out);
    }
}

void Renderer::item(ItemReader& items, const Field& field, bool quoted, int nesting,
                    TextBuffer& out) {
    check_nesting(nesting);
    const std::size_t start = out.size();
    const auto [tag, payload] = items.header();
    switch (tag) {
    case Item::boolean:
        styled(payload != 0, field, Category::boolean, out);
        break;
    case Item::character:
        textual(static_cast<char>(payload), field, quoted, Category::character, out);
        break;
    case Item::int32:
        number(static_cast<std::int32_t>(payload), field, out);
        break;
    case Item::uint32:
        number(static_cast<u32>(payload), field, out);
        break;
    case Item::float32:
        number(std::bit_cast<float>(static_cast<u32>(payload)), field, out);
        break;
    case Item::int64:
        number(static_cast<std::int64_t>(items.word()), field, out);
        break;
    case Item::uint64:
        number(items.word(), field, out);
        break;
    case Item::float64:
        number(std::bit_cast<double>(items.word()), field, out);
        break;
    case Item::pointer:
        styled(reinterpret_cast<const void*>(items.word()), field, Category::pointer, out);
        break;
    case Item::int128:
        number(static_cast<i128>(wide(items)), field, out);
        break;
    case Item::uint128:
        number(wide(items), field, out);
        break;
    case Item::text:
        textual(items.bytes(payload), field, quoted, Category::text, out);
        break;
    case Item::format:
        format(items, payload, nesting, out);
        if (!field.is_plain()) {
            const std::string whole(out.data() + start, out.size() - start);
            out.resize(start);
            styled(std::string_view(whole), field, Category::text, out);
        }
        break;
    case Item::line:
        format(items, payload, nesting, out);
        out.push_back('\n');
        break;
    case Item::c_format:
        render_printf(items.bytes(payload), items, out);
        break;
    case Item::list:
    case Item::tuple:
        out.push_back(tag == Item::list ? '[' : '(');
        sequence(items, payload, field, nesting, out);
        out.push_back(tag == Item::list ? ']' : ')');
        break;
    case Item::optional:
        append(out, payload == 0 ? "none" : "optional(");
        sequence(items, payload, field, nesting, out);
        append(out, payload == 0 ? "" : ")");
        break;
    case Item::complex: {
        Field imaginary = field;
        imaginary.sign = '+';
        out.push_back('(');
        item(items, field, false, nesting + 1, out);
        item(items, imaginary, false, nesting + 1, out);
        append(out, "i)");
        break;
    }
    default:
        throw BadMessage("a kernel overwrote it");
    }
    // Each step is charged something, so that fields which print nothing are bounded too.
    const std::size_t cost = 64 + (tag < Item::format ? out.size() - start : 0);
    if (cost > budget_) {
        throw BadMessage("it repeats its arguments too often");
    }
    budget_ -= cost;
}

void Renderer::render(std::span<const u64> message, TextBuffer& out) {
    static constexpr Field plain;
    budget_ = (message.size() + 16) * max_text_per_word;
    try {
        ItemReader items(message);
        item(items, plain, false, 0, out);
    } catch (const std::runtime_error& error) {
        fmt::format_to(fmt::appender(out), "[accel cannot print the rest: {}]\n", error.what());
    }
}

} // namespace accel::detail
