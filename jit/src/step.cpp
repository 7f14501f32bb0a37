#include "step.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace accel::detail::building {

Step::Step(Strings command, fs::path product)
    : program_(command.front()), product_(std::move(product)), log_(product_.string() + ".log") {
    std::vector<char*> words;
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // The compilers wait for children of their own, whatever this program does with signals.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    const int error = posix_spawn(&process_, words[0], &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw Exception(fail(ErrorKind::io, "cannot run {}: {}", program_,
                             std::generic_category().message(error)));
    }
}

void Step::wait() {
    while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) {
    }
    process_ = 0;
}

std::string Step::finish() {
    wait();
    std::string output = read_whole(log_);
    // A program that ignores SIGCHLD learns no status, so the product has to exist too.
    if (status_ == 0 && fs::exists(product_)) {
        return output;
    }
    if (WIFSIGNALED(status_)) {
        output += to_text("{} was ended by signal {}", program_, WTERMSIG(status_));
    }
    output.erase(output.find_last_not_of('\n') + 1);
    throw Exception(
        Error(ErrorKind::invalid_image, output.empty() ? program_ + " failed" : output));
}

} // namespace accel::detail::building
