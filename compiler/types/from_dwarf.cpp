// Types from the debug information that the host's compiler wrote.
#include "types/types.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace accel::cc {
namespace {

namespace dw = llvm::dwarf;
using llvm::DWARFDie;

DWARFDie type_of(const DWARFDie& die) {
    return die.getAttributeValueAsReferencedDie(dw::DW_AT_type);
}

/// GCC writes a constant as signed or unsigned, whichever is shorter.
std::optional<u64> number_in(const DWARFDie& die, dw::Attribute attribute) {
    const auto value = die.find(attribute);
    return value && value->isFormClass(llvm::DWARFFormValue::FC_Constant)
               ? std::optional(value->getRawUValue())
               : std::nullopt;
}

std::string name_of(const DWARFDie& die) { return dw::toString(die.find(dw::DW_AT_name), ""); }

u64 element_count(const DWARFDie& array) {
    u64 count = 1;
    for (const DWARFDie& axis : array) {
        const auto last = number_in(axis, dw::DW_AT_upper_bound);
        count *= last ? *last + 1 : number_in(axis, dw::DW_AT_count).value_or(0);
    }
    return count;
}

class DwarfReader {
public:
    explicit DwarfReader(Types& types) : types_(types) {}

    TypeId add(DWARFDie die) {
        constexpr std::array passed_over{dw::DW_TAG_typedef, dw::DW_TAG_const_type,
                                         dw::DW_TAG_volatile_type, dw::DW_TAG_restrict_type};
        while (die && llvm::is_contained(passed_over, die.getTag())) {
            die = type_of(die);
        }
        if (!die) {
            return 0;
        }
        const auto [known, is_new] =
            known_.try_emplace(die.getOffset(), static_cast<TypeId>(types_.size()));
        const TypeId id = known->second;
        if (is_new) {
            // A member may lead back to this type, through a pointer to an array of them.
            types_.push_back({.bytes = number_in(die, dw::DW_AT_byte_size).value_or(0)});
            Type type = read(die);
            types_[id] = std::move(type);
        }
        return id;
    }

private:
    Type read(const DWARFDie& die) {
        Type type;
        type.name = name_of(die);
        type.bytes = number_in(die, dw::DW_AT_byte_size).value_or(0);
        if (die.find(dw::DW_AT_declaration)) {
            return type;
        }
        switch (die.getTag()) {
        case dw::DW_TAG_base_type:
            type.kind = kind_of_encoding(number_in(die, dw::DW_AT_encoding).value_or(0));
            break;
        case dw::DW_TAG_pointer_type:
        case dw::DW_TAG_reference_type:
        case dw::DW_TAG_rvalue_reference_type:
            type.kind = Type::Kind::pointer;
            type.bytes = sizeof(void*);
            type.element = add(type_of(die));
            break;
        case dw::DW_TAG_array_type:
            type.element = add(type_of(die));
            if (types_[type.element].bytes != 0) {
                type.kind = Type::Kind::array;
                type.bytes = types_[type.element].bytes * element_count(die);
            }
            break;
        case dw::DW_TAG_enumeration_type:
            type.kind = Type::Kind::enumeration;
            for (const DWARFDie& child : die) {
                if (const auto value = number_in(child, dw::DW_AT_const_value)) {
                    type.enumerators.push_back({name_of(child), static_cast<u32>(*value)});
                }
            }
            break;
        case dw::DW_TAG_structure_type:
        case dw::DW_TAG_class_type:
        case dw::DW_TAG_union_type:
            type.kind = Type::Kind::record;
            for (const DWARFDie& child : die) {
                read_member(child, type.members);
            }
            break;
        default:
            break;
        }
        return type;
    }

    void read_member(const DWARFDie& die, std::vector<Member>& members) {
        if ((die.getTag() != dw::DW_TAG_member && die.getTag() != dw::DW_TAG_inheritance) ||
            die.find({dw::DW_AT_declaration, dw::DW_AT_artificial, dw::DW_AT_virtuality})) {
            return;
        }
        Member member{name_of(die), add(type_of(die)),
                      number_in(die, dw::DW_AT_data_member_location).value_or(0) * 8,
                      number_in(die, dw::DW_AT_bit_size).value_or(0)};
        member.bit_offset += number_in(die, dw::DW_AT_data_bit_offset).value_or(0);
        // Before version 5, DWARF counts a bit-field's place from the top of its storage.
        if (const auto from_top = number_in(die, dw::DW_AT_bit_offset)) {
            member.bit_offset +=
                number_in(die, dw::DW_AT_byte_size).value_or(0) * 8 - *from_top - member.bit_width;
        }
        members.push_back(std::move(member));
    }

    Types& types_;
    llvm::DenseMap<u64, TypeId> known_;
};

} // namespace

Layouts read_host_layouts(const llvm::object::ObjectFile& object) {
    Layouts layouts;
    DwarfReader reader(layouts.types);
    const auto dwarf = llvm::DWARFContext::create(object);
    for (const auto& unit : dwarf->compile_units()) {
        for (const llvm::DWARFDebugInfoEntry& entry : unit->dies()) {
            const DWARFDie die(unit.get(), &entry);
            // accel/detail/entry.hpp declares it.
            if (die.getTag() != dw::DW_TAG_structure_type ||
                StringRef(name_of(die)).split('<').first != "HostArguments") {
                continue;
            }
            KernelArguments kernel;
            for (const DWARFDie& child : die) {
                const std::string name = name_of(child);
                if (name == "Key" || name == "Name") {
                    (name == "Key" ? kernel.key : kernel.name_hash) =
                        number_in(child, dw::DW_AT_const_value).value_or(0);
                } else if (name == "arguments") {
                    kernel.pack = reader.add(type_of(type_of(child)));
                }
            }
            layouts.kernels.push_back(kernel);
        }
    }
    return layouts;
}

} // namespace accel::cc
