// Seeing a type as a row of numbers, which is all that an array from another language can hold.
#include "types/types.hpp"

namespace accel::cc {
namespace {

struct Numbers {
    NumberKind kind = NumberKind::none;
    u64 bytes = 1;

    bool operator==(const Numbers&) const = default;
};

NumberKind kind_of_number(const Type& type) {
    const StringRef name = type.name;
    if (name == "bool") {
        return NumberKind::boolean;
    }
    if (name == "accel::BFloat16" || name == "__bf16") {
        return NumberKind::bfloat;
    }
    if (name == "complex" || name.starts_with("std::complex<")) {
        return NumberKind::complex;
    }
    return name == "accel::Half" || type.kind == Type::Kind::floating ? NumberKind::floating
           : type.kind == Type::Kind::signed_integer                  ? NumberKind::signed_integer
           : type.kind == Type::Kind::unsigned_integer                ? NumberKind::unsigned_integer
                                                                      : NumberKind::none;
}

Numbers numbers_in(const Types& types, const Type& type) {
    if (const NumberKind kind = kind_of_number(type); kind != NumberKind::none) {
        return {kind, type.bytes};
    }
    if (type.kind == Type::Kind::array || type.kind == Type::Kind::enumeration) {
        return numbers_in(types, types[type.element]);
    }
    const Numbers first =
        type.members.empty() ? Numbers{} : numbers_in(types, types[type.members[0].type]);
    u64 end = 0;
    for (const Member& member : type.members) {
        const Type& part = types[member.type];
        if (member.bit_width != 0 || member.bit_offset != 8 * end ||
            numbers_in(types, part) != first) {
            return {};
        }
        end += part.bytes;
    }
    return end == type.bytes ? first : Numbers{};
}

u64 alignment_of(const Types& types, const Type& type) {
    if (type.kind == Type::Kind::array) {
        return alignment_of(types, types[type.element]);
    }
    const bool is_scalar = type.kind != Type::Kind::record;
    u64 alignment = std::max(
        {u64{1}, type.alignment, is_scalar ? type.bytes / (type.name == "complex" ? 2 : 1) : 0});
    for (const Member& member : type.members) {
        // In a packed struct, only the offsets and the size show that it has less.
        alignment = std::max(alignment, llvm::MinAlign(alignment_of(types, types[member.type]),
                                                       member.bit_offset / 8));
    }
    return llvm::MinAlign(alignment, type.bytes);
}

} // namespace

void describe_numbers(const Types& types, const Type& type, ParameterManifest& parameter) {
    const Numbers numbers = numbers_in(types, type);
    parameter.number = numbers.kind;
    parameter.number_bytes = numbers.bytes;
    parameter.alignment = alignment_of(types, type);
}

} // namespace accel::cc
