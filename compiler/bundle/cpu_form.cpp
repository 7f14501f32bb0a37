#include "bundle/cpu_form.hpp"

#include <accel/detail/registry.hpp>

#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {

Object open_object(const std::string& path) {
    return expect(llvm::object::ObjectFile::createObjectFile(path), "read " + path);
}

void compile_for_cpu(const Settings& job, const HostCommand& host, const std::string& source,
                     const std::string& object) {
    // The command's paths may be relative. All of accel-cc's own are absolute.
    enter_folder(host.folder);
    run(host.words + job.list("cpu_flags") +
        Strings{"-include", job["prelude"], "-c", source, "-o", object});
    // The program's own copy of the source runs its constructors. The source may also include the
    // kernel file, whose definitions then have to give way.
    run({job["objcopy"], "--weaken", "--remove-section=.init_array*", object});
}

std::string record_symbol(u64 key, u64 name_hash) {
    return text("_ZN5accel6detail26added_by_accel_add_kernelsILm{0}ELm{1}EEERKNS0_12KernelRecordEv",
                key, name_hash);
}

Strings join_extern_shared(const llvm::object::ObjectFile& object) {
    const llvm::Regex is_of_a_library("^(_ZN?St|_ZN5accel)");
    Strings options;
    bool has_qualifiers = false;
    for (const llvm::object::ELFSymbolRef symbol : object.symbols()) {
        const StringRef name = expect(symbol.getName(), "read a symbol");
        has_qualifiers |= name.contains("accel_has_cuda_qualifiers");
        if (symbol.getELFType() == llvm::ELF::STT_TLS && !is_of_a_library.match(name) &&
            expect(symbol.getSection(), "read a symbol") == object.section_end()) {
            options = options + Strings{"-Wl,-u,accel_extern_shared",
                                        text("-Wl,--defsym,{0}=accel_extern_shared", name)};
        }
    }
    return has_qualifiers ? options : Strings{};
}

CpuServices::CpuServices(const Strings& objects, const std::string& archive) {
    for (const std::string& path : objects) {
        add(*open_object(path).getBinary(), false);
    }
    const std::string action = "read " + archive;
    const auto file = expect(llvm::object::createBinary(archive), action);
    llvm::Error error = llvm::Error::success();
    for (const auto& member : cast<llvm::object::Archive>(file.getBinary())->children(error)) {
        add(cast<llvm::object::ObjectFile>(*expect(member.getAsBinary(), action)), true);
    }
    if (error) {
        refuse("cannot {0}: {1}", action, llvm::toString(std::move(error)));
    }
    nodes_.at(definitions_.at("accel_uses_text")).service = uses_text;
    nodes_.at(definitions_.at("accel_uses_heap")).service = uses_heap;
}

void CpuServices::add(const llvm::object::ObjectFile& object, bool is_one_node) {
    using llvm::object::SymbolRef;
    const std::string action = "read " + object.getFileName().str();
    const std::size_t first = nodes_.size();
    nodes_.resize(first + (is_one_node ? 1 : llvm::range_size(object.sections())));
    const auto node_of = [&](const llvm::object::SectionRef& section) {
        return first + (is_one_node ? 0 : section.getIndex());
    };
    for (const SymbolRef& symbol : object.symbols()) {
        const auto section = expect(symbol.getSection(), action);
        if (section != object.section_end() &&
            (expect(symbol.getFlags(), action) & SymbolRef::SF_Global) != 0) {
            definitions_.try_emplace(expect(symbol.getName(), action).str(), node_of(*section));
        }
    }
    for (const llvm::object::SectionRef& relocations : object.sections()) {
        const auto user = expect(relocations.getRelocatedSection(), action);
        if (user == object.section_end() || user->isDebugSection()) {
            continue;
        }
        Node& node = nodes_[node_of(*user)];
        for (const llvm::object::RelocationRef& relocation : relocations.relocations()) {
            const auto symbol = relocation.getSymbol();
            if (symbol == object.symbol_end()) {
                continue;
            }
            const auto section = expect(symbol->getSection(), action);
            if (section != object.section_end()) {
                node.nodes.push_back(node_of(*section));
            } else {
                node.symbols.push_back(expect(symbol->getName(), action).str());
            }
        }
    }
}

u32 CpuServices::of(const std::string& record_symbol) const {
    const auto record = definitions_.find(record_symbol);
    if (record == definitions_.end()) {
        return uses_text | uses_heap;
    }
    // A record also names its file, which names every service that any of its kernels has.
    const std::size_t file = definitions_.at("_ZN5accel6detail16this_kernel_fileE");
    llvm::SetVector<std::size_t> reached;
    reached.insert(record->second);
    u32 uses = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        if (reached[next] == file) {
            continue;
        }
        const Node& node = nodes_[reached[next]];
        uses |= node.service;
        reached.insert(node.nodes.begin(), node.nodes.end());
        for (const std::string& symbol : node.symbols) {
            if (const auto found = definitions_.find(symbol); found != definitions_.end()) {
                reached.insert(found->second);
            }
        }
    }
    return uses;
}

} // namespace accel::cc
