// C++ names for mangled symbols, and looking a symbol up by them.
#include "base/errors.hpp"
#include "code/image/image.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

namespace accel::detail {
namespace {

/// A mangled name refers back to its own parts (S0_, T_), so a short one can stand for terabytes of
/// text, and the demangler cannot be stopped. This estimates the text's size from above.
bool expands_modestly(std::string_view symbol) {
    constexpr std::size_t max_symbol = 4096;
    constexpr double max_text = 1 << 28;
    if (symbol.size() > max_symbol) {
        return false;
    }
    std::map<std::string_view, int> references;
    auto text = static_cast<double>(symbol.size());
    for (std::size_t i = 0; i < symbol.size(); ++i) {
        if (symbol[i] == 'S' || symbol[i] == 'T') {
            const auto end = symbol.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", i);
            if (end != std::string_view::npos && symbol[end] == '_') {
                ++references[symbol.substr(i, end - i)];
            }
        } else if (symbol.substr(i, 2) == "Dp") { // repeats its pattern for each item of a pack
            text *= 8;
        }
    }
    for (const auto& [part, count] : references) {
        text *= 1 + count;
    }
    return text <= max_text;
}

/// "void ns::scale<float>(float*)", or the symbol itself if it is not a C++ name.
std::string demangled(std::string_view symbol) {
    std::string name(symbol);
    // Without the prefix a symbol would be read as a type: "f" as "float".
    if (!symbol.starts_with("_Z") || !expands_modestly(symbol)) {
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

/// Without spacing, and without the namespace that source code cannot name.
std::string comparable(std::string_view name) {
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

std::string listed(const std::vector<std::string>& choices) {
    constexpr std::size_t most = 50;
    std::string text;
    for (std::size_t i = 0; i < std::min(choices.size(), most); ++i) {
        text += to_text("{}{}", i == 0 ? "" : ", ", choices[i]);
    }
    if (choices.size() > most) {
        text += to_text(" and {} more, which `accel inspect` lists", choices.size() - most);
    }
    return text;
}

} // namespace

std::string plain_name(std::string_view symbol) { return names_of(symbol).plain; }

Result<std::size_t> find_symbol(std::span<const std::string_view> symbols, std::string_view name,
                                std::string_view noun) {
    if (const auto same = std::find(symbols.begin(), symbols.end(), name); same != symbols.end()) {
        return static_cast<std::size_t>(same - symbols.begin());
    }
    const auto wanted = comparable(name);
    std::vector<std::string> all;
    std::vector<std::string> matches;
    std::size_t position = 0;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        auto names = names_of(symbols[i]);
        if (wanted == comparable(names.plain) || wanted == comparable(names.signature) ||
            wanted == comparable(names.whole)) {
            matches.push_back(to_text("{} [{}]", names.signature, symbols[i]));
            position = i;
        }
        all.push_back(std::move(names.plain));
    }
    if (matches.size() == 1) {
        return position;
    }
    if (!matches.empty()) {
        return fail(ErrorKind::invalid_argument,
                    "the {} name '{}' is ambiguous; give one of these, or its symbol: {}", noun,
                    name, listed(matches));
    }
    return fail(ErrorKind::invalid_argument, "there is no {} named '{}'; the module has {}", noun,
                name, all.empty() ? "none" : listed(all));
}

} // namespace accel::detail
