#include "runner.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <span>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

constexpr unsigned row_time_limit_seconds = 60;

void print_row(std::FILE* table, const Row& row, const Comparison& result) {
    fmt::print(table, "{:<18} {:>9.5g} {:>5.1f}% {:>9.5g} {:>5.1f}%  {:<5} {:>8.3f} {:>6}  {}{}\n",
               row.name, result.accel.median, 100 * result.accel.spread, result.peer.median,
               100 * result.peer.spread, result.unit, result.speedup, row.goal,
               result.speedup < row.goal ? "MISSED " : "", result.note);
}

/// Sends a line for each row that ends well: its JSON, or nothing if it was skipped.
int run_as_child(std::span<const Row> rows, std::FILE* table, int pipe) {
    for (const Row& row : rows) {
        alarm(row_time_limit_seconds);
        std::string json;
        try {
            const Comparison result = row.measure();
            print_row(table, row, result);
            std::fflush(table);
            require(result.holds, result.note);
            json = fmt::format(
                R"({{"name": "{}", "accel": {:.6g}, "peer": {:.6g}, "unit": "{}", "speedup": {:.6g}}})",
                row.name, result.accel.median, result.peer.median, result.unit, result.speedup);
        } catch (const Skipped& reason) {
            fmt::print(table, "{:<18} skipped: {}\n", row.name, reason.what());
            std::fflush(table);
        } catch (const std::exception& error) {
            fmt::print(stderr, "{:<18} FAILED: {}\n", row.name, error.what());
            return 1;
        }
        dprintf(pipe, "%s\n", json.c_str());
    }
    return 0;
}

/// Returns how many of the rows are settled, which is at least one.
std::size_t run_some(std::span<const Row> rows, std::FILE* table, Outcome& outcome) {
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
            outcome.json.emplace_back(line, std::strlen(line) - 1);
        }
    }
    std::fclose(lines);
    int status = 0;
    waitpid(child, &status, 0);
    if (done == rows.size()) {
        return done;
    }
    if (WIFSIGNALED(status)) {
        fmt::print(stderr, "{:<18} FAILED: {}\n", rows[done].name,
                   WTERMSIG(status) == SIGALRM ? "it ran out of time"
                                               : strsignal(WTERMSIG(status)));
    }
    ++outcome.failures;
    return done + 1;
}

} // namespace

Outcome run_groups(const std::vector<Group>& groups, std::FILE* table) {
    fmt::print(table, "{:<18} {:>9} {:>6} {:>9} {:>6}  {:<5} {:>8} {:>6}\n", "name", "accel",
               "spread", "peer", "spread", "unit", "speedup", "goal");
    Outcome outcome;
    for (std::span<const Row> rows : groups) {
        while (!rows.empty()) {
            rows = rows.subspan(run_some(rows, table, outcome));
        }
    }
    return outcome;
}

} // namespace bench
