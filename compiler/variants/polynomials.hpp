// An address's offset as a sum of products, in which equal parts of different addresses show.
#pragma once

#include "variants/accesses.hpp"
#include "variants/sources.hpp"

#include <llvm/ADT/MapVector.h>

namespace accel::cc {

/// A coefficient, times at most one integer that varies, times integers that are launch-wide. Each
/// is taken with its sign.
struct Term {
    u64 coefficient = 1;
    llvm::Value* varying = nullptr;
    /// In the order of their definitions.
    llvm::SmallVector<llvm::Value*, 2> factors;

    [[nodiscard]] bool is_like(const Term& other) const {
        return varying == other.varying && factors == other.factors;
    }
};

struct Polynomial {
    u64 constant = 0;
    llvm::SmallVector<Term> terms;

    void add(const Polynomial& other, u64 times = 1);
    /// The logarithm of the greatest power of two, up to 2^16, that divides each term.
    [[nodiscard]] unsigned unit_shift() const;
    /// Modulo 2^32.
    [[nodiscard]] bool is_zero() const;
};

/// The function may gain instructions while this lives, but must lose none.
class Polynomials {
public:
    explicit Polynomials(llvm::Function& function);

    /// In bytes, modulo 2^64.
    Polynomial offset_of(const Address& address);
    /// The quotient by 2^shift, which has to divide each term, modulo 2^32. That lets it see
    /// through conversions between 32 and 64 bits.
    Polynomial in_32_bits(const Polynomial& wide, unsigned shift);
    /// Values that are defined earlier have lower ranks.
    [[nodiscard]] unsigned rank(llvm::Value* value) const { return ranks_.lookup(value); }

private:
    /// Modulo 2^bits.
    Polynomial expand(llvm::Value* value, unsigned bits, unsigned depth = 0);
    Polynomial whole(llvm::Value* value);
    [[nodiscard]] Polynomial times(Polynomial sum, llvm::Value* factor) const;

    Sources sources_;
    llvm::DenseMap<llvm::Value*, unsigned> ranks_;
};

} // namespace accel::cc
