#include "variants/polynomials.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

/// The operand of an instruction that leaves its lowest 32 bits as they are, or null.
llvm::Value* with_same_low_word(llvm::Value* value) {
    namespace match = llvm::PatternMatch;
    llvm::Value* operand = nullptr;
    const auto inner = match::m_Value(operand);
    const bool keeps = match::match(value, match::m_Trunc(inner)) ||
                       match::match(value, match::m_ZExt(inner)) ||
                       match::match(value, match::m_And(inner, match::m_SpecificInt(~0U)));
    const unsigned width = keeps ? operand->getType()->getIntegerBitWidth() : 0;
    return width >= 32 && width <= 64 ? operand : nullptr;
}

} // namespace

void Polynomial::add(const Polynomial& other, u64 times) {
    constant += other.constant * times;
    for (Term term : other.terms) {
        term.coefficient *= times;
        auto* const like =
            llvm::find_if(terms, [&](const Term& each) { return each.is_like(term); });
        if (like != terms.end()) {
            like->coefficient += term.coefficient;
        } else {
            terms.push_back(term);
        }
    }
    llvm::erase_if(terms, [](const Term& term) { return term.coefficient == 0; });
}

unsigned Polynomial::unit_shift() const {
    u64 all = u64{1} << 16;
    for (const Term& term : terms) {
        all |= term.coefficient;
    }
    return static_cast<unsigned>(std::countr_zero(all));
}

bool Polynomial::is_zero() const {
    return static_cast<u32>(constant) == 0 && std::ranges::all_of(terms, [](const Term& term) {
               return static_cast<u32>(term.coefficient) == 0;
           });
}

Polynomials::Polynomials(llvm::Function& function) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
        for (llvm::Instruction& instruction : *block) {
            ranks_.try_emplace(&instruction, ranks_.size() + 1);
        }
    }
}

Polynomial Polynomials::whole(llvm::Value* value) {
    return {0, {sources_.is_launch_wide(value) ? Term{1, nullptr, {value}} : Term{1, value, {}}}};
}

Polynomial Polynomials::times(Polynomial sum, llvm::Value* factor) const {
    if (sum.constant != 0) {
        sum.terms.push_back({std::exchange(sum.constant, 0), nullptr, {}});
    }
    for (Term& term : sum.terms) {
        const auto rank_of = [&](llvm::Value* each) { return rank(each); };
        term.factors.insert(std::ranges::upper_bound(term.factors, rank(factor), {}, rank_of),
                            factor);
    }
    return sum;
}

Polynomial Polynomials::expand(llvm::Value* value, unsigned bits, unsigned depth) {
    namespace match = llvm::PatternMatch;
    constexpr unsigned max_depth = 10;
    if (const auto* number = dyn_cast<llvm::ConstantInt>(value)) {
        return {number->getValue().sextOrTrunc(64).getZExtValue(), {}};
    }
    const unsigned width = value->getType()->getIntegerBitWidth();
    if (width < bits || width > 64 || depth == max_depth) {
        return whole(value);
    }
    const auto part = [&](llvm::Value* operand) { return expand(operand, bits, depth + 1); };
    llvm::Value* a = nullptr;
    llvm::Value* b = nullptr;
    u64 number = 0;
    const auto first = match::m_Value(a);
    const auto second = match::m_Value(b);
    Polynomial sum;
    if (match::match(value, match::m_AddLike(first, second)) ||
        match::match(value, match::m_Sub(first, second))) {
        sum = part(a);
        sum.add(part(b),
                cast<llvm::Operator>(value)->getOpcode() == llvm::Instruction::Sub ? -1ULL : 1);
    } else if (match::match(value, match::m_Shl(first, match::m_ConstantInt(number))) &&
               number < width) {
        sum.add(part(a), u64{1} << number);
    } else if (match::match(value, match::m_Mul(first, match::m_ConstantInt(number)))) {
        sum.add(part(a), number);
    } else if (match::match(value, match::m_Mul(first, second)) &&
               sources_.is_launch_wide(a) != sources_.is_launch_wide(b)) {
        sum = sources_.is_launch_wide(b) ? times(part(a), b) : times(part(b), a);
    } else if (match::match(value, match::m_SExt(first))) {
        sum = part(a);
    } else if (llvm::Value* same = with_same_low_word(value); bits == 32 && same != nullptr) {
        sum = part(same);
    } else if (bits == 32 && width == 64 &&
               match::match(value, match::m_Shr(first, match::m_SpecificInt(32)))) {
        // LLVM writes the extension of a truncated sum as two shifts.
        const Polynomial high = expand(a, 64, depth + 1);
        Polynomial low = high;
        low.constant = 0;
        sum = low.is_zero() ? in_32_bits(high, 32) : whole(value);
    } else {
        sum = whole(value);
    }
    return sum;
}

Polynomial Polynomials::offset_of(const Address& address) {
    Polynomial sum{static_cast<u64>(address.constant), {}};
    for (const auto& [index, scale] : address.terms) {
        sum.add(expand(index, 64), static_cast<u64>(scale));
    }
    return sum;
}

Polynomial Polynomials::in_32_bits(const Polynomial& wide, unsigned shift) {
    Polynomial sum{wide.constant >> shift, {}};
    for (const Term& term : wide.terms) {
        Polynomial product = term.varying != nullptr ? expand(term.varying, 32) : Polynomial{1, {}};
        for (llvm::Value* factor : term.factors) {
            product = times(product, factor);
        }
        sum.add(product, term.coefficient >> shift);
    }
    return sum;
}

} // namespace accel::cc
