#include "process.hpp"

#include <filesystem>
#include <fstream>
#include <map>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace conformance {
namespace {

std::map<std::string_view, std::function<void()>>& scenarios() {
    static std::map<std::string_view, std::function<void()>> known;
    return known;
}

Outcome spawn_self(const char* option, const char* value, std::vector<const char*> settings,
                   const char* tool = nullptr) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        settings.push_back(*entry);
    }
    settings.push_back(nullptr);
    int ends[2];
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
    std::vector<const char*> arguments{tool, self.c_str(), option, value, nullptr};
    if (tool == nullptr) {
        arguments.erase(arguments.begin());
    }
    pid_t child = 0;
    const int failed =
        posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments.data()),
                     const_cast<char**>(settings.data()));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    Outcome outcome;
    char chunk[4096];
    for (ssize_t count = 0; (count = read(ends[0], chunk, sizeof chunk)) > 0;) {
        outcome.output.append(chunk, static_cast<std::size_t>(count));
    }
    close(ends[0]);
    if (tool != nullptr && failed == ENOENT) {
        return outcome;
    }
    REQUIRE(failed == 0);
    REQUIRE(waitpid(child, &outcome.status, 0) == child);
    return outcome;
}

} // namespace

Scenario::Scenario(std::string_view name, void (*body)()) { scenarios()[name] = body; }

Scenario::Scenario(std::string_view name, void (*body)(const Device&)) {
    scenarios()[name] = [body] { body(Device::open().value()); };
}

void require(bool condition, const char* what) {
    if (!condition) {
        throw std::runtime_error(what);
    }
}

Outcome spawn(const char* scenario, std::vector<const char*> settings, const char* tool) {
    return spawn_self("--scenario", scenario, std::move(settings), tool);
}

bool ran_in_new_process(std::vector<const char*> settings) {
    constexpr const char* greeting = "this test has the process to itself";
    if (std::getenv("CONFORMANCE_ALONE") != nullptr) {
        alarm(time_limit_seconds);
        std::puts(greeting);
        return false;
    }
    // The test runner splits a filter at its commas.
    std::string name = doctest::getContextOptions()->currentTest->m_name;
    std::ranges::replace(name, ',', '?');
    settings.push_back("CONFORMANCE_ALONE=1");
    const Outcome outcome =
        spawn_self(("--test-case=" + name).c_str(), "--no-colors", std::move(settings));
    CHECK_MESSAGE(outcome.status == 0, outcome.output);
    check_contains(outcome.output, {greeting});
    return true;
}

int run_scenario(std::string_view name) try {
    alarm(time_limit_seconds);
    require(scenarios().contains(name), "there is no such scenario");
    scenarios().at(name)();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

ProcessSize process_size() {
    ProcessSize pages;
    std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return {pages.mapped * page, pages.resident * page};
}

} // namespace conformance
