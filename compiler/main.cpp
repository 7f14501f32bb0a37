// accel-cc, the compiler behind accel_add_kernels and accel_add_sources. docs/architecture.md
// describes its steps. Only accel's own build rules run it, so its command line is free to change.
#include "commands.hpp"

int main(int count, char** arguments) {
    using namespace accel::cc;
    const Strings words(arguments + 1, arguments + count);
    if (words == Strings{"--version"}) {
        llvm::outs() << text("accel-cc, ABI {0}, LLVM {1}\n", bundle_abi, LLVM_VERSION_STRING);
        return 0;
    }
    const bool has_job = words.size() == 2 && (words[0] == "part" || words[0] == "bundle");
    if (!has_job && (words.size() != 4 || words[0] != "pass")) {
        llvm::errs() << "usage: accel-cc part JOB | bundle JOB | pass NAME PROCESSOR FILE.ll | "
                        "--version\n";
        return 2;
    }

    llvm::LLVMContext context;
    FailureReporter reporter(context);
    return reporter.run([&] {
        if (!has_job) {
            run_one_pass(words[1], words[2], words[3], context);
            return;
        }
        const Settings job(words[1]);
        if (words[0] == "part" && job["architecture"] == "host") {
            build_host_object(job, context);
            return;
        }
        reporter.last_line = text("{0}: error: its kernels cannot be built{1}\n", job["file"],
                                  words[0] == "part" ? " for " + job["architecture"] : "");
        if (words[0] == "part" && job["architecture"] == "cpu") {
            build_cpu_part(job, context);
        } else if (words[0] == "part") {
            build_part(job, context, reporter);
        } else {
            build_bundle(job, context);
        }
    });
}
