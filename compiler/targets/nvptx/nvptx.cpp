// NVIDIA: PTX, and a cubin where ptxas knows the architecture.
#include "checks/references.hpp"
#include "passes/passes.hpp"
#include "targets/nvptx/passes.hpp"
#include "targets/target.hpp"
#include "variants/variants.hpp"

#include <llvm/IR/InlineAsm.h>

namespace accel::cc {
namespace {

/// More needs PTX 8.1, and so a driver from CUDA 12.1.
constexpr u64 usual_parameter_bytes = 4096;
constexpr u64 max_parameter_bytes = 32764;
constexpr u64 max_shared_alignment = 1024;
constexpr u64 max_constant_bytes = 65536;

u64 parameter_bytes(const Kernel& kernel) {
    return llvm::alignTo(kernel.argument_bytes, alignof(LaunchHeader)) + sizeof(LaunchHeader);
}

std::string ptx_feature(const Settings& job, const std::vector<Kernel>& kernels) {
    const bool has_large = std::ranges::any_of(kernels, [](const Kernel& kernel) {
        return parameter_bytes(kernel) > usual_parameter_bytes;
    });
    return has_large ? std::max<std::string>(job["features"], "+ptx81") : job["features"];
}

#if LLVM_VERSION_MAJOR < 21
void annotate(llvm::Function& entry, StringRef name, llvm::Metadata* value) {
    llvm::LLVMContext& context = entry.getContext();
    entry.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(context, {llvm::ValueAsMetadata::get(&entry),
                                                 llvm::MDString::get(context, name), value}));
}

llvm::Metadata* number_for(llvm::Function& entry, u32 number) {
    return llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(entry.getContext()).getInt32(number));
}
#endif

void bound_threads(llvm::Function& entry, u32 max_threads) {
#if LLVM_VERSION_MAJOR < 21
    annotate(entry, "maxntidx", number_for(entry, max_threads));
#else
    entry.addFnAttr("nvvm.maxntid", std::to_string(max_threads));
#endif
}

void ask_for_blocks(llvm::Function& entry, u32 blocks) {
#if LLVM_VERSION_MAJOR < 21
    annotate(entry, "minctasm", number_for(entry, blocks));
#else
    entry.addFnAttr("nvvm.minctasm", std::to_string(blocks));
#endif
}

/// Left to itself, ptxas makes loads wait for each other to stay near 32 registers. Told a limit,
/// it uses what helps. Blocks of any size still fit with this one.
constexpr u32 registers_for_many_loads = 64;

void limit_registers(llvm::Function& entry, u32 limit) {
#if LLVM_VERSION_MAJOR < 21
    annotate(entry, "maxnreg", number_for(entry, limit));
#else
    entry.addFnAttr("nvvm.maxnreg", std::to_string(limit));
#endif
}

/// Lets code take the address of the arguments, which LLVM would otherwise copy for each thread.
void read_arguments_in_place(llvm::Function& entry) {
    llvm::Argument& pack = *entry.getArg(0);
    if (!pack.hasByValAttr() || !pack.hasAttribute(llvm::Attribute::ReadOnly)) {
        return;
    }
#if LLVM_VERSION_MAJOR < 21
    annotate(entry, "grid_constant", llvm::MDNode::get(entry.getContext(), number_for(entry, 1)));
#else
    pack.addAttr(llvm::Attribute::get(entry.getContext(), "nvvm.grid_constant"));
#endif
}

/// clang gives every atomic the system's scope, which a recent LLVM obeys at a cost. The device
/// library writes out those that need it.
void keep_atomics_on_device(llvm::Module& module) {
    const llvm::SyncScope::ID device = module.getContext().getOrInsertSyncScopeID("device");
    for (auto* exchange : instructions_of<llvm::AtomicCmpXchgInst>(module)) {
        exchange->setSyncScopeID(device);
    }
    for (auto* update : instructions_of<llvm::AtomicRMWInst>(module)) {
        update->setSyncScopeID(device);
    }
}

void wait_for_predecessor(llvm::Function& entry) {
    llvm::IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                            "griddepcontrol.wait;", "~{memory}", true));
}

bool is_texture_read(const llvm::CallBase* call) {
    const auto* assembly = dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
    return assembly != nullptr && (StringRef(assembly->getAsmString()).starts_with("tex.") ||
                                   StringRef(assembly->getAsmString()).contains("suld."));
}

/// The caches of textures and of constant memory are only emptied as a kernel starts.
bool reads_stale_cache(llvm::GlobalValue* symbol) {
    if (auto* function = dyn_cast<llvm::Function>(symbol)) {
        return llvm::any_of(instructions_of<llvm::CallBase>(*function), is_texture_read);
    }
    return is_exported(*symbol) && symbol->getAddressSpace() == constant_address_space;
}

/// From sm_90 a kernel may start while the one before it is still ending.
void let_start_early(Kernel& kernel, References& references) {
    if (llvm::any_of(references.reachable_from(*kernel.entry), reads_stale_cache)) {
        return;
    }
    kernel.code.may_start_early = true;
    wait_for_predecessor(*kernel.entry);
    for (auto [entry, variant] : llvm::zip(kernel.variants, kernel.code.variants)) {
        // ptxas moves a load of constant memory before the wait.
        variant.may_start_early = !variant.assumes_constant_memory;
        if (variant.may_start_early) {
            wait_for_predecessor(*entry);
        }
    }
}

class Nvptx final : public Target {
public:
    Nvptx(const Settings& job, const std::vector<Kernel>& kernels)
        : Target(make_machine("nvptx64-nvidia-cuda", job["processor"], ptx_feature(job, kernels))),
          job_(job) {}

    void prepare(llvm::Module& module, std::vector<Kernel>& kernels) override {
        for (Kernel& kernel : kernels) {
            kernel.entry->setCallingConv(llvm::CallingConv::PTX_Kernel);
            // With this, LLVM reads a table among the arguments in place.
            if (kernel.entry->getArg(0)->hasByValAttr()) {
                kernel.entry->getArg(0)->addAttr(llvm::Attribute::NoAlias);
            }
        }
        declare_header_constant(module);
    }

    void finish(llvm::Module& module, std::vector<Kernel>& kernels) override {
        if (std::stoi(job_["processor"].substr(3)) >= 90) {
            References references(module);
            for (Kernel& kernel : kernels) {
                let_start_early(kernel, references);
            }
        }
        provide_header(module, kernels);
        run_pipeline(module, machine(), "globaldce");
        copy_in_vectors(module);
        separate_wide_copies(module);
        keep_atomics_on_device(module);
        for (const Kernel& kernel : kernels) {
            for (llvm::Function* entry : entries_of({&kernel, 1})) {
                read_arguments_in_place(*entry);
                if (kernel.max_registers != 0) {
                    // ptxas would ignore the limit beside a bound on the threads.
                    limit_registers(*entry, kernel.max_registers);
                    continue;
                }
                if (entry->hasFnAttribute(many_loads_attribute)) {
                    limit_registers(*entry, registers_for_many_loads);
                }
                if (kernel.manifest.max_threads != 0) {
                    bound_threads(*entry, kernel.manifest.max_threads);
                }
                if (kernel.min_blocks != 0) {
                    ask_for_blocks(*entry, kernel.min_blocks);
                }
            }
        }
    }

    void check(llvm::Module& module, const std::vector<Kernel>& kernels,
               Problems& problems) override {
        for (const Kernel& kernel : kernels) {
            if (parameter_bytes(kernel) > max_parameter_bytes) {
                problems.add(*kernel.entry,
                             text("the parameters of {0} take {1} bytes, and NVIDIA allows {2}: "
                                  "put the large ones in a buffer",
                                  kernel.manifest.name, kernel.argument_bytes,
                                  llvm::alignDown(max_parameter_bytes, 8) - sizeof(LaunchHeader)));
            }
            if (const u64 bytes = static_shared_bytes(*kernel.entry);
                bytes > max_static_shared_bytes) {
                problems.add(*kernel.entry,
                             text("{0} has {1} bytes of static shared memory, and NVIDIA allows "
                                  "{2}: accel::dynamic_shared can have more",
                                  kernel.manifest.name, bytes, max_static_shared_bytes),
                             "    accel takes 24 of those bytes if the kernel calls printf, "
                             "recurses or calls through a pointer.\n");
            }
        }
        u64 constant_bytes = 0;
        for (const llvm::GlobalVariable& array : module.globals()) {
            if (array.getAddressSpace() == constant_address_space) {
                constant_bytes += module.getDataLayout().getTypeAllocSize(array.getValueType());
            }
            const u64 alignment = array.getAlign().valueOrOne().value();
            if (array.getAddressSpace() == shared_address_space &&
                alignment > max_shared_alignment) {
                problems.add(array, text("this shared memory is aligned to {0} bytes, and NVIDIA "
                                         "aligns it to at most {1}",
                                         alignment, max_shared_alignment));
            }
        }
        if (constant_bytes > max_constant_bytes) {
            refuse("{0} has {1} bytes of __constant__ memory, and NVIDIA allows {2}", job_["file"],
                   constant_bytes, max_constant_bytes);
        }
    }

    std::vector<ImageFile> write_images(llvm::Module& module, bool has_source_lines) override {
        std::vector<ImageFile> images{{CodeKind::ptx, job_["processor"], job_["stem"] + ".ptx"}};
        write_file(images[0].path, generate_ptx(module));
        if (!job_["ptxas"].empty()) {
            images.push_back({CodeKind::cubin, job_["architecture"], job_["stem"] + ".cubin"});
            // Its usual warning, that recursion leaves the stack's size unknown, is a setting here.
            run(Strings{job_["ptxas"], "-arch=" + job_["architecture"], "--disable-warnings",
                        images[0].path, "-o", images[1].path} +
                (has_source_lines ? Strings{"--generate-line-info"} : Strings{}));
        }
        return images;
    }

private:
    std::string generate_ptx(llvm::Module& module) {
        for (llvm::GlobalValue& symbol : module.global_values()) {
            symbol.setName(in_ascii(symbol.getName()));
        }
        keep_only_line_directives(module);
        break_data_cycles(module);
        return join_declarations(
            generate_code(module, machine(), llvm::CodeGenFileType::AssemblyFile));
    }

    const Settings& job_;
};

} // namespace

std::unique_ptr<Target> make_nvptx(const Settings& job, const std::vector<Kernel>& kernels) {
    return std::make_unique<Nvptx>(job, kernels);
}

} // namespace accel::cc
