// `accel selftest`: whether a device works, in a report for a bug tracker.
#include "../commands.hpp"
#include "../text.hpp"
#include "base/errors.hpp"
#include "child.hpp"
#include "steps.hpp"

#include <accel/accel.hpp>

#include <sys/utsname.h>

#include <algorithm>
#include <sstream>

namespace accel::tool {
namespace {

// The child's messages. One of these two ends each step, and any other topic is a fact.
constexpr std::string_view passed = "passed";
constexpr std::string_view failed = "failed";

struct StepReport {
    std::string name;
    std::string_view status = "not run";
    std::string detail = {};
};

struct Report {
    std::vector<Message> facts;
    std::vector<StepReport> steps;
    std::string output;

    [[nodiscard]] const StepReport* first_failure() const {
        const auto found = std::ranges::find_if(steps, [](auto& s) { return s.status != passed; });
        return found != steps.end() ? &*found : nullptr;
    }
};

void tell_outcome(const Tell& tell, const Result<std::string>& outcome) {
    tell({std::string(outcome ? passed : failed),
          outcome ? outcome.value() : outcome.error().message()});
}

/// Every backend, since a GPU that was not found is the likeliest surprise.
void tell_backends(const Tell& tell) {
    for (const BackendInfo& backend : Device::backends()) {
        std::string text = backend.version.empty() ? "" : "driver " + backend.version + ", ";
        text += fmt::format("{} found", backend.devices.size());
        tell({to_string(backend.backend),
              backend.problem.empty() ? text : text + ": " + backend.problem});
    }
}

void run_steps(const std::string& name, const Tell& tell) {
    tell_backends(tell);
    const Result<Device> device = name.empty() ? Device::open() : Device::open(name);
    if (!device) {
        tell_outcome(tell, device.error());
        return;
    }
    const DeviceInfo& info = device.value().info();
    tell({"device",
          fmt::format("{} ({}), {}, {} compute units, wave size {}", info.name, info.architecture,
                      detail::size_text(info.memory), info.compute_units, info.wave_size)});
    tell_outcome(tell, info.id);
    for (const Step& step : device_steps()) {
        tell_outcome(tell, detail::without_throwing([&] { return step.run(device.value()); }));
    }
}

Report report_of(ChildOutcome outcome) {
    utsname system{};
    ::uname(&system);
    Report report;
    report.facts = {{"accel", ACCEL_TOOL_VERSION},
                    {"system", fmt::format("{} {} {}", &system.sysname[0], &system.release[0],
                                           &system.machine[0])}};
    report.steps.push_back({"open"});
    for (const Step& step : device_steps()) {
        report.steps.push_back({step.name});
    }
    report.steps.push_back({"exit"});

    auto current = report.steps.begin();
    for (Message& message : outcome.messages) {
        if (message.topic == passed || message.topic == failed) {
            current->status = message.topic == passed ? passed : failed;
            current++->detail = std::move(message.text);
        } else {
            report.facts.push_back(std::move(message));
        }
    }
    StepReport& last = report.steps.front().status == failed ? report.steps.back() : *current;
    if (outcome.end != ChildOutcome::End::exited) {
        last.status = outcome.end == ChildOutcome::End::timed_out ? "timed out" : "crashed";
        last.detail = std::move(outcome.cause);
    } else if (&last != &report.steps.back()) {
        last.status = "crashed";
        last.detail = "the process exited in the middle of it";
    } else {
        last.status = passed;
    }
    report.output = std::move(outcome.output);
    return report;
}

std::string report_text(const Report& report) {
    std::string text;
    for (const auto& [topic, fact] : report.facts) {
        text += fmt::format("{:<8}{}\n", topic, printable(fact));
    }
    text += '\n';
    for (const StepReport& step : report.steps) {
        const std::string line =
            fmt::format("{:<12}{:<11}{}", step.name, step.status, printable(step.detail));
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    if (!report.output.empty()) {
        text += "\nThe driver wrote:\n";
        std::istringstream lines(report.output);
        for (std::string line; std::getline(lines, line);) {
            text += "    " + printable(line) + '\n';
        }
    }
    const StepReport* failure = report.first_failure();
    return text + (failure == nullptr
                       ? "\nAll steps passed.\n"
                       : fmt::format("\nThe step '{}' {}.\n", failure->name, failure->status));
}

std::string report_json(const Report& report) {
    const auto fact = [](const Message& message) {
        return Json::object({{"name", message.topic}, {"value", message.text}});
    };
    const auto step = [](const StepReport& each) {
        return Json::object(
            {{"name", each.name}, {"status", each.status}, {"detail", each.detail}});
    };
    const StepReport* failure = report.first_failure();
    return Json::object({{"passed", failure == nullptr},
                         {"failed_step", failure != nullptr ? Json(failure->name) : Json::null()},
                         {"facts", Json::array(report.facts, fact)},
                         {"steps", Json::array(report.steps, step)},
                         {"driver_output", report.output}})
        .line();
}

} // namespace

Result<Verdict> selftest(const std::string& device, double seconds, Style style) {
    ACCEL_TRY(auto outcome, run_in_child([&](const Tell& tell) { run_steps(device, tell); },
                                         std::chrono::duration<double>(seconds)));
    const Report report = report_of(std::move(outcome));
    return Verdict{style == Style::json ? report_json(report) : report_text(report),
                   report.first_failure() == nullptr};
}

} // namespace accel::tool
