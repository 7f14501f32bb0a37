// Files and other programs. Each failure is a Refusal that names its path.
#pragma once

#include "support/errors.hpp"

#include <accel/detail/encoding.hpp>

namespace accel::cc {

std::string read_file(const std::string& path);
void write_file(const std::string& path, StringRef bytes);
void enter_folder(const std::string& path);

template <class Record>
void write_record(const std::string& path, Record& record) {
    std::string bytes;
    encode(record, bytes);
    write_file(path, bytes);
}

template <class Record>
Record read_record(const std::string& path) {
    const std::string bytes = read_file(path);
    std::string_view rest = bytes;
    Record record;
    if (!decode(rest, record)) {
        refuse("{0} is damaged: delete it and build again", path);
    }
    return record;
}

struct Outcome {
    bool succeeded;
    /// What the program wrote to its standard output and error.
    std::string output;
};

/// Runs the words as a command, without a shell.
Outcome attempt(const Strings& command);
/// The same, and a failure is a Refusal with the program's output.
void run(const Strings& command);

inline Strings operator+(Strings words, const Strings& more) {
    llvm::append_range(words, more);
    return words;
}

} // namespace accel::cc
