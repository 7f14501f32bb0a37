#include "checks/references.hpp"
#include "passes/markers.hpp"
#include "targets/nvptx/passes.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {
namespace {

/// The words before `shared_bytes`, for which PTX has a register.
constexpr u64 saved_bytes = offsetof(LaunchHeader, shared_bytes);

llvm::Value* word_at(llvm::IRBuilder<>& builder, llvm::Value* header, u64 offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), header, offset);
}

llvm::Value* load_word(llvm::IRBuilder<>& builder, llvm::Value* header, u64 offset) {
    return builder.CreateAlignedLoad(builder.getInt64Ty(), word_at(builder, header, offset),
                                     llvm::Align(sizeof(u64)));
}

/// It stops at recursion, and at a function with variable arguments.
void inline_readers(llvm::Function& entry, llvm::Function& marker) {
    constexpr int max_depth = 16;
    References references(*entry.getParent());
    for (int depth = 0; depth < max_depth; ++depth) {
        for (llvm::CallBase* call : instructions_of<llvm::CallBase>(entry)) {
            llvm::Function* callee = call->getCalledFunction();
            if (callee != nullptr && !callee->isDeclaration() &&
                references.named_from(*callee).contains(&marker) &&
                llvm::isInlineViable(*callee).isSuccess()) {
                llvm::InlineFunctionInfo ignored;
                llvm::InlineFunction(*call, ignored);
            }
        }
    }
}

u64 shared_bytes_among(const Symbols& symbols) {
    u64 bytes = 0;
    for (const llvm::GlobalValue* symbol : symbols) {
        const auto* array = dyn_cast<llvm::GlobalVariable>(symbol);
        if (array != nullptr && array->getAddressSpace() == shared_address_space) {
            bytes += array->getDataLayout().getTypeAllocSize(array->getValueType());
        }
    }
    return bytes;
}

} // namespace

u64 static_shared_bytes(llvm::Function& entry) {
    return shared_bytes_among(References(*entry.getParent()).reachable_from(entry));
}

void declare_header_constant(llvm::Module& module) {
    llvm::Function* marker = module.getFunction(markers::header_word);
    if (marker == nullptr) {
        return;
    }
    marker->setNotConvergent();
    marker->setDoesNotAccessMemory();
    marker->setWillReturn();
    marker->setNoSync();
    for (llvm::CallBase* call : calls_of(marker)) {
        call->setNotConvergent();
    }
}

void provide_header(llvm::Module& module, const std::vector<Kernel>& kernels) {
    llvm::Function* marker = module.getFunction(markers::header_word);
    if (marker == nullptr) {
        return;
    }
    const std::vector<llvm::Function*> entries = entries_of(kernels);
    for (llvm::Function* entry : entries) {
        if (static_shared_bytes(*entry) + saved_bytes > max_static_shared_bytes) {
            inline_readers(*entry, *marker);
        }
    }

    llvm::Type* words = llvm::ArrayType::get(marker->getReturnType(), saved_bytes / sizeof(u64));
    auto* copy = new llvm::GlobalVariable(module, words, false, llvm::GlobalValue::InternalLinkage,
                                          llvm::UndefValue::get(words), "launch_header", nullptr,
                                          llvm::GlobalValue::NotThreadLocal, shared_address_space);
    copy->setAlignment(llvm::Align(sizeof(u64)));
    // An entry for a kernel with no parameters may lack the Pack, so the header is the last.
    const auto header_of = [](llvm::Function& entry) { return std::prev(entry.arg_end()); };
    for (llvm::CallBase* call : calls_of(marker)) {
        llvm::Function& function = *call->getFunction();
        llvm::IRBuilder<> builder(call);
        llvm::Value* header = copy;
        if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel) {
            header = header_of(function);
        }
        replace(*call, load_word(builder, header, constant_argument(*call, 0)));
    }

    // Every thread stores the same words, and reads them only after its own stores.
    References references(module);
    for (llvm::Function* entry : entries) {
        if (!references.reachable_from(*entry).contains(copy)) {
            continue;
        }
        llvm::IRBuilder<> builder(&*entry->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        for (u64 offset = 0; offset < saved_bytes; offset += sizeof(u64)) {
            builder.CreateAlignedStore(load_word(builder, header_of(*entry), offset),
                                       word_at(builder, copy, offset), llvm::Align(sizeof(u64)));
        }
    }
}

} // namespace accel::cc
