// Reading an example's arguments.
#pragma once

#include <charconv>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {

inline void require(bool condition, const std::string& otherwise) {
    if (!condition) {
        throw std::runtime_error(otherwise);
    }
}

/// Optional arguments, by position. A bad one throws.
class Arguments {
public:
    Arguments(int argc, char** argv, std::initializer_list<std::string> names)
        : names_(names), values_(argv + 1, argv + argc), usage_(std::string("usage: ") + argv[0]) {
        for (const std::string& name : names_) {
            usage_ += " [" + name + "]";
        }
        require(values_.size() <= names_.size(), "too many arguments\n" + usage_);
    }

    [[nodiscard]] std::string text(std::size_t position, const std::string& fallback) const {
        return position < values_.size() ? values_[position] : fallback;
    }

    /// From 1 to `most`.
    [[nodiscard]] std::size_t number(std::size_t position, std::size_t fallback,
                                     std::size_t most) const {
        const std::string digits = text(position, std::to_string(fallback));
        const char* end = digits.data() + digits.size();
        std::size_t value = 0;
        require(std::from_chars(digits.data(), end, value).ptr == end && value >= 1 &&
                    value <= most,
                names_[position] + " must be a whole number from 1 to " + std::to_string(most) +
                    ", not '" + digits + "'\n" + usage_);
        return value;
    }

private:
    std::vector<std::string> names_;
    std::vector<std::string> values_;
    std::string usage_;
};

} // namespace example
