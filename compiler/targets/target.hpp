// What differs between the vendors, from linked bitcode to images.
#pragma once

#include "checks/problems.hpp"
#include "support/settings.hpp"

#include <llvm/Target/TargetMachine.h>

namespace accel::cc {

struct ImageFile {
    CodeKind kind = CodeKind::ptx;
    std::string target;
    std::string path;

    auto fields() { return std::tie(kind, target, path); }
};

/// Its members are called once each, in this order.
class Target {
public:
    virtual ~Target() = default;

    /// Before the module is optimised.
    virtual void prepare(llvm::Module& module, std::vector<Kernel>& kernels) = 0;
    /// After it is optimised and checked. It removes the last markers.
    virtual void finish(llvm::Module& module, std::vector<Kernel>& kernels) = 0;
    /// Adds what this vendor's GPUs cannot run.
    virtual void check(llvm::Module& module, const std::vector<Kernel>& kernels,
                       Problems& problems) = 0;
    virtual std::vector<ImageFile> write_images(llvm::Module& module, bool has_source_lines) = 0;

    [[nodiscard]] llvm::TargetMachine& machine() const { return *machine_; }

protected:
    explicit Target(std::unique_ptr<llvm::TargetMachine> machine) : machine_(std::move(machine)) {}

private:
    std::unique_ptr<llvm::TargetMachine> machine_;
};

std::unique_ptr<Target> make_nvptx(const Settings& job, const std::vector<Kernel>& kernels);
std::unique_ptr<Target> make_amdgcn(const Settings& job);

/// For position-independent code, fully optimised.
std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& triple, StringRef processor,
                                                  StringRef features);

/// A change to each function in the midst of the code generator, where no earlier pass can undo it.
struct LatePass {
    /// The code generator's pass that it precedes, as llc names it.
    StringRef before;
    void (*run)(llvm::Function& function) = nullptr;
};

/// Runs the code generator, which changes the module.
std::string generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                          llvm::CodeGenFileType type, LatePass late = {});

} // namespace accel::cc
