#include "runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <span>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

constexpr unsigned row_time_limit_seconds = 60;

void print_row(std::FILE* table, const Row& row, const Comparison& result) {
    fmt::print(table, "{:<26} {:>9.5g} {:>5.1f}% {:>9.5g} {:>5.1f}%  {:<5} {:>8.3f} {:>6}  {}{}\n",
               row.name, result.accel.median, 100 * result.accel.spread, result.peer.median,
               100 * result.peer.spread, result.unit, result.speedup, row.goal,
               result.speedup < row.goal ? "MISSED " : "", result.note);
}

struct Measured {
    const Row* row;
    double speedup;
};

/// Adds the geometric mean and the slowest row, if all of the family's rows were measured.
void summarise_family(std::vector<Measured> rows, std::FILE* table, Outcome& outcome) {
    std::erase_if(rows, [](const Measured& each) { return each.row->family == nullptr; });
    if (rows.empty() || rows.size() != rows[0].row->family->size) {
        return;
    }
    const Family& family = *rows[0].row->family;
    const auto report = [&](const char* what, double speedup, double goal,
                            const std::string& note) {
        const std::string name = fmt::format("{}/{}", family.name, what);
        fmt::print(table, "{:<26} {:>49.3f} {:>6}  {}{}\n", name, speedup, goal,
                   speedup < goal ? "MISSED " : "", note);
        outcome.json.push_back(fmt::format(R"({{"name": "{}", "speedup": {:.6g}, "note": "{}"}})",
                                           name, speedup, note));
    };
    double logarithms = 0;
    for (const Measured& each : rows) {
        logarithms += std::log(each.speedup);
    }
    report("mean", std::exp(logarithms / static_cast<double>(rows.size())), family.mean_goal,
           fmt::format("geometric, of {} rows", rows.size()));
    const Measured slowest = std::ranges::min(rows, {}, &Measured::speedup);
    report("slowest", slowest.speedup, family.slowest_goal, slowest.row->name);
}

/// Sends a line for each row that ends well: its speedup and JSON, or nothing if it was skipped.
int run_as_child(std::span<const Row> rows, std::FILE* table, int pipe) {
    for (const Row& row : rows) {
        alarm(row_time_limit_seconds);
        std::string line;
        try {
            const Comparison result = row.measure();
            print_row(table, row, result);
            std::fflush(table);
            require(result.holds, result.note);
            line = fmt::format(
                R"({} {{"name": "{}", "accel": {:.6g}, "peer": {:.6g}, "unit": "{}", "speedup": {:.6g}}})",
                result.speedup, row.name, result.accel.median, result.peer.median, result.unit,
                result.speedup);
        } catch (const Skipped& reason) {
            fmt::print(table, "{:<26} skipped: {}\n", row.name, reason.what());
            std::fflush(table);
        } catch (const std::exception& error) {
            fmt::print(stderr, "{:<26} FAILED: {}\n", row.name, error.what());
            return 1;
        }
        dprintf(pipe, "%s\n", line.c_str());
    }
    return 0;
}

/// Returns how many of the rows are settled, which is at least one.
std::size_t run_some(std::span<const Row> rows, std::FILE* table, Outcome& outcome,
                     std::vector<Measured>& measured) {
    int ends[2];
    require(pipe(ends) == 0, "cannot create a pipe");
    std::fflush(nullptr);
    const pid_t child = fork();
    require(child >= 0, "cannot start a process");
    if (child == 0) {
        _exit(run_as_child(rows, table, ends[1]));
    }
    close(ends[1]);
    std::FILE* lines = fdopen(ends[0], "r");
    require(lines != nullptr, "cannot read a pipe");
    std::size_t done = 0;
    for (char line[512]; std::fgets(line, sizeof line, lines) != nullptr; ++done) {
        if (line[0] != '\n') {
            char* space = nullptr;
            measured.push_back({&rows[done], std::strtod(line, &space)});
            outcome.json.emplace_back(space + 1, std::strlen(space + 1) - 1);
        }
    }
    std::fclose(lines);
    int status = 0;
    waitpid(child, &status, 0);
    if (done == rows.size()) {
        return done;
    }
    if (WIFSIGNALED(status)) {
        fmt::print(stderr, "{:<26} FAILED: {}\n", rows[done].name,
                   WTERMSIG(status) == SIGALRM ? "it ran out of time"
                                               : strsignal(WTERMSIG(status)));
    }
    ++outcome.failures;
    return done + 1;
}

} // namespace

Outcome run_groups(const std::vector<Group>& groups, std::FILE* table) {
    fmt::print(table, "{:<26} {:>9} {:>6} {:>9} {:>6}  {:<5} {:>8} {:>6}\n", "name", "accel",
               "spread", "peer", "spread", "unit", "speedup", "goal");
    Outcome outcome;
    for (std::span<const Row> rows : groups) {
        std::vector<Measured> measured;
        while (!rows.empty()) {
            rows = rows.subspan(run_some(rows, table, outcome, measured));
        }
        summarise_family(std::move(measured), table, outcome);
    }
    return outcome;
}

} // namespace bench
