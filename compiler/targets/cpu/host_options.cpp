#include "support/system.hpp"
#include "targets/cpu/admission.hpp"

#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

/// These instrument the host's code, or change its arithmetic in ways of that compiler's own.
constexpr const char* option_against_variants =
    "^(-f(sanitize|profile-(arcs|generate|instr-generate)|instrument-functions|cx-|trapv"
    "|(fast|finite|unsafe|associative|reciprocal|rounding)-math|no-signed-zeros|signaling-nans"
    "|single-precision-constant|approx-func|no-honor-|fp-model|fp-eval-method|denormal-fp-math)"
    "|--?coverage|-pg$|-m(32|x32|fpmath|long-double|no-sse|ms-bitfields|align-double|recip))";

/// The options alone do not tell, because a compiler may be built to assume a recent processor.
bool has_fused_instructions(const Strings& compiler, const Strings& processor) {
    const Outcome macros =
        attempt(compiler + Strings{"-dM", "-E", "-x", "c++", "/dev/null"} + processor);
    const StringRef output = macros.output;
    return !macros.succeeded || output.contains("__FMA") || output.contains("__AVX512F__");
}

} // namespace

HostOptions::HostOptions(const HostCommand& host) {
    const llvm::Regex is_against(option_against_variants);
    bool is_optimised = false;
    bool contracts = true;
    for (const StringRef word : host.language + host.code_options) {
        if (is_against.match(word)) {
            obstacle = text("the target is compiled with {0}", word);
        } else if (word.starts_with("-O")) {
            is_optimised = word != "-O0" && word != "-Og";
        } else if (word.starts_with("-ffp-contract=")) {
            contracts = word != "-ffp-contract=off";
        } else if (word.starts_with("-m") && !word.starts_with("-mtune") &&
                   !word.starts_with("-mtls")) {
            processor.push_back(word.str());
        }
    }
    may_fuse = contracts && has_fused_instructions(host.compiler, processor);
    if (!is_optimised && obstacle.empty()) {
        obstacle = "the target is not optimised";
    }
}

} // namespace accel::cc
