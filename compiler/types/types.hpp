// The layout of types, in one form for the host's compiler and for clang.
#pragma once

#include "support/llvm.hpp"

#include <llvm/Object/ObjectFile.h>

namespace accel::cc {

/// A position in a Types. Qualifiers and other names for a type have been passed over.
using TypeId = u32;

struct Member {
    /// Empty for a base class, and for an unnamed struct or union.
    std::string name;
    TypeId type = 0;
    u64 bit_offset = 0;
    /// 0 unless it is a bit-field.
    u64 bit_width = 0;

    auto fields() { return std::tie(name, type, bit_offset, bit_width); }
};

struct Enumerator {
    std::string name;
    /// Its low 32 bits, which compilers agree on whatever sign they give it.
    u32 value = 0;

    auto fields() { return std::tie(name, value); }
};

struct Type {
    /// `unknown` is void, a function, or a type that was only declared.
    enum class Kind {
        unknown,
        signed_integer,
        unsigned_integer,
        floating,
        enumeration,
        pointer,
        array,
        record
    };

    Kind kind = Kind::unknown;
    /// Only clang's types are sure to have a whole name.
    std::string name;
    u64 bytes = 0;
    /// Only for clang's types, and 0 unless alignas has set it.
    u64 alignment = 0;
    /// These two are for a pointer or an array. An enumeration of clang's has its integer here.
    TypeId element = 0;
    bool has_const_element = false;
    bool is_reference = false;
    std::vector<Member> members;
    std::vector<Enumerator> enumerators;
    /// A record with a constructor or a destructor that forbids copying it as bytes.
    bool is_object = false;
    /// A View has one member, for the pointer through which a kernel uses it.
    bool is_view = false;

    auto fields() {
        return std::tie(kind, name, bytes, alignment, element, has_const_element, is_reference,
                        members, enumerators, is_object, is_view);
    }
};

/// The first is always unknown.
using Types = std::vector<Type>;

/// The Pack of one kernel's arguments.
struct KernelArguments {
    u64 key = 0;
    u64 name_hash = 0;
    TypeId pack = 0;

    auto fields() { return std::tie(key, name_hash, pack); }
};

/// The types of a file's kernels, as one compiler laid them out.
struct Layouts {
    Types types{Type{}};
    std::vector<KernelArguments> kernels;

    auto fields() { return std::tie(types, kernels); }
};

/// The kind of a number whose DW_AT_encoding this is.
Type::Kind kind_of_encoding(u64 encoding);

/// A Pack's arguments in order, with their offsets in the whole Pack.
std::vector<Member> unpack(const Types& types, TypeId pack);

/// If the type is one of accel's or the standard library's spans, the type of its pointer.
const Type* pointer_of_span(const Types& types, const Type& type);

/// Fills in the parameter's `number`, `number_bytes` and `alignment`, for one of clang's types.
void describe_numbers(const Types& types, const Type& type, ParameterManifest& parameter);

/// Adds types from clang's debug information.
class MetadataReader {
public:
    explicit MetadataReader(Types& types) : types_(types) {}

    TypeId add(const llvm::DIType* type);

private:
    void read_composite(const llvm::DICompositeType& composite, Type& type);
    void read_view(const llvm::DICompositeType& view, Type& type);

    Types& types_;
    llvm::DenseMap<const llvm::DIType*, TypeId> known_;
};

/// Reads the debug information of a kernel file's CPU form.
Layouts read_host_layouts(const llvm::object::ObjectFile& object);
/// The same for the host's code of a file with lambdas.
Layouts read_host_layouts(const llvm::Module& module);

} // namespace accel::cc
