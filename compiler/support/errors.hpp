// How accel-cc says that it cannot go on.
#pragma once

#include "support/llvm.hpp"

#include <llvm/Support/Error.h>

#include <functional>
#include <stdexcept>

namespace accel::cc {

/// Its text is whole lines for the user. Never throw one from a function that LLVM calls.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(const char* format, const Args&... args) {
    throw Refusal("accel-cc: error: " + text(format, args...) + "\n");
}

/// `action` completes the sentence "cannot ...".
template <class T>
T expect(llvm::Expected<T> result, const std::string& action) {
    if (!result) {
        refuse("cannot {0}: {1}", action, llvm::toString(result.takeError()));
    }
    return std::move(*result);
}

/// Turns LLVM's own ways of failing (a diagnostic, a fatal error, a crash) into a message, which
/// ends with `last_line`, and the exit status 1. There is one for the process.
class FailureReporter {
public:
    explicit FailureReporter(llvm::LLVMContext& context);
    FailureReporter(const FailureReporter&) = delete;
    FailureReporter& operator=(const FailureReporter&) = delete;
    ~FailureReporter();

    std::string last_line;
    /// Words a failure in a function's code. The function's name may be empty or unknown.
    std::function<std::string(StringRef function, const std::string& problem)> explain;

    /// Runs `work`, and returns the exit status.
    int run(llvm::function_ref<void()> work);

private:
    void diagnose(const llvm::DiagnosticInfo& diagnostic);
    [[noreturn]] void exit_with(StringRef function, const std::string& problem);
};

} // namespace accel::cc
