#include "types/types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>

namespace accel::cc {
namespace {

const Type* first_pointer(const Types& types, const Type& type) {
    if (type.kind == Type::Kind::pointer) {
        return &type;
    }
    for (const Member& member : type.members) {
        if (const Type* pointer = first_pointer(types, types[member.type])) {
            return pointer;
        }
    }
    return nullptr;
}

} // namespace

Type::Kind kind_of_encoding(u64 encoding) {
    switch (encoding) {
    case llvm::dwarf::DW_ATE_signed:
    case llvm::dwarf::DW_ATE_signed_char:
        return Type::Kind::signed_integer;
    case llvm::dwarf::DW_ATE_float:
    case llvm::dwarf::DW_ATE_complex_float:
        return Type::Kind::floating;
    default:
        return Type::Kind::unsigned_integer;
    }
}

std::vector<Member> unpack(const Types& types, TypeId pack) {
    std::vector<Member> arguments;
    for (u64 start = 0; !types[pack].members.empty();) {
        const std::vector<Member>& head_and_tail = types[pack].members;
        arguments.push_back(head_and_tail[0]);
        arguments.back().bit_offset += start;
        if (head_and_tail.size() == 1) {
            break;
        }
        start += head_and_tail[1].bit_offset;
        pack = head_and_tail[1].type;
    }
    return arguments;
}

const Type* pointer_of_span(const Types& types, const Type& type) {
    constexpr std::array<StringRef, 6> spans{"accel::Span",   "accel::Span2D", "accel::Span3D",
                                             "accel::SpanND", "accel::View",   "std::span"};
    const bool is_span = llvm::is_contained(spans, StringRef(type.name).split('<').first);
    return is_span ? first_pointer(types, type) : nullptr;
}

} // namespace accel::cc
