// The functions follow the productions of "External Names" in the Itanium C++ ABI.
#include "code/image/name_size.hpp"

#include <algorithm>
#include <vector>

namespace accel::detail::image {
namespace {

/// The length of a part of a name. What a template parameter stands for depends on where the part
/// is used, so those are counted apart.
struct Extent {
    double letters = 0;
    double parameters = 0;

    Extent& operator+=(Extent other) {
        letters += other.letters;
        parameters += other.parameters;
        return *this;
    }
};

class NameMeasure {
public:
    /// A pack expansion is taken to repeat its pattern `repeats` times.
    NameMeasure(std::string_view text, double repeats) : rest_(text), repeats_(repeats) {}

    std::optional<double> measure() {
        encoding();
        const bool is_whole = rest_.empty() || rest_.starts_with('.'); // a clone's suffix
        const double size = total_.letters + static_cast<double>(rest_.size());
        return is_whole && !failed_ ? std::optional(size) : std::nullopt;
    }

    [[nodiscard]] double longest_pack() const { return longest_pack_; }

private:
    static constexpr std::string_view digits = "0123456789";
    static constexpr std::string_view lower_case = "abcdefghijklmnopqrstuvwxyz";

    /// Ends every loop and every descent.
    void give_up() {
        failed_ = true;
        rest_ = {};
    }

    [[nodiscard]] bool at(std::string_view letters, std::size_t ahead = 0) const {
        return ahead < rest_.size() && letters.find(rest_[ahead]) != std::string_view::npos;
    }

    void skip(std::size_t count) {
        if (count > rest_.size()) {
            return give_up();
        }
        rest_.remove_prefix(count);
        total_.letters += static_cast<double>(count);
    }

    bool accept(std::string_view text) {
        const bool found = rest_.starts_with(text);
        skip(found ? text.size() : 0);
        return found;
    }

    /// Accepts one of a list of two-letter codes, which are separated by spaces.
    bool accept_code(std::string_view codes) {
        return at(lower_case) && rest_.size() >= 2 && rest_[1] != ' ' &&
               codes.find(rest_.substr(0, 2)) != std::string_view::npos &&
               accept(rest_.substr(0, 2));
    }

    void expect(std::string_view text) {
        if (!accept(text)) {
            give_up();
        }
    }

    /// Whether a list goes on. Its end is taken.
    bool more() { return !failed_ && !accept("E"); }

    std::size_t number(std::string_view alphabet = digits) {
        std::size_t value = 0;
        for (; at(alphabet); skip(1)) {
            value = std::min<std::size_t>(value * alphabet.size() + alphabet.find(rest_[0]), 99999);
        }
        return value;
    }

    void identifier() {
        const std::size_t length = number();
        longest_identifier_ = std::max(longest_identifier_, length);
        skip(length);
    }

    [[nodiscard]] Extent since(Extent start) const {
        return {total_.letters - start.letters, total_.parameters - start.parameters};
    }

    /// Makes all that was read since `start` a part that later ones can refer to.
    void remember(Extent start) { parts_.push_back(since(start)); }

    void substitution() {
        if (at("absiod", 1)) {
            return skip(2);
        }
        skip(1);
        const std::size_t index = at("_") ? 0 : 1 + number("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        expect("_");
        if (index >= parts_.size()) {
            return give_up();
        }
        total_ += parts_[index];
    }

    void template_parameter() {
        skip(1);
        number();
        expect("_");
        ++total_.parameters;
    }

    /// A name, and for a function its parameters, in which template parameters stand for the
    /// name's last template arguments.
    void encoding() {
        const Extent argument = name();
        const Extent start = total_;
        while (!rest_.empty() && !at("E.")) {
            type();
        }
        if (argument.letters != 0) {
            const double uses = since(start).parameters;
            total_ += {uses * argument.letters, uses * (argument.parameters - 1)};
        }
    }

    /// Returns the largest of the template arguments that end the name, if any do.
    Extent name() {
        const Extent start = total_;
        if (accept("N")) {
            while (at("rVKRO")) {
                skip(1);
            }
            return prefix(true);
        }
        if (accept("Z")) {
            encoding();
            expect("E");
            const Extent argument = accept("s") ? Extent{} : name();
            discriminator();
            return argument;
        }
        if (!accept("St") && at("S")) {
            substitution();
        } else {
            unqualified_name();
            if (at("I")) {
                remember(start);
            }
        }
        return at("I") ? template_arguments() : Extent{};
    }

    Extent prefix(bool is_remembered) {
        const Extent start = total_;
        Extent argument;
        if (!accept("St") && at("S")) {
            substitution();
        }
        while (more()) {
            argument = {};
            if (accept("M")) { // the variable that a lambda initialises
                continue;
            }
            if (at("I")) {
                argument = template_arguments();
            } else if (at("T")) {
                template_parameter();
            } else {
                unqualified_name();
            }
            if (is_remembered && !at("E")) {
                remember(start);
            }
        }
        return argument;
    }

    void unqualified_name() {
        const Extent start = total_;
        if (at(digits)) {
            identifier();
        } else if (accept("L")) {
            identifier();
            discriminator();
        } else if (accept("Ul")) {
            while (more()) {
                type();
            }
            number();
            expect("_");
        } else if (accept("Ut")) {
            number();
            expect("_");
            remember(start);
        } else if (at("CD") && at(digits, 1)) { // repeats the name of its class
            skip(2);
            total_.letters += static_cast<double>(longest_identifier_);
        } else if (!accept_code(unary) && !accept_code(binary) && !accept_code("cl aS pp mm")) {
            give_up();
        }
        while (accept("B")) {
            identifier();
        }
    }

    void discriminator() {
        if (accept("__")) {
            number();
            expect("_");
        } else if (accept("_")) {
            number();
        }
    }

    /// Returns an extent that none of them exceeds.
    Extent template_arguments() {
        skip(1);
        Extent largest{1, 0};
        double count = 0;
        for (; more(); ++count) {
            const Extent start = total_;
            template_argument();
            largest = {std::max(largest.letters, since(start).letters),
                       std::max(largest.parameters, since(start).parameters)};
        }
        last_count_ = count;
        return largest;
    }

    void template_argument() {
        if (accept("X")) {
            expression();
            expect("E");
        } else if (at("L")) {
            literal();
        } else if (at("IJ")) {
            template_arguments();
            longest_pack_ = std::max(longest_pack_, last_count_);
        } else {
            type();
        }
    }

    void literal() {
        skip(1);
        if (accept("_Z") || accept("Z")) {
            encoding();
        } else {
            type();
            skip(rest_.find('E'));
        }
        expect("E");
    }

    void repeat(Extent start) {
        const Extent pattern = since(start);
        total_ += {pattern.letters * (repeats_ - 1), pattern.parameters * (repeats_ - 1)};
    }

    void type() {
        const Extent start = total_;
        if (at("abcdefghijlmnostvwxyz")) {
            return skip(1);
        }
        if (at("D") && at("acdefhinsu", 1)) {
            return skip(2);
        }
        if (accept("DF")) { // _Float16 and its relatives
            number();
            return skip(at("_bx") ? 1 : rest_.size() + 1);
        }
        if (at("S") && !at("t", 1)) {
            substitution();
            if (!at("I")) {
                return;
            }
            template_arguments();
        } else {
            compound_type();
        }
        remember(start);
    }

    void compound_type() {
        const Extent start = total_;
        if (at("rVK") || rest_.starts_with("Do")) {
            while (accept("r") || accept("V") || accept("K") || accept("Do")) {
            }
            // A function type and its qualifiers are one part.
            at("F") ? compound_type() : type();
        } else if (at("PROCG")) {
            skip(1);
            type();
        } else if (accept("F")) {
            accept("Y");
            while (!accept("RE") && !accept("OE") && more()) {
                type();
            }
        } else if (accept("A") || accept("Dv")) {
            at(digits) || at("_") ? static_cast<void>(number()) : expression();
            expect("_");
            type();
        } else if (accept("M")) {
            type();
            type();
        } else if (at("T")) {
            template_parameter();
            if (at("I")) {
                remember(start);
                template_arguments();
            }
        } else if (accept("Dp")) {
            type();
            repeat(start);
        } else if (accept("DT") || accept("Dt")) {
            expression();
            expect("E");
        } else if (accept("U")) { // a vendor's qualifier, such as an address space
            identifier();
            type();
        } else if (accept("u")) {
            identifier();
        } else {
            name();
        }
    }

    static constexpr std::string_view unary = "ps ng ad de co nt sz az sZ";
    static constexpr std::string_view binary =
        "pl mi ml dv rm an or eo ls rs eq ne lt gt le ge aa oo cm ix dt pt";

    void expression() {
        const Extent start = total_;
        if (at("L")) {
            literal();
        } else if (at("T")) {
            template_parameter();
        } else if (accept("sr")) {
            at(digits) ? static_cast<void>(prefix(false)) : type();
            unresolved_name();
        } else if (at(digits)) {
            unresolved_name();
        } else if (accept("fp")) {
            number();
            expect("_");
        } else if (accept("sp")) {
            expression();
            repeat(start);
        } else if (accept("st")) {
            type();
        } else if (accept("cl")) {
            expressions();
        } else if (accept("tl")) {
            type();
            expressions();
        } else if (accept_code("cv sc")) {
            type();
            accept("_") ? expressions() : expression();
        } else {
            operation();
        }
    }

    void operation() {
        const int operands = accept_code(unary)    ? 1
                             : accept_code(binary) ? 2
                             : accept("qu")        ? 3
                                                   : 0;
        if (operands == 0) {
            give_up();
        }
        for (int i = 0; i < operands; ++i) {
            expression();
        }
    }

    void expressions() {
        while (more()) {
            expression();
        }
    }

    void unresolved_name() {
        unqualified_name();
        if (at("I")) {
            template_arguments();
        }
    }

    std::string_view rest_;
    double repeats_;
    bool failed_ = false;
    Extent total_;
    /// What S_, S0_, S1_ and so on stand for.
    std::vector<Extent> parts_;
    /// The length of the list of template arguments that ended last.
    double last_count_ = 0;
    double longest_pack_ = 1;
    std::size_t longest_identifier_ = 0;
};

} // namespace

std::optional<double> expanded_size(std::string_view symbol) {
    // This also bounds the depth of the recursion.
    constexpr std::size_t max_symbol = 2048;
    if (!symbol.starts_with("_Z") || symbol.size() > max_symbol) {
        return std::nullopt;
    }
    // A pack may come after its expansion, so a first reading finds the longest.
    NameMeasure first(symbol.substr(2), 1);
    const auto size = first.measure();
    return size && first.longest_pack() > 1
               ? NameMeasure(symbol.substr(2), first.longest_pack()).measure()
               : size;
}

} // namespace accel::detail::image
