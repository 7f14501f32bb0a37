#include "commands.hpp"
#include "link/modules.hpp"
#include "targets/amdgcn/passes.hpp"
#include "targets/cpu/cpu.hpp"
#include "targets/nvptx/passes.hpp"
#include "variants/draft.hpp"
#include "variants/variants.hpp"

#include <llvm/IR/Verifier.h>

#include <map>

namespace accel::cc {
namespace {

void print_conditions(const EntryManifest& entry) {
    constexpr std::array fates{"removed", "hoisted", "deferred", "kept"};
    llvm::outs() << "; " << entry.symbol << ":";
    for (const CheckManifest& check : entry.checks) {
        llvm::outs() << text(" {0} {1};", check.line,
                             fates.at(static_cast<std::size_t>(check.fate)));
    }
    for (const VariantManifest& variant : entry.variants) {
        llvm::outs() << text("\n;   {0} by {1} unless", variant.name, variant.factor);
        for (const Requirement& requirement : variant.condition.requirements) {
            llvm::outs() << " " << requirement.otherwise << ";";
        }
    }
    llvm::outs() << "\n";
}

} // namespace

void run_one_pass(StringRef name, const std::string& processor, const std::string& path,
                  llvm::LLVMContext& context) {
    const auto owner = read_module(path, context);
    llvm::Module& module = *owner;
    const auto machine = make_machine(llvm::Triple(module.getTargetTriple()).str(), processor, "");
    module.setDataLayout(machine->createDataLayout());
    std::vector<Kernel> kernels;
    for (llvm::Function& function : module) {
        if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel ||
            function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL) {
            kernels.emplace_back().entry = &function;
            kernels.back().code.symbol = function.getName();
        }
    }
    const auto print_services = [&] {
        find_services(module, kernels);
        for (const Kernel& kernel : kernels) {
            llvm::outs() << text("; {0} uses {1:x}\n", kernel.entry->getName(), kernel.code.uses);
        }
    };
    const auto print_variants = [&] {
        describe_calls(module);
        add_variants(module, kernels, *machine, VariantMode::on);
        for (const Kernel& kernel : kernels) {
            print_conditions(kernel.code);
        }
    };
    const auto for_each_entry = [&](auto pass) {
        return
            [&, pass] { llvm::for_each(entries_of(kernels), [&](auto* entry) { pass(*entry); }); };
    };
    const std::map<StringRef, std::function<void()>> passes{
        {"any-memory", [&] { allow_atomics_on_any_memory(module); }},
        {"branch-results", [&] { llvm::for_each(module, pin_branch_results); }},
        {"calls", for_each_entry(simplify_calls)},
        {"constructors", [&] { drop_constructors(module); }},
        {"data-cycles", [&] { break_data_cycles(module); }},
        {"divisions", [&] { hide_division_operands(module); }},
        {"fast-math", [&] { call_fast_functions(module), approximate_divisions(module); }},
        {"idle-turns", [&] { llvm::for_each(module, drop_idle_turns); }},
        {"launch-header", [&] { provide_header(module, kernels); }},
        {"library-calls", [&] { call_library(module); }},
        {"line-directives", [&] { keep_only_line_directives(module); }},
        {"multiply-adds", [&] { fuse_multiply_adds(module); }},
        {"narrowing", for_each_entry(narrow_offsets)},
        {"releases", [&] { wait_after_releases(module, processor); }},
        {"services", print_services},
        {"shared-addresses", for_each_entry(fold_shared_address_tests)},
        {"shared-arrays", [&] { allocate_shared_arrays(module); }},
        {"tables", for_each_entry(read_tables_in_place)},
        {"variants", print_variants},
        {"wide-copies", [&] { copy_in_vectors(module), separate_wide_copies(module); }},
    };
    const auto pass = passes.find(name);
    if (pass == passes.end()) {
        refuse("there is no pass {0}: choose from {1}", name,
               llvm::join(llvm::make_first_range(passes), ", "));
    }
    pass->second();
    if (llvm::verifyModule(module, &llvm::errs())) {
        refuse("the pass {0} has made invalid code", name);
    }
    llvm::outs() << module;
}

} // namespace accel::cc
