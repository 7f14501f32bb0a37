// The accel tool. It exits with 0, with 1 for a failure, or with 2 for a wrong command line.
#include "commands.hpp"
#include "text.hpp"

#include <CLI/CLI.hpp>

#include <cmath>
#include <iostream>

namespace {

using namespace accel::tool;

constexpr int failed = 1;
constexpr int misused = 2;

int report_failure(std::string_view message) {
    std::cerr << "accel: " << printable(message) << '\n';
    return failed;
}

int run(int argc, char** argv) {
    CLI::App app("Lists GPUs, tests them, and looks into GPU code.", "accel");
    app.require_subcommand(0, 1);

    auto* devices_command =
        app.add_subcommand("devices", "List the devices, and say why a backend has none");
    auto* inspect_command = app.add_subcommand(
        "inspect", "List an image's targets, kernels and parameters; needs no GPU");
    std::string path;
    inspect_command
        ->add_option("FILE", path,
                     "PTX, a cubin, a fatbin, an AMD code object or an offload bundle")
        ->required();
    auto* selftest_command =
        app.add_subcommand("selftest", "Check that a device works, and write a report of it");
    std::string device;
    selftest_command->add_option("DEVICE", device,
                                 "Such as hip or cuda:1; else the default device");
    double seconds = 55;
    selftest_command->add_option("--timeout", seconds, "The seconds that the whole test may take")
        ->capture_default_str();
    bool json = false;
    for (auto* command : {devices_command, inspect_command, selftest_command}) {
        command->add_flag("--json", json, "Write JSON");
    }

    try {
        app.parse(argc, argv);
        if (std::isnan(seconds) || seconds <= 0) {
            throw CLI::ValidationError("--timeout", "it must be a positive number of seconds");
        }
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : misused;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return misused;
    }

    const auto style = json ? Style::json : Style::text;
    int status = 0;
    if (selftest_command->parsed()) {
        const Verdict verdict = selftest(device, seconds, style).value();
        std::cout << verdict.report;
        status = verdict.has_passed ? 0 : failed;
    } else {
        std::cout << (devices_command->parsed() ? devices(style) : inspect(path, style).value());
    }
    return std::cout.flush() ? status : report_failure("cannot write to the standard output");
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& exception) {
        return report_failure(exception.what());
    }
}
