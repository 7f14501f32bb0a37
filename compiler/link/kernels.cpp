#include "link/kernels.hpp"

#include "checks/problems.hpp"
#include "passes/markers.hpp"

#include <llvm/IR/DebugProgramInstruction.h>

namespace accel::cc {
namespace {

Strings parameter_names(llvm::Function& function, std::size_t count) {
    Strings names(count);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        for (const llvm::DbgVariableRecord& record :
             llvm::filterDbgVars(instruction.getDbgRecordRange())) {
            const llvm::DILocalVariable& variable = *record.getVariable();
            if (variable.getArg() >= 1 && variable.getArg() <= count) {
                names[variable.getArg() - 1] = variable.getName().str();
            }
        }
    }
    return names;
}

ParameterManifest describe_parameter(const Types& types, const Member& argument) {
    const Type& type = types[argument.type];
    ParameterManifest parameter;
    parameter.type = type.name;
    parameter.offset = argument.bit_offset / 8;
    parameter.bytes = type.bytes;
    const Type* pointer = pointer_of_span(types, type);
    if (pointer != nullptr) {
        parameter.kind = ParameterKind::span;
    } else if (type.kind == Type::Kind::pointer) {
        parameter.kind = ParameterKind::pointer;
        pointer = &type;
    } else if (StringRef(type.name).starts_with("accel::HostFunction<")) {
        parameter.kind = ParameterKind::host_function;
    }
    if (pointer != nullptr) {
        parameter.element = types[pointer->element].name;
        parameter.element_bytes = types[pointer->element].bytes;
        parameter.is_const = pointer->has_const_element;
    }
    describe_numbers(types, pointer != nullptr ? types[pointer->element] : type, parameter);
    return parameter;
}

llvm::Function& function_begun_by(const llvm::CallBase& begin) {
    return *cast<llvm::Function>(begin.getArgOperand(3)->stripPointerCasts());
}

} // namespace

std::vector<llvm::Function*> entries_of(llvm::ArrayRef<Kernel> kernels) {
    std::vector<llvm::Function*> entries;
    for (const Kernel& kernel : kernels) {
        entries.push_back(kernel.entry);
        llvm::append_range(entries, kernel.variants);
    }
    return entries;
}

std::string in_ascii(StringRef symbol) {
    std::string plain = symbol.str();
    std::ranges::replace_if(plain, [](char letter) { return !llvm::isASCII(letter); }, '_');
    return plain;
}

std::string with_tag(StringRef symbol, StringRef tag) {
    return symbol.starts_with("_Z") ? text("{0}{1}{2}", symbol, tag.size(), tag)
                                    : text("{0}_{1}", symbol, tag);
}

std::vector<Kernel> find_kernels(llvm::Module& module, Layouts& layouts) {
    MetadataReader reader(layouts.types);
    std::vector<Kernel> kernels;
    std::vector<llvm::CallBase*> beginnings = calls_of(module.getFunction(markers::begin_kernel));
    std::ranges::reverse(beginnings);
    for (llvm::CallBase* begin : beginnings) {
        llvm::Function& function = function_begun_by(*begin);
        Kernel kernel;
        kernel.entry = begin->getFunction();
        kernel.function = &function;
        KernelManifest& manifest = kernel.manifest;
        manifest.key = constant_argument(*begin, 0);
        manifest.name_hash = constant_argument(*begin, 1);
        manifest.max_threads = static_cast<u32>(constant_argument(*begin, 2));
        manifest.name = short_name(function.getName());
        kernel.identifier = identifier_of(function.getName());

        llvm::DISubprogram& entry = *kernel.entry->getSubprogram();
        const llvm::DISubprogram* source = function.getSubprogram();
        manifest.file = path_of(source != nullptr ? *source : entry);
        manifest.line = (source != nullptr ? *source : entry).getLine();

        TypeId pack = reader.add(entry.getType()->getTypeArray()[1]);
        // The CPU's entry takes it by reference.
        if (layouts.types[pack].kind == Type::Kind::pointer) {
            pack = layouts.types[pack].element;
        }
        kernel.argument_bytes = layouts.types[pack].bytes;
        layouts.kernels.push_back({manifest.key, manifest.name_hash, pack});
        const std::vector<Member> arguments = unpack(layouts.types, pack);
        const Strings names = parameter_names(function, arguments.size());
        for (const auto& [argument, name] : llvm::zip(arguments, names)) {
            manifest.parameters.push_back(describe_parameter(layouts.types, argument));
            manifest.parameters.back().name = name;
        }
        for (llvm::CallBase* limit : calls_of(module.getFunction(markers::limit_registers))) {
            if (limit->getFunction() == &function) {
                kernel.max_registers = static_cast<u32>(constant_argument(*limit, 0));
                limit->eraseFromParent();
            }
        }
        kernel.code.kernel = static_cast<u32>(kernels.size());
        kernels.push_back(std::move(kernel));
    }
    return kernels;
}

void name_entries(llvm::Module& module, std::vector<Kernel>& kernels) {
    for (llvm::CallBase* begin : calls_of(module.getFunction(markers::begin_kernel))) {
        llvm::Function& function = function_begun_by(*begin);
        llvm::Function& entry = *begin->getFunction();
        Kernel& kernel = *std::ranges::find(kernels, &entry, &Kernel::entry);
        std::string symbol =
            kernel.manifest.is_lambda ? kernel.code.symbol : in_ascii(function.getName());
        // One with no definition keeps its name, for the error.
        if (!function.isDeclaration()) {
            function.setName(function.getName() + ".body");
        }
        for (entry.setName(symbol); entry.getName() != symbol; entry.setName(symbol)) {
            symbol = with_tag(symbol, "kernel");
        }
        entry.setLinkage(llvm::GlobalValue::ExternalLinkage);
        entry.setVisibility(llvm::GlobalValue::ProtectedVisibility);
        entry.setComdat(nullptr);

        kernel.code.symbol = symbol;
        if (llvm::DISubprogram* description = entry.getSubprogram()) {
            constexpr unsigned name_operand = 2;
            llvm::LLVMContext& context = module.getContext();
            description->replaceOperandWith(
                name_operand, llvm::MDString::get(context, in_ascii(kernel.manifest.name)));
            description->replaceLinkageName(llvm::MDString::get(context, symbol));
        }
    }
}

} // namespace accel::cc
