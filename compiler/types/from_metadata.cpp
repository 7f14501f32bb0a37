// Types from the debug information in clang's bitcode.
#include "types/types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>

namespace accel::cc {
namespace {

bool is_pointer_tag(unsigned tag) {
    return tag == llvm::dwarf::DW_TAG_pointer_type || tag == llvm::dwarf::DW_TAG_reference_type ||
           tag == llvm::dwarf::DW_TAG_rvalue_reference_type;
}

/// Passes over qualifiers and typedefs, and notes a `const` among them.
const llvm::DIType* unqualified(const llvm::DIType* type, bool& is_const) {
    while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
        const unsigned tag = derived->getTag();
        if (is_pointer_tag(tag) || tag == llvm::dwarf::DW_TAG_ptr_to_member_type) {
            break;
        }
        is_const |= tag == llvm::dwarf::DW_TAG_const_type;
        type = derived->getBaseType();
    }
    return type;
}

std::string qualified_name(const llvm::DIScope& scope) {
    const llvm::DIScope* outer = scope.getScope();
    const bool is_nested = llvm::isa_and_nonnull<llvm::DINamespace, llvm::DICompositeType>(outer);
    const std::string prefix = is_nested ? qualified_name(*outer) : "";
    const StringRef name = scope.getName();
    return prefix + (prefix.empty() || name.empty() ? "" : "::") + name.str();
}

bool is_instance(const llvm::DIType* type, StringRef name) {
    const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
    return composite != nullptr && StringRef(qualified_name(*composite)).split('<').first == name;
}

const llvm::DIType* first_argument(const llvm::DIType& instance) {
    return cast<llvm::DICompositeType>(instance).getTemplateParams()[0]->getType();
}

} // namespace

void MetadataReader::read_view(const llvm::DICompositeType& view, Type& type) {
    const TypeId element = add(first_argument(view));
    type.members = {{"data", static_cast<TypeId>(types_.size())}};
    type.is_view = true;
    types_.push_back({.kind = Type::Kind::pointer, .bytes = sizeof(void*), .element = element});
}

void MetadataReader::read_composite(const llvm::DICompositeType& composite, Type& type) {
    if (composite.getTag() == llvm::dwarf::DW_TAG_array_type) {
        type.kind = Type::Kind::array;
        type.element = add(composite.getBaseType());
        type.name = types_[type.element].name + "[]";
        return;
    }
    const bool is_enumeration = composite.getTag() == llvm::dwarf::DW_TAG_enumeration_type;
    type.kind = is_enumeration ? Type::Kind::enumeration : Type::Kind::record;
    type.element = is_enumeration ? add(composite.getBaseType()) : 0;
    type.is_object = composite.isTypePassByReference();
    if (is_instance(&composite, "accel::View")) {
        read_view(composite, type);
        return;
    }
    for (const llvm::DINode* element : composite.getElements()) {
        if (const auto* enumerator = dyn_cast<llvm::DIEnumerator>(element)) {
            const llvm::APInt value = enumerator->isUnsigned()
                                          ? enumerator->getValue().zextOrTrunc(32)
                                          : enumerator->getValue().sextOrTrunc(32);
            type.enumerators.push_back(
                {enumerator->getName().str(), static_cast<u32>(value.getZExtValue())});
        }
        const auto* member = dyn_cast<llvm::DIDerivedType>(element);
        if (member != nullptr && !member->isStaticMember() && !member->isArtificial() &&
            !member->isVirtual() &&
            (member->getTag() == llvm::dwarf::DW_TAG_member ||
             member->getTag() == llvm::dwarf::DW_TAG_inheritance)) {
            type.members.push_back({member->getName().str(), add(member->getBaseType()),
                                    member->getOffsetInBits(),
                                    member->isBitField() ? member->getSizeInBits() : 0});
        }
    }
}

TypeId MetadataReader::add(const llvm::DIType* type) {
    bool is_const = false;
    const StringRef other_name = type != nullptr ? type->getName() : "";
    type = unqualified(type, is_const);
    if (type == nullptr) {
        return 0;
    }
    // Its bytes are those of its function object.
    if (is_instance(type, "accel::detail::Captured")) {
        return add(first_argument(*type));
    }
    const auto [known, is_new] = known_.try_emplace(type, static_cast<TypeId>(types_.size()));
    const TypeId id = known->second;
    if (!is_new) {
        return id;
    }
    // A member may point back to this type, so it has its place and name before they are read.
    Type read;
    read.name = type->getName().empty() ? other_name.str() : qualified_name(*type);
    read.bytes = type->getSizeInBits() / 8;
    read.alignment = type->getAlignInBytes();
    types_.push_back(read);

    if (const auto* basic = dyn_cast<llvm::DIBasicType>(type); basic != nullptr && read.bytes > 0) {
        read.kind = kind_of_encoding(basic->getEncoding());
    } else if (is_pointer_tag(type->getTag())) {
        const llvm::DIType* element = cast<llvm::DIDerivedType>(type)->getBaseType();
        unqualified(element, read.has_const_element);
        read.kind = Type::Kind::pointer;
        read.is_reference = type->getTag() != llvm::dwarf::DW_TAG_pointer_type;
        read.element = add(element);
        read.name = text("{0}{1}*", read.has_const_element ? "const " : "",
                         read.element != 0 ? types_[read.element].name : "void");
    } else if (const auto* composite = dyn_cast<llvm::DICompositeType>(type);
               composite != nullptr && !composite->isForwardDecl()) {
        read_composite(*composite, read);
    }
    types_[id] = std::move(read);
    return id;
}

Layouts read_host_layouts(const llvm::Module& module) {
    Layouts layouts;
    MetadataReader reader(layouts.types);
    for (const llvm::DICompileUnit* unit : module.debug_compile_units()) {
        for (const llvm::DIGlobalVariableExpression* global : unit->getGlobalVariables()) {
            // accel/detail/entry.hpp declares it.
            const llvm::DIType* type = global->getVariable()->getType();
            if (is_instance(type, "accel::detail::HostArguments")) {
                const auto parameters = cast<llvm::DICompositeType>(type)->getTemplateParams();
                const auto* key = llvm::mdconst::extract<llvm::ConstantInt>(
                    cast<llvm::DITemplateValueParameter>(parameters[0])->getValue());
                layouts.kernels.push_back(
                    {key->getZExtValue(), 0, reader.add(parameters[2]->getType())});
            }
        }
    }
    return layouts;
}

} // namespace accel::cc
