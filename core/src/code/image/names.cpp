// C++ names for mangled symbols, and looking a symbol up by them.
#include "base/errors.hpp"
#include "code/image/image.hpp"
#include "code/image/name_size.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace accel::detail {
namespace {

/// Keeps the time and the memory for a file's names linear in its size.
bool expands_modestly(std::string_view symbol) {
    constexpr double max_growth = 256;
    const auto size = image::expanded_size(symbol);
    return size && *size <= max_growth * static_cast<double>(symbol.size());
}

/// "void ns::scale<float>(float*)", or the symbol itself if it is not a C++ name.
std::string demangled(std::string_view symbol) {
    std::string name(symbol);
    if (!expands_modestly(symbol)) {
        return name;
    }
    const auto release = [](char* text) { std::free(text); };
    const std::unique_ptr<char, decltype(release)> text(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr));
    return text ? text.get() : name;
}

/// The spellings of one symbol.
struct Names {
    std::string whole;
    /// Without the return type: "ns::scale<float>(float*)".
    std::string signature;
    std::string plain;
};

Names names_of(std::string_view symbol) {
    const auto whole = demangled(symbol);
    if (whole == symbol) {
        return {whole, whole, whole};
    }
    // Outside all brackets, a space ends the return type and the last '(' opens the parameters.
    std::size_t start = 0;
    std::size_t parameters = whole.size();
    int round = 0;
    int angle = 0;
    for (std::size_t i = 0; i < whole.size(); ++i) {
        const char c = whole[i];
        const bool outside = round == 0 && angle == 0;
        if (c == '(' || c == '{') {
            parameters = outside && whole.ends_with(')') ? i : parameters;
            ++round;
        } else if (c == ')' || c == '}') {
            --round;
        } else if (round == 0 && (c == '<' || c == '>')) {
            angle += c == '<' ? 1 : -1;
        } else if (c == ' ' && outside && parameters == whole.size()) {
            start = i + 1;
        }
    }
    return {whole, whole.substr(start), whole.substr(start, parameters - start)};
}

/// `text_of(i)` spells each of `count` choices.
template <class TextOf>
std::string listed(std::size_t count, TextOf text_of) {
    constexpr std::size_t most = 50;
    std::string text;
    for (std::size_t i = 0; i < std::min(count, most); ++i) {
        text += to_text("{}{}", i == 0 ? "" : ", ", text_of(i));
    }
    if (count > most) {
        text += to_text(" and {} more, which `accel inspect` lists", count - most);
    }
    return text;
}

/// Removes and returns the "@2" that tells apart the same symbol of several translation units.
std::string_view take_unit(std::string_view& name) {
    const auto unit = name.substr(std::min(name.rfind('@'), name.size()));
    name.remove_suffix(unit.size());
    return unit;
}

} // namespace

std::string comparable_name(std::string_view name) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string text;
    while (!name.empty()) {
        if (name.starts_with(anonymous)) {
            name.remove_prefix(anonymous.size());
            continue;
        }
        if (name.front() != ' ' && name.front() != '\t' && name.front() != '\n') {
            text += name.front();
        }
        name.remove_prefix(1);
    }
    return text;
}

std::string plain_name(std::string_view symbol) { return names_of(symbol).plain; }

Result<std::size_t> find_symbol(std::span<const std::string_view> symbols, std::string_view name,
                                std::string_view noun) {
    if (const auto same = std::find(symbols.begin(), symbols.end(), name); same != symbols.end()) {
        return static_cast<std::size_t>(same - symbols.begin());
    }
    auto bare = name;
    const auto wanted_unit = take_unit(bare);
    const auto wanted = comparable_name(bare);
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        auto symbol = symbols[i];
        if (take_unit(symbol) != wanted_unit && !wanted_unit.empty()) {
            continue;
        }
        const auto names = names_of(symbol);
        if (wanted == symbol || wanted == comparable_name(names.plain) ||
            wanted == comparable_name(names.signature) || wanted == comparable_name(names.whole)) {
            matches.push_back(i);
        }
    }
    if (matches.size() == 1) {
        return matches.front();
    }
    const auto names_at = [&](std::size_t i) {
        auto symbol = symbols[i];
        take_unit(symbol);
        return names_of(symbol);
    };
    if (!matches.empty()) {
        const auto choice = [&](std::size_t i) {
            return to_text("{} [{}]", names_at(matches[i]).signature, symbols[matches[i]]);
        };
        return fail(ErrorKind::invalid_argument,
                    "the {} name '{}' is ambiguous; give one of these, or its symbol: {}", noun,
                    name, listed(matches.size(), choice));
    }
    const auto choice = [&](std::size_t i) { return names_at(i).plain; };
    return fail(ErrorKind::invalid_argument, "there is no {} named '{}'; the module has {}", noun,
                name, symbols.empty() ? "none" : listed(symbols.size(), choice));
}

} // namespace accel::detail
