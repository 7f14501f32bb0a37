#include "link/host_command.hpp"

#include "support/system.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

/// The options that change a program's meaning or its types, that both compilers have, and that
/// stand in one word. -O, -m and the like are about the host's code alone.
constexpr const char* language_option =
    "^(-std=.*|-Wno-.*|-fshort-(enums|wchar)|-fpack-struct(=.*)?|-ffp-contract=.*"
    "|-f(file|macro|debug)-prefix-map=.*|-f(constexpr|template)-depth=.*|-fconstexpr-steps=.*"
    "|-f(no-)?((un)?signed-char|char8_t|wrapv|strict-(aliasing|overflow)|access-control"
    "|delete-null-pointer-checks|ms-extensions|operator-names|gnu-keywords|aligned-new"
    "|sized-deallocation|dollars-in-identifiers|elide-constructors|fast-math|finite-math-only"
    "|unsafe-math-optimizations|associative-math|reciprocal-math|signed-zeros))$";

/// The options that take a value, in the same word or in the next.
constexpr std::array<StringRef, 8> options_with_values{
    "-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"};

/// A relative path that names nothing in the folder is for the compiler to search for.
std::string anchored(const std::string& folder, StringRef path) {
    const std::string whole = folder + "/" + path.str();
    return llvm::sys::path::is_relative(path) && llvm::sys::fs::exists(whole) ? whole : path.str();
}

/// Opens response files, and the options that only wrap those of the preprocessor.
Strings unwrapped(const Strings& words, const std::string& folder) {
    llvm::SmallVector<const char*> arguments;
    for (const std::string& word : words) {
        arguments.push_back(word.c_str());
    }
    llvm::BumpPtrAllocator memory;
    llvm::cl::ExpansionContext expansion(memory, llvm::cl::TokenizeGNUCommandLine);
    if (llvm::Error error = expansion.setCurrentDir(folder).expandResponseFiles(arguments)) {
        refuse("cannot read a response file: {0}", llvm::toString(std::move(error)));
    }
    Strings plain;
    for (StringRef word : arguments) {
        if (word.consume_front("-Wp,")) {
            for (const StringRef part : llvm::split(word, ',')) {
                plain.push_back(part.str());
            }
        } else if (word.consume_front("--include=")) {
            plain.push_back("-include" + word.str());
        } else if (word != "-Xpreprocessor" && word != "-Xclang") {
            plain.push_back(word == "--include" ? "-include" : word.str());
        }
    }
    return plain;
}

} // namespace

HostCommand::HostCommand(const std::string& path) {
    const std::string recorded = read_file(path);
    for (const StringRef word : llvm::split(StringRef(recorded).drop_back(), '\0')) {
        words.push_back(word.str());
    }
    folder = words.front();
    words.erase(words.begin());

    const llvm::Regex is_language(language_option);
    const llvm::Regex is_debug_level("^-g(gdb)?[0-3]?$|^-g(dwarf(-.)?|line-tables-only|mlt)$");
    const Strings plain = unwrapped(words, folder);
    const auto options =
        std::ranges::find_if(plain, [](StringRef word) { return word.starts_with("-"); });
    compiler.assign(plain.begin(), options);
    for (auto at = options; at != plain.end(); ++at) {
        const StringRef word = *at;
        const auto* option = std::ranges::find_if(
            options_with_values, [&](StringRef name) { return word.starts_with(name); });
        if (option != options_with_values.end() && word != "-include-pch") {
            const bool is_apart = word == *option && at + 1 != plain.end();
            const StringRef value = is_apart ? StringRef(*++at) : word.drop_front(option->size());
            const bool is_macro = *option == "-D" || *option == "-U";
            const bool is_forced = *option == "-include" || *option == "-imacros";
            llvm::append_range(
                is_forced ? forced_includes : language,
                Strings{option->str(), is_macro ? value.str() : anchored(folder, value)});
        } else if (is_language.match(word)) {
            language.push_back(word.str());
        } else if (word == "-Ofast") {
            language.emplace_back("-ffast-math");
        } else if (word == "-pthread") {
            language.emplace_back("-D_REENTRANT");
        } else if (is_debug_level.match(word)) {
            has_debug_info = !word.ends_with("0");
        } else {
            code_options.push_back(word.str());
        }
        silences_warnings |= word == "-w";
    }
}

} // namespace accel::cc
