#include "checks/problems.hpp"

#include "checks/references.hpp"
#include "support/errors.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace accel::cc {

std::string path_of(const llvm::DIScope& scope) {
    llvm::SmallString<256> path(scope.getFilename());
    if (llvm::sys::path::is_relative(path)) {
        path = (scope.getDirectory() + "/" + scope.getFilename()).str();
    }
    llvm::sys::path::remove_dots(path, true);
    return path.str().str();
}

Problems::Problems(const std::vector<Kernel>& kernels, IsLibrary is_library)
    : is_library_(std::move(is_library)) {
    Symbols queue;
    for (const Kernel& kernel : kernels) {
        const KernelManifest& manifest = kernel.manifest;
        queue.insert(kernel.entry);
        uses_[kernel.entry->getName()] = {};
        kernels_.insert({kernel.entry->getName(), {manifest.name, manifest.file, manifest.line}});
        if (const llvm::DISubprogram* entry = kernel.entry->getSubprogram()) {
            entry_file_ = entry->getFile();
        }
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
        llvm::GlobalValue& user = *queue[next];
        const auto note_operands = [&](llvm::User& holder, const llvm::DILocation* location) {
            const std::size_t known = queue.size();
            for (llvm::Value* operand : holder.operand_values()) {
                add_symbols_in(*operand, queue);
            }
            for (const llvm::GlobalValue* symbol : queue.getArrayRef().drop_front(known)) {
                const auto* function = dyn_cast<llvm::Function>(symbol);
                uses_[symbol->getName()] = {user.getName().str(), location,
                                            function != nullptr ? function->getSubprogram()
                                                                : nullptr};
            }
        };
        note_operands(user, nullptr);
        if (auto* function = dyn_cast<llvm::Function>(&user)) {
            for (llvm::Instruction& instruction : llvm::instructions(function)) {
                note_operands(instruction, instruction.getDebugLoc().get());
            }
        }
    }
}

std::string Problems::wording(const Use& use, const std::string& problem) const {
    std::vector<Frame> frames;
    if (use.location == nullptr && use.definition != nullptr) {
        frames.push_back(
            {use.definition->getName().str(), path_of(*use.definition), use.definition->getLine()});
    }
    std::string entry;
    for (Use step = use; !step.user.empty(); step = uses_.lookup(step.user)) {
        for (const llvm::DILocation* at = step.location; at != nullptr; at = at->getInlinedAt()) {
            const llvm::DISubprogram& function = *at->getScope()->getSubprogram();
            if (function.getFile() != entry_file_) {
                // The optimiser drops the line of code that it merges.
                frames.push_back({function.getName().str(), path_of(*at->getScope()),
                                  at->getLine() != 0 ? at->getLine() : function.getLine()});
            }
        }
        entry = step.user;
    }
    const auto kernel = kernels_.find(entry);
    if (kernel == kernels_.end()) {
        return text("accel-cc: error: {0}\n", problem);
    }
    if (frames.empty()) {
        frames.push_back(kernel->second);
    }
    const auto own = std::ranges::find_if_not(frames, is_library_, &Frame::file);
    const Frame& headline = own != frames.end() ? *own : frames.back();
    std::string lines = text("{0}:{1}: error: {2}\n", headline.file, headline.line, problem);
    for (const Frame& frame : frames) {
        const bool is_kernel = &frame == &frames.back();
        lines += text("    {0} {1}{2}, at {3}:{4}\n", &frame == frames.data() ? "in" : "called by",
                      is_kernel ? "the kernel " : "",
                      is_kernel ? kernel->second.function : frame.function, frame.file, frame.line);
    }
    return lines;
}

std::string Problems::explain(StringRef symbol, const std::string& problem) const {
    return wording({symbol.str(), nullptr,
                    kernels_.contains(symbol) ? nullptr : uses_.lookup(symbol).definition},
                   problem);
}

void Problems::keep(const std::string& lines, const std::string& problem) {
    // One use of a file stream lacks dozens of functions.
    constexpr std::size_t most_in_full = 5;
    if (known_.insert(problem).second) {
        report_ +=
            known_.size() <= most_in_full ? lines : StringRef(lines).split('\n').first.str() + "\n";
    }
}

void Problems::add(const llvm::Instruction& at, const std::string& problem,
                   const std::string& more) {
    const Use use{at.getFunction()->getName().str(), at.getDebugLoc().get()};
    keep(wording(use, problem) + more, problem);
}

void Problems::add(const llvm::GlobalValue& symbol, const std::string& problem,
                   const std::string& more) {
    Use use = uses_.lookup(symbol.getName());
    use.definition = nullptr;
    keep((use.user.empty() ? explain(symbol.getName(), problem) : wording(use, problem)) + more,
         problem);
}

void Problems::refuse_any() const {
    if (!report_.empty()) {
        throw Refusal(report_);
    }
}

} // namespace accel::cc
