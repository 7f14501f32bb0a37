#include "lambdas/lambdas.hpp"

#include <llvm/Support/SaveAndRestore.h>

namespace accel::cc {
namespace {

/// Goes through the function objects among one kernel's parameters.
class CaptureCheck {
public:
    CaptureCheck(const Types& types, KernelManifest& kernel) : types_(types), kernel_(kernel) {}

    void visit_parameter(const Member& parameter) {
        const Type& type = types_[parameter.type];
        // The algorithms' own spans and pointers come from buffers.
        if (type.kind == Type::Kind::record && pointer_of_span(types_, type) == nullptr) {
            visit_captures(type, parameter.bit_offset / 8);
        }
    }

    std::string errors;

private:
    /// The members of accel's own function objects are looked through, to the user's.
    void visit_captures(const Type& function, u64 offset) {
        for (const Member& member : function.members) {
            const Type& type = types_[member.type];
            const u64 at = offset + member.bit_offset / 8;
            if (StringRef(function.name).starts_with("accel::detail::") && !type.is_view) {
                visit_captures(type, at);
            } else {
                visit(member, member.name, at);
            }
        }
    }

    void visit(const Member& member, const std::string& capture, u64 offset) {
        const Type& type = types_[member.type];
        if (type.is_reference) {
            report(text("`{0}` by reference", member.name.empty() ? capture : member.name),
                   "Capture by value, with [=]. What a kernel writes goes through a View.");
        } else if (type.kind == Type::Kind::pointer && member.name == "this") {
            report("`this`, which points to the host's memory",
                   "Copy the members that it needs to local variables, or capture *this.");
        } else if (type.kind == Type::Kind::pointer) {
            if (unions_ == 0) {
                kernel_.addresses.push_back({capture, offset});
            }
        } else if (!can_cross(type) && !is_closure(type)) {
            report(text("`{0}`, a {1}, which cannot be copied to a device", capture, type.name),
                   "Put its elements in a buffer, and capture a View of that.");
        } else if (type.kind == Type::Kind::array) {
            const u64 step = std::max<u64>(types_[type.element].bytes, 1);
            for (u64 at = 0; at < type.bytes && may_point(types_[type.element]); at += step) {
                visit({"", type.element}, capture, offset + at);
            }
        } else if (!type.is_view) {
            const auto is_first = [](const Member& each) {
                return !each.name.empty() && each.bit_offset == 0;
            };
            const bool is_union = std::ranges::count_if(type.members, is_first) > 1;
            const llvm::SaveAndRestore deeper(unions_, unions_ + (is_union ? 1 : 0));
            for (const Member& inner : type.members) {
                visit(inner, is_closure(type) ? inner.name : capture,
                      offset + inner.bit_offset / 8);
            }
        }
    }

    /// One lambda may capture another, whose own captures are then the ones to name.
    static bool is_closure(const Type& type) {
        return type.kind == Type::Kind::record && type.name.empty();
    }

    static bool may_point(const Type& type) { return type.kind >= Type::Kind::pointer; }

    /// A type may forbid a copy of its bytes only because of the Views that it holds.
    [[nodiscard]] bool can_cross(const Type& type) const {
        if (type.kind == Type::Kind::array) {
            return can_cross(types_[type.element]);
        }
        return !type.is_object || type.is_view ||
               (holds_view(type) && std::ranges::all_of(type.members, [&](const Member& member) {
                    return can_cross(types_[member.type]);
                }));
    }

    [[nodiscard]] bool holds_view(const Type& type) const {
        return type.is_view ||
               (type.kind == Type::Kind::array && holds_view(types_[type.element])) ||
               std::ranges::any_of(type.members, [&](const Member& member) {
                   return holds_view(types_[member.type]);
               });
    }

    void report(const std::string& what, StringRef remedy) {
        errors += text("{0}:{1}: error: {2} captures {3}\n    {4}\n", kernel_.file, kernel_.line,
                       kernel_.name, what, remedy);
    }

    const Types& types_;
    KernelManifest& kernel_;
    /// How many enclose the member. There, as in an empty optional, its bytes may be anything.
    int unions_ = 0;
};

} // namespace

void check_captures(std::vector<Kernel>& kernels, const Layouts& layouts) {
    std::string errors;
    for (const auto& [kernel, arguments] : llvm::zip(kernels, layouts.kernels)) {
        CaptureCheck check(layouts.types, kernel.manifest);
        for (const Member& parameter : unpack(layouts.types, arguments.pack)) {
            check.visit_parameter(parameter);
        }
        errors += check.errors;
    }
    if (!errors.empty()) {
        throw Refusal(errors);
    }
}

} // namespace accel::cc
