#include "checks/layout.hpp"

#include "support/errors.hpp"

#include <set>

namespace accel::cc {
namespace {

/// Empty if two types agree, and else a clause that says where they do not.
using Difference = std::string;

std::string position_of(const Member& member) {
    return member.bit_width != 0
               ? text("has {0} bits at bit {1}", member.bit_width, member.bit_offset)
               : text("is at byte {0}", member.bit_offset / 8);
}

std::string nature_of(const Type& type) {
    constexpr std::array nouns{"an unknown type",
                               "a signed integer",
                               "an unsigned integer",
                               "a floating-point number",
                               "an enumeration",
                               "a pointer",
                               "an array",
                               "a struct"};
    return text("{0} of {1} byte{2}", nouns.at(static_cast<std::size_t>(type.kind)), type.bytes,
                type.bytes == 1 ? "" : "s");
}

/// The members that hold data, with those of bases and of unnamed structs among them. A library
/// may arrange the same data in other bases for each compiler.
void flatten(const Types& types, const Type& record, u64 start, std::vector<Member>& members) {
    for (Member member : record.members) {
        member.bit_offset += start;
        const Type& type = types[member.type];
        std::vector<Member> inner;
        flatten(types, type, member.bit_offset, inner);
        if (member.name.empty()) {
            llvm::append_range(members, inner);
        } else if (type.kind != Type::Kind::record || !inner.empty()) {
            members.push_back(std::move(member));
        }
    }
}

/// GCC puts underscores before the name of a lambda's capture.
StringRef bare_name(const Member& member) { return StringRef(member.name).ltrim('_'); }

class LayoutComparison {
public:
    LayoutComparison(const Types& host, const Types& gpu) : host_(host), gpu_(gpu) {}

    /// `subject` names the place that has these types. `is_span` says that a pointer here is one.
    Difference compare(TypeId on_host, TypeId on_gpu, const std::string& subject,
                       bool is_span = false) {
        const Type& host = host_[on_host];
        const Type& gpu = gpu_[on_gpu];
        if (host.kind == Type::Kind::unknown || gpu.kind == Type::Kind::unknown) {
            return "";
        }
        if (host.kind == gpu.kind) {
            if (Difference inside = compare_inside(on_host, on_gpu, subject, is_span);
                !inside.empty()) {
                return inside;
            }
        }
        // The host's wchar_t and the GPU's may differ in sign, which no character shows.
        if ((host.kind != gpu.kind && gpu.name != "wchar_t") || host.bytes != gpu.bytes) {
            return text("{0}, of type {1}, is {2} on the host and {3} on the GPU", subject,
                        gpu.name, nature_of(host), nature_of(gpu));
        }
        return "";
    }

private:
    Difference compare_inside(TypeId on_host, TypeId on_gpu, const std::string& subject,
                              bool is_span) {
        const Type& host = host_[on_host];
        const Type& gpu = gpu_[on_gpu];
        switch (gpu.kind) {
        case Type::Kind::pointer:
            // A plain pointer to an object that cannot be copied is for a host function to follow.
            if (!is_span && gpu_[gpu.element].is_object) {
                return "";
            }
            [[fallthrough]];
        case Type::Kind::array:
            return compare(host.element, gpu.element, "an element of " + subject);
        case Type::Kind::enumeration:
            return compare_enumerators(host, gpu);
        case Type::Kind::record:
            return seen_.emplace(on_host, on_gpu).second ? compare_members(host, gpu, subject) : "";
        default:
            return "";
        }
    }

    static Difference compare_enumerators(const Type& host, const Type& gpu) {
        for (const Enumerator& theirs : gpu.enumerators) {
            const auto ours = std::ranges::find(host.enumerators, theirs.name, &Enumerator::name);
            if (ours != host.enumerators.end() && ours->value != theirs.value) {
                return text("{0}::{1} is {2} on the host and {3} on the GPU", gpu.name, theirs.name,
                            static_cast<int>(ours->value), static_cast<int>(theirs.value));
            }
        }
        return "";
    }

    Difference compare_members(const Type& host, const Type& gpu, const std::string& outer) {
        std::vector<Member> on_host;
        std::vector<Member> on_gpu;
        flatten(host_, host, 0, on_host);
        flatten(gpu_, gpu, 0, on_gpu);
        const bool is_span = pointer_of_span(gpu_, gpu) != nullptr;
        std::vector<Member> unmatched = on_host;
        for (const Member& theirs : on_gpu) {
            const std::string subject =
                is_span ? outer : text("member `{0}` of {1}", theirs.name, gpu.name);
            Member ours;
            if (const auto named = std::ranges::find(unmatched, bare_name(theirs), bare_name);
                named != unmatched.end()) {
                ours = *named;
                unmatched.erase(named);
            } else if (const auto aliased =
                           std::ranges::find(on_host, theirs.bit_offset, &Member::bit_offset);
                       aliased != on_host.end()) {
                ours = *aliased;
            } else {
                return subject + " does not exist on the host";
            }
            if (Difference inside = compare(ours.type, theirs.type, subject, is_span);
                !inside.empty()) {
                return inside;
            }
            if (ours.bit_offset != theirs.bit_offset || ours.bit_width != theirs.bit_width) {
                return text("{0} {1} on the host, and {2} on the GPU", subject, position_of(ours),
                            position_of(theirs));
            }
        }
        if (host.bytes != gpu.bytes && !unmatched.empty()) {
            return text("member `{0}` of {1} does not exist on the GPU", unmatched[0].name,
                        gpu.name);
        }
        return "";
    }

    const Types& host_;
    const Types& gpu_;
    std::set<std::pair<TypeId, TypeId>> seen_;
};

Difference compare_arguments(LayoutComparison& comparison, const std::vector<Member>& on_host,
                             const std::vector<Member>& on_gpu, const KernelManifest& kernel) {
    if (on_host.size() != on_gpu.size()) {
        return text("it has {0} on the host and {1} on the GPU", on_host.size(), on_gpu.size());
    }
    for (std::size_t i = 0; i < on_gpu.size(); ++i) {
        const std::string& name = kernel.parameters[i].name;
        const std::string subject =
            name.empty() ? text("parameter {0}", i + 1) : text("parameter `{0}`", name);
        if (Difference found = comparison.compare(on_host[i].type, on_gpu[i].type, subject);
            !found.empty()) {
            return found;
        }
    }
    for (std::size_t i = 0; i < on_gpu.size(); ++i) {
        if (on_host[i].bit_offset != on_gpu[i].bit_offset) {
            return text("parameter {0} {1} on the host, and {2} on the GPU, because one of the "
                        "parameters' types has another alignment",
                        i + 1, position_of(on_host[i]), position_of(on_gpu[i]));
        }
    }
    return "";
}

} // namespace

void check_layouts(const Layouts& host, const Layouts& gpu,
                   const std::vector<KernelManifest>& kernels, const std::string& architecture) {
    LayoutComparison comparison(host.types, gpu.types);
    for (const auto& [theirs, kernel] : llvm::zip(gpu.kernels, kernels)) {
        // Without a CPU form, the kernel cannot be launched.
        const KernelArguments* ours = find_kernel_in(host.kernels, theirs.key, theirs.name_hash);
        if (ours == nullptr) {
            continue;
        }
        const Difference found = compare_arguments(comparison, unpack(host.types, ours->pack),
                                                   unpack(gpu.types, theirs.pack), kernel);
        if (!found.empty()) {
            throw Refusal(text(
                "{0}:{1}: error: the host and {2} disagree on the parameters of {3}: {4}\n"
                "    Look for a long double, for an #if on a macro that only one compiler defines, "
                "and for a base class whose padding only one compiler reuses.\n",
                kernel.file, kernel.line, architecture, kernel.name, found));
        }
    }
}

} // namespace accel::cc
