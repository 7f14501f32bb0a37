#include "translator.hpp"

#include "wave.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace accel::testing::engine {
namespace {

constexpr std::size_t longest_encoding = 16;

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

// tinygrad obeys dozens of plainly named variables, such as DEBUG, so the worker gets few of ours.
std::vector<std::string> worker_environment() {
    std::vector<std::string> entries{"CC=" ACCEL_EMULATOR_CLANG};
    for (const char* name : {"PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "ACCEL_AMD_EMULATOR"}) {
        if (const char* value = std::getenv(name)) {
            entries.push_back(std::string(name) + "=" + value);
        }
    }
    return entries;
}

Handler handler_named(const std::string& name) {
    for (const auto handlers :
         {control_handlers(), float_handlers(), formula_handlers(), integer_handlers(),
          lane_handlers(), matrix_handlers(), memory_handlers()}) {
        const auto found = std::ranges::find(handlers, name, &NamedHandler::name);
        if (found != handlers.end()) {
            return found->handler;
        }
    }
    return nullptr;
}

[[noreturn]] void worker_died() {
    throw Fault("could not be translated: the worker has ended, and may have said why above");
}

} // namespace

Translator::Translator(const std::string& python, const std::string& worker,
                       const std::string& processor) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot create a socket");
    }
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    // Whoever reads the program's output must not have to wait for the worker to close it too.
    ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    std::vector<std::string> command{python, "-I", "-B", worker, processor};
    std::vector<std::string> environment = worker_environment();
    pid_t process = 0;
    const int code =
        ::posix_spawnp(&process, python.c_str(), &actions, nullptr, null_terminated(command).data(),
                       null_terminated(environment).data());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    socket_ = ends[0];
    if (code != 0) {
        throw std::system_error(code, std::generic_category(), "cannot start " + python);
    }
}

const Instruction& Translator::translate(std::span<const std::byte> code,
                                         std::uint32_t wave_width) {
    std::string request(1 + longest_encoding, '\0');
    request[0] = static_cast<char>(wave_width);
    std::memcpy(&request[1], code.data(), std::min(code.size(), longest_encoding));

    const std::lock_guard lock(mutex_);
    // No instruction is the start of a longer one.
    for (std::size_t size = 4; size <= longest_encoding; size += 4) {
        if (const auto found = known_.find(request.substr(0, 1 + size)); found != known_.end()) {
            return found->second;
        }
    }
    Instruction instruction = ask_worker(request);
    instruction.wave_width = wave_width;
    request.resize(1 + instruction.encoding.size());
    return known_.emplace(request, std::move(instruction)).first->second;
}

/// worker/__main__.py describes the messages.
Instruction Translator::ask_worker(const std::string& request) {
    if (::send(socket_, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
        worker_died();
    }
    if (const std::string refusal = receive(); !refusal.empty()) {
        throw Fault("reached an instruction that the emulator lacks: " + refusal);
    }
    Instruction instruction;
    instruction.name = receive();
    instruction.encoding = receive();
    std::uint8_t count = 0;
    receive_into(&count, 1);
    std::generate_n(std::back_inserter(instruction.steps), count, [&] { return receive_step(); });
    if (std::ranges::count(instruction.steps, nullptr, &Step::handler) != 0) {
        throw Fault("reached an instruction that the emulator lacks: " + instruction.name);
    }
    return instruction;
}

Step Translator::receive_step() {
    Step step{};
    step.handler = handler_named(receive());
    std::memcpy(static_cast<StepFields*>(&step), receive().data(), sizeof(StepFields));
    const std::string formula = receive();
    step.formula.resize(formula.size() / sizeof(Operation));
    formula.copy(reinterpret_cast<char*>(step.formula.data()), formula.size());
    if (const std::string code = receive(); !code.empty()) {
        step.routine = make_executable(code);
    }
    return step;
}

std::string Translator::receive() {
    std::uint32_t size = 0;
    receive_into(&size, sizeof size);
    std::string bytes(size, '\0');
    receive_into(bytes.data(), size);
    return bytes;
}

void Translator::receive_into(void* place, std::size_t bytes) const {
    // A queue's thread blocks signals, so nothing interrupts this.
    if (bytes != 0 && ::recv(socket_, place, bytes, MSG_WAITALL) != static_cast<ssize_t>(bytes)) {
        worker_died();
    }
}

Routine Translator::make_executable(const std::string& code) {
    Routine& routine = routines_[code];
    if (routine == nullptr) {
        void* place = ::mmap(nullptr, code.size(), PROT_READ | PROT_WRITE | PROT_EXEC,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (place == MAP_FAILED) {
            throw std::bad_alloc();
        }
        code.copy(static_cast<char*>(place), code.size());
        routine = reinterpret_cast<Routine>(place);
    }
    return routine;
}

} // namespace accel::testing::engine
