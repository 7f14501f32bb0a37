#include "support/system.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace accel::cc {

std::string read_file(const std::string& path) {
    return expect(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)), "read " + path)
        ->getBuffer()
        .str();
}

void write_file(const std::string& path, StringRef bytes) {
    llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
        out << bytes;
        return llvm::Error::success();
    });
    if (error) {
        refuse("cannot write {0}", llvm::toString(std::move(error)));
    }
}

void enter_folder(const std::string& path) {
    if (const auto error = llvm::sys::fs::set_current_path(path)) {
        refuse("cannot enter {0}: {1}", path, error.message());
    }
}

Outcome attempt(const Strings& command) {
    const std::string program = expect(
        llvm::errorOrToExpected(llvm::sys::findProgramByName(command[0])), "find " + command[0]);
    llvm::SmallString<128> log;
    if (const auto error = llvm::sys::fs::createTemporaryFile("accel-cc", "log", log)) {
        refuse("cannot create a temporary file: {0}", error.message());
    }
    const llvm::FileRemover remover(log);
    std::string problem;
    const int status = llvm::sys::ExecuteAndWait(
        program, std::vector<StringRef>(command.begin(), command.end()), std::nullopt,
        {std::nullopt, StringRef(log), StringRef(log)}, 0, 0, &problem);
    if (status < 0) {
        refuse("{0} failed: {1}", program, problem);
    }
    return {status == 0, read_file(log.c_str())};
}

void run(const Strings& command) {
    if (const Outcome outcome = attempt(command); !outcome.succeeded) {
        throw Refusal(outcome.output);
    }
}

} // namespace accel::cc
