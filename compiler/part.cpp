// The way of a kernel file from source to the images of one architecture.
#include "checks/checks.hpp"
#include "commands.hpp"
#include "lambdas/lambdas.hpp"
#include "link/modules.hpp"
#include "passes/markers.hpp"
#include "passes/passes.hpp"
#include "variants/calls.hpp"
#include "variants/variants.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace accel::cc {
namespace {

/// The device library is compiled once for many processors, and so is the file where one stands for
/// another. Without these attributes, a function is for the machine's processor.
void forget_processor(llvm::Module& module) {
    for (llvm::Function& function : module) {
        function.removeFnAttr("target-cpu");
        function.removeFnAttr("target-features");
    }
}

/// Only the entries stay visible, so whatever no kernel reaches is dropped before it is optimised.
void hide_all_but_entries(llvm::Module& module, const std::vector<Kernel>& kernels) {
    for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
        if (llvm::GlobalVariable* list = module.getNamedGlobal(name)) {
            list->eraseFromParent();
        }
    }
    const llvm::DenseSet<const llvm::GlobalValue*> entries = [&] {
        llvm::DenseSet<const llvm::GlobalValue*> set;
        for (const Kernel& kernel : kernels) {
            kernel.entry->removeDeadConstantUsers();
            set.insert(kernel.entry);
        }
        return set;
    }();
    llvm::internalizeModule(module, [&](const llvm::GlobalValue& symbol) {
        return entries.contains(&symbol) || is_lowered_call(symbol) || is_exported(symbol);
    });
}

class PartBuilder {
public:
    PartBuilder(const Settings& job, llvm::LLVMContext& context)
        : job_(job), context_(context), frontend_(job), sources_(job, frontend_, context),
          is_library_([this](StringRef path) { return frontend_.is_library(path); }) {}

    void build(FailureReporter& reporter) {
        const std::string bitcode = frontend_.compile_kernel_file();
        const llvm::FileRemover remover(bitcode);
        // Only the simplified code tells which definitions are needed, so a file that needs some
        // from other sources goes round again.
        bool is_first = true;
        do {
            module_ = read_module(bitcode, context_);
            if (std::exchange(is_first, false) && frontend_.warns()) {
                warn_of_promotions(*module_, is_library_);
            }
            link();
            simplify();
        } while (find_host_constants() || sources_.search(undefined_symbols(*module_)));

        Problems problems(kernels_, is_library_);
        check_instructions(*module_, problems);
        problems.refuse_any();
        check_definitions(*module_, sources_, problems);
        problems.refuse_any();
        reporter.explain = [problems](StringRef function, const std::string& problem) {
            return problems.explain(function, problem);
        };

        find_services(*module_, kernels_);
        if (has_fast_math()) {
            approximate_divisions(*module_);
        }
        fuse_multiply_adds(*module_);
        part_.has_source_lines = frontend_.wants_source_lines();
        if (!part_.has_source_lines) {
            llvm::StripDebugInfo(*module_);
        }
        optimise();
        target_->finish(*module_, kernels_);
        target_->check(*module_, kernels_, problems);
        problems.refuse_any();
        write();
    }

private:
    [[nodiscard]] bool has_fast_math() const { return job_["fast_math"] == "1"; }

    /// Returns whether it has read the host's side of a file with lambdas, which few need.
    bool find_host_constants() {
        if (!frontend_.has_lambdas() || host_ ||
            llvm::none_of(undefined_symbols(*module_), llvm::IsaPred<llvm::GlobalVariable>)) {
            return false;
        }
        const std::string bitcode = job_["stem"] + ".host.bc";
        const llvm::FileRemover remover(bitcode);
        frontend_.compile_for_host(bitcode);
        host_ = read_module(bitcode, context_);
        return true;
    }

    void link() {
        llvm::Module& module = *module_;
        part_.layouts = {};
        kernels_ = find_kernels(module, part_.layouts);
        if (frontend_.has_lambdas()) {
            name_lambdas(module, kernels_);
            check_captures(kernels_, part_.layouts);
            isolate_lambdas(module);
        }
        if (host_) {
            import_constants(module, *host_);
        }
        target_ = StringRef(job_["processor"]).starts_with("sm_") ? make_nvptx(job_, kernels_)
                                                                  : make_amdgcn(job_);
        module.setDataLayout(target_->machine().createDataLayout());
        apply_launch_bounds(module, kernels_);
        sources_.link(module);
        apply_shared_qualifiers(module);
        apply_constant_qualifiers(module);
        export_globals(module, kernels_);
        llvm::stripNonLineTableDebugInfo(module);
        allocate_shared_arrays(module);
        call_library(module);
        if (has_fast_math()) {
            call_fast_functions(module);
        }
        ask_for_lowered_calls(module);
        do {
            link_needed(module, job_["runtime"]);
        } while (call_library(module));
        forget_processor(module);
        // The vendor's library comes last: it is written for the code generator, intrinsics and
        // all.
        link_needed(module, job_["math_library"]);
        name_entries(module, kernels_);
    }

    void simplify() {
        llvm::Module& module = *module_;
        target_->prepare(module, kernels_);
        for (llvm::CallBase* begin : calls_of(module.getFunction(markers::begin_kernel))) {
            begin->eraseFromParent();
        }
        hide_all_but_entries(module, kernels_);
        describe_calls(module);
        run_pipeline(module, target_->machine(), "globaldce");
        refuse_writes_to_constants(module, kernels_, is_library_);
        cc::simplify(module, target_->machine());
        drop_constructors(module);
        run_pipeline(module, target_->machine(), "globaldce");
    }

    void optimise() {
        llvm::Module& module = *module_;
        for (const Kernel& kernel : kernels_) {
            read_tables_in_place(*kernel.entry);
            run_pipeline(*kernel.entry, target_->machine(), "sroa,dce");
        }
        const std::string& setting = job_["variants"];
        add_variants(module, kernels_, target_->machine(),
                     setting == "off"     ? VariantMode::off
                     : setting == "audit" ? VariantMode::audit
                                          : VariantMode::on);
        lower_calls(module);
        run_pipeline(module, target_->machine(), "always-inline,globaldce,default<O3>");
        finish_variants(kernels_, target_->machine());
    }

    void write() {
        std::string ir;
        llvm::raw_string_ostream stream(ir);
        if (llvm::verifyModule(*module_, &stream)) {
            refuse("accel-cc has made invalid code; please report this:\n{0}", ir);
        }
        stream << *module_;
        write_file(job_["stem"] + ".ll", ir);

        part_.architecture = job_["architecture"];
        part_.images = target_->write_images(*module_, part_.has_source_lines);
        part_.other_sources = sources_.found();
        for (const Kernel& kernel : kernels_) {
            part_.kernels.push_back(kernel.manifest);
            part_.entries.push_back(kernel.code);
        }
        write_file(job_["stem"] + ".d", frontend_.dependencies());
        write_record(job_["stem"] + ".part", part_);
    }

    const Settings& job_;
    llvm::LLVMContext& context_;
    Frontend frontend_;
    OtherSources sources_;
    IsLibrary is_library_;
    std::unique_ptr<llvm::Module> module_;
    std::unique_ptr<llvm::Module> host_;
    std::vector<Kernel> kernels_;
    std::unique_ptr<Target> target_;
    Part part_;
};

} // namespace

void build_part(const Settings& job, llvm::LLVMContext& context, FailureReporter& reporter) {
    PartBuilder(job, context).build(reporter);
}

} // namespace accel::cc
