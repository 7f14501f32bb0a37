// The objects that make up a kernel file's CPU form.
#pragma once

#include "link/host_command.hpp"
#include "support/settings.hpp"

#include <llvm/Object/Binary.h>
#include <llvm/Object/ObjectFile.h>

#include <map>

namespace accel::cc {

using Object = llvm::object::OwningBinary<llvm::object::ObjectFile>;

Object open_object(const std::string& path);

/// Compiles another source of the target for the CPU form, so that its functions use the kernel's
/// position, heap and text as they do on a GPU.
void compile_for_cpu(const Settings& job, const HostCommand& host, const std::string& source,
                     const std::string& object);

/// The symbol of the kernel's RecordGetter.
std::string record_symbol(u64 key, u64 name_hash);

/// The linker's options that make each `extern __shared__` array the runtime's one buffer, as
/// join_extern_shared.sh does for an object.
Strings join_extern_shared(const llvm::object::ObjectFile& object);

/// Follows the relocations of the objects, in which each function has a section of its own, and of
/// the device library's archive, in which each service has a member of its own.
class CpuServices {
public:
    CpuServices(const Strings& objects, const std::string& archive);

    /// The uses_* flags of what the kernel's code names. It does not see a call through a pointer
    /// that another kernel has stored.
    [[nodiscard]] u32 of(const std::string& record_symbol) const;

private:
    /// A section, or a whole member of the archive.
    struct Node {
        Strings symbols;
        std::vector<std::size_t> nodes;
        u32 service = 0;
    };

    void add(const llvm::object::ObjectFile& object, bool is_one_node);

    std::vector<Node> nodes_;
    std::map<std::string, std::size_t, std::less<>> definitions_;
};

} // namespace accel::cc
