// The way of a kernel file from source to the object with its variants for the CPU.
#include "commands.hpp"
#include "lambdas/lambdas.hpp"
#include "link/modules.hpp"
#include "passes/passes.hpp"
#include "targets/cpu/cpu.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileUtilities.h>

namespace accel::cc {
namespace {

class CpuPartBuilder {
public:
    CpuPartBuilder(const Settings& job, llvm::LLVMContext& context)
        : job_(job), context_(context), frontend_(job), options_(HostCommand(job["host_command"])) {
    }

    void build() {
        part_.obstacle = job_["variants"] == "off" ? "ACCEL_VARIANTS is off" : options_.obstacle;
        if (part_.obstacle.empty() || lists_kernels()) {
            compile();
        }
        const std::string& stem = job_["stem"];
        write_file(stem + ".d", frontend_.dependencies());
        write_record(stem + ".part", part_);
    }

private:
    [[nodiscard]] bool lists_kernels() const { return job_["lists_kernels"] == "1"; }

    void compile() {
        const std::string bitcode = job_["stem"] + ".bc";
        const llvm::FileRemover remover(bitcode);
        // An exception cannot pass a variant, because it calls nothing that could throw one.
        const Strings flags{"--target=x86_64-linux-gnu",
                            "-c",
                            "-emit-llvm",
                            "-O3",
                            "-Xclang",
                            "-disable-llvm-passes",
                            "-Xclang",
                            "-no-enable-noundef-analysis",
                            "-Xclang",
                            "-mno-constructor-aliases",
                            "-fPIC",
                            "-fvisibility=hidden",
                            "-fignore-exceptions",
                            "-fno-stack-protector",
                            "-fcf-protection=full",
                            "-fno-math-errno",
                            "-ffp-contract=off",
                            "-DACCEL_DETAIL_CPU_MARKERS"};
        if (const Outcome outcome = frontend_.try_kernel_file(flags + options_.processor, bitcode);
            !outcome.succeeded) {
            if (lists_kernels()) {
                throw Refusal(outcome.output);
            }
            part_.obstacle = "clang cannot compile its file for the CPU";
            return;
        }
        module_ = read_module(bitcode, context_);
        machine_ = make_machine(llvm::Triple(module_->getTargetTriple()).str(), "x86-64", "");
        std::vector<Kernel> kernels = find_kernels(*module_, part_.layouts);
        name_lambdas(*module_, kernels);
        apply_shared_qualifiers(*module_);
        for (const Kernel& kernel : kernels) {
            part_.kernels.push_back(kernel.manifest);
            part_.entries.push_back({.obstacle = find_early_obstacle(*kernel.entry)});
        }
        if (!part_.obstacle.empty()) {
            return;
        }
        std::erase_if(kernels, [&](const Kernel& kernel) {
            return !part_.entries[kernel.code.kernel].obstacle.empty();
        });
        if (frontend_.wants_source_lines()) {
            llvm::stripNonLineTableDebugInfo(*module_);
        } else {
            llvm::StripDebugInfo(*module_);
        }
        simplify_for_cpu(*module_, kernels, *machine_);
        for (const Kernel& kernel : kernels) {
            add_variants_of(kernel, part_.entries[kernel.code.kernel]);
            kernel.entry->deleteBody();
        }
        if (!table_.empty()) {
            write_object();
        }
    }

    void add_variants_of(const Kernel& kernel, CpuEntryManifest& entry) {
        entry.obstacle = find_obstacle(*kernel.entry, options_);
        if (!entry.obstacle.empty()) {
            return;
        }
        const BlockFunction block =
            split_entry(*kernel.entry, *machine_, job_["variants"] == "audit");
        if (block.function == nullptr) {
            entry.obstacle = "it is too large once it is split";
            return;
        }
        verify(*block.function);
        entry.checks = block.checks;
        for (const auto& [unit, function] : vectorise(*block.function, *machine_)) {
            function->setName(text("{0} ({1})", in_ascii(kernel.manifest.name), unit.name));
            function->setLinkage(llvm::GlobalValue::InternalLinkage);
            entry.variants.push_back(
                {{unit.name, function->getName().str(), block.condition}, unit.bits});
            add_to_table(*function, kernel.argument_bytes);
        }
    }

    static void verify(const llvm::Function& function) {
        std::string problems;
        llvm::raw_string_ostream stream(problems);
        if (llvm::verifyFunction(function, &stream)) {
            refuse("accel-cc has made invalid code; please report this:\n{0}", problems);
        }
    }

    void add_to_table(llvm::Function& function, u64 argument_bytes) {
        static_assert(sizeof(CpuKernel) == 3 * sizeof(u64));
        llvm::IRBuilder<> builder(context_);
        table_.push_back(llvm::ConstantStruct::getAnon(
            {&function, builder.getInt64(argument_bytes),
             module_->getOrInsertGlobal("_ZN5accel6detail12this_runtimeE", builder.getPtrTy())}));
    }

    void write_object() {
        auto* const type = llvm::ArrayType::get(table_.front()->getType(), table_.size());
        auto* const table =
            new llvm::GlobalVariable(*module_, type, true, llvm::GlobalValue::ExternalLinkage,
                                     llvm::ConstantArray::get(type, table_), "accel_cpu_variants");
        table->setVisibility(llvm::GlobalValue::HiddenVisibility);
        run_pipeline(*module_, *machine_, "globaldce");

        std::string ir;
        llvm::raw_string_ostream(ir) << *module_;
        write_file(job_["stem"] + ".ll", ir);
        part_.object = job_["stem"] + ".o";
        write_file(part_.object,
                   generate_code(*module_, *machine_, llvm::CodeGenFileType::ObjectFile));
    }

    const Settings& job_;
    llvm::LLVMContext& context_;
    Frontend frontend_;
    HostOptions options_;
    std::unique_ptr<llvm::Module> module_;
    std::unique_ptr<llvm::TargetMachine> machine_;
    std::vector<llvm::Constant*> table_;
    CpuPart part_;
};

} // namespace

void build_cpu_part(const Settings& job, llvm::LLVMContext& context) {
    CpuPartBuilder(job, context).build();
}

} // namespace accel::cc
