#include "support/errors.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdlib>

namespace accel::cc {
namespace {

constexpr const char* please_report = "This is a fault of accel-cc or of LLVM " LLVM_VERSION_STRING
                                      ": please report it, with the kernel file.";

StringRef function_of(const llvm::DiagnosticInfo& diagnostic) {
    if (const auto* unsupported = dyn_cast<llvm::DiagnosticInfoUnsupported>(&diagnostic)) {
        return unsupported->getFunction().getName();
    }
    if (const auto* limit = dyn_cast<llvm::DiagnosticInfoResourceLimit>(&diagnostic)) {
        return limit->getFunction().getName();
    }
    return "";
}

std::string message_of(const llvm::DiagnosticInfo& diagnostic) {
    if (const auto* unsupported = dyn_cast<llvm::DiagnosticInfoUnsupported>(&diagnostic)) {
        return unsupported->getMessage().str();
    }
    if (const auto* limit = dyn_cast<llvm::DiagnosticInfoResourceLimit>(&diagnostic)) {
        return text("{0} is {1}, over the limit of {2}", limit->getResourceName(),
                    limit->getResourceSize(), limit->getResourceLimit());
    }
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    return StringRef(message).rtrim().str();
}

} // namespace

FailureReporter::FailureReporter(llvm::LLVMContext& context)
    : explain([](StringRef, const std::string& problem) {
          return "accel-cc: error: " + problem + "\n";
      }) {
    context.setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* diagnostic, void* self) {
            static_cast<FailureReporter*>(self)->diagnose(*diagnostic);
        },
        this);
    llvm::install_fatal_error_handler(
        [](void* self, const char* reason, bool) {
            // The instruction selector adds a dump of its graph, and then the function.
            const StringRef function = StringRef(reason).rsplit("In function: ").second;
            static_cast<FailureReporter*>(self)->exit_with(
                function.trim(), text("LLVM cannot compile this for the GPU ({0}). {1}",
                                      StringRef(reason).split('\n').first, please_report));
        },
        this);
    llvm::CrashRecoveryContext::Enable();
}

FailureReporter::~FailureReporter() { llvm::remove_fatal_error_handler(); }

void FailureReporter::diagnose(const llvm::DiagnosticInfo& diagnostic) {
    // LLVM's warnings are about its own work, such as a loop that it could not unroll.
    if (diagnostic.getSeverity() == llvm::DS_Error) {
        exit_with(function_of(diagnostic), message_of(diagnostic));
    }
}

void FailureReporter::exit_with(StringRef function, const std::string& problem) {
    llvm::errs() << explain(function, problem) << last_line;
    std::_Exit(1);
}

int FailureReporter::run(llvm::function_ref<void()> work) {
    int status = 0;
    const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
        try {
            work();
        } catch (const Refusal& refusal) {
            llvm::errs() << refusal.what() << last_line;
            status = 1;
        }
    });
    if (!survived) {
        exit_with("", text("the compiler failed. {0}", please_report));
    }
    return status;
}

} // namespace accel::cc
