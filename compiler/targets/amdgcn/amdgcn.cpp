// AMD: a code object.
#include "targets/amdgcn/passes.hpp"
#include "targets/target.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/TargetParser/TargetParser.h>

namespace accel::cc {
namespace {

/// ocml reads its settings from constants. These ask for IEEE arithmetic, with denormals.
void configure_ocml(llvm::Module& module, const Settings& job) {
    const llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(job["processor"]);
    const std::array<std::pair<StringRef, u64>, 7> settings{{
        {"__oclc_ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
        {"__oclc_ABI_version", std::stoul(job["code_object"]) * 100},
        {"__oclc_wavefrontsize64", job["features"] == "+wavefrontsize64"},
        {"__oclc_correctly_rounded_sqrt32", 1},
        {"__oclc_daz_opt", 0},
        {"__oclc_finite_only_opt", 0},
        {"__oclc_unsafe_math_opt", 0},
    }};
    for (const auto& [name, value] : settings) {
        if (llvm::GlobalVariable* setting = module.getNamedGlobal(name)) {
            setting->setInitializer(llvm::ConstantInt::get(setting->getValueType(), value));
            setting->setLinkage(llvm::GlobalValue::InternalLinkage);
            setting->setConstant(true);
        }
    }
}

/// HIP refuses a kernel that asks for a hostcall buffer on a host without PCIe atomics, and sets up
/// a heap for one that asks for it. LLVM asks for both whenever it cannot prove them unused.
void describe_entry(llvm::Function& entry, const Kernel& kernel) {
    entry.addFnAttr("uniform-work-group-size", "true");
    for (const char* service :
         {"hostcall-ptr", "heap-ptr", "default-queue", "completion-action", "multigrid-sync-arg"}) {
        entry.addFnAttr(text("amdgpu-no-{0}", service));
    }
    if (kernel.manifest.max_threads != 0) {
        entry.removeFnAttr("amdgpu-waves-per-eu");
        entry.addFnAttr("amdgpu-flat-work-group-size", text("1,{0}", kernel.manifest.max_threads));
    }
}

class Amdgcn final : public Target {
public:
    explicit Amdgcn(const Settings& job)
        : Target(make_machine("amdgcn-amd-amdhsa", job["processor"], job["features"])), job_(job) {
        // That expansion takes a 64-bit operand with many leading ones for a narrow one, and then
        // divides wrongly. The instruction selector has its own.
        constexpr StringRef option = "amdgpu-codegenprepare-disable-idiv-expansion";
        llvm::cl::getRegisteredOptions()[option]->addOccurrence(0, option, "true");
    }

    void prepare(llvm::Module& module, std::vector<Kernel>& /*kernels*/) override {
        configure_ocml(module, job_);
        allow_atomics_on_any_memory(module);
    }

    void finish(llvm::Module& module, std::vector<Kernel>& kernels) override {
        hide_division_operands(module);
        wait_after_releases(module, job_["processor"]);
        for (const Kernel& kernel : kernels) {
            for (llvm::Function* entry : entries_of({&kernel, 1})) {
                describe_entry(*entry, kernel);
            }
        }
    }

    /// The code generator itself says when a kernel is over one of the processor's limits.
    void check(llvm::Module& /*module*/, const std::vector<Kernel>& /*kernels*/,
               Problems& /*problems*/) override {}

    std::vector<ImageFile> write_images(llvm::Module& module, bool /*has_source_lines*/) override {
        const std::string object = job_["stem"] + ".o";
        const ImageFile image{CodeKind::code_object, job_["architecture"], job_["stem"] + ".hsaco"};
        const llvm::FileRemover remover(object);
        write_file(object, generate_code(module, machine(), llvm::CodeGenFileType::ObjectFile,
                                         {"structurizecfg", pin_branch_results}));
        run({job_["lld"], "-shared", "--no-undefined", object, "-o", image.path});
        return {image};
    }

private:
    const Settings& job_;
};

} // namespace

std::unique_ptr<Target> make_amdgcn(const Settings& job) { return std::make_unique<Amdgcn>(job); }

} // namespace accel::cc
