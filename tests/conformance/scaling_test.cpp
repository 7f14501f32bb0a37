// How the cost of a call grows with what else is pending. Instructions are counted, not timed.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <csignal>
#include <functional>
#include <future>

#include <ucontext.h>

namespace conformance {
namespace {

constexpr u64 trap_flag = 0x100;
constexpr u64 most_steps = 400'000;
volatile u64 instructions_seen = 0;

/// The instructions that this thread runs in `body`, up to a limit. The processor traps after each.
u64 count_instructions(const std::function<void()>& body) {
    struct sigaction counting{};
    counting.sa_flags = SA_SIGINFO;
    counting.sa_sigaction = [](int, siginfo_t* info, void* context) {
        greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
        // A raised signal starts the stepping, and it ends by itself.
        instructions_seen = info->si_code == SI_TKILL ? 0 : instructions_seen + 1;
        flags =
            instructions_seen < most_steps ? flags | greg_t{trap_flag} : flags & ~greg_t{trap_flag};
    };
    struct sigaction before{};
    REQUIRE(sigaction(SIGTRAP, &counting, &before) == 0);
    std::raise(SIGTRAP);
    body();
    const u64 counted = instructions_seen;
    instructions_seen = most_steps;
    REQUIRE(sigaction(SIGTRAP, &before, nullptr) == 0);
    return counted;
}

bool cannot_count() {
    return skipped(machine() != Machine::cpu || is_sanitized(),
                   "counting needs the CPU backend, without a sanitizer");
}

/// Holds streams without waking their threads, until its end.
class Hold {
public:
    Hold() = default;
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { released_.set_value(); }

    /// Returns once the stream's earlier work has ended.
    void add(const Stream& stream) {
        const auto arrived = std::make_shared<std::atomic<bool>>(false);
        must(stream.then([arrived, signal = signal_] {
            *arrived = true;
            signal.wait();
        }));
        REQUIRE(eventually(*arrived));
    }

private:
    std::promise<void> released_;
    std::shared_future<void> signal_ = released_.get_future();
};

struct StreamCosts {
    u64 launch;
    u64 drop;
};

StreamCosts costs_among(std::size_t stream_count) {
    const auto shared = zeros<int>(1);
    auto exposed = zeros<int>(1);
    std::vector<Stream> streams;
    std::vector<Buffer<int>> outputs;
    Hold hold;
    const auto read_shared = [&] {
        return launch<kernels::add>(streams.back(), Threads{1}, shared, shared, outputs.back());
    };
    for (std::size_t i = 0; i < stream_count; ++i) {
        outputs.push_back(zeros<int>(1));
        hold.add(streams.emplace_back(new_stream()));
        must(read_shared());
    }
    outputs.push_back(zeros<int>(1));
    hold.add(streams.emplace_back(new_stream()));
    must(launch<kernels::iota>(streams.back(), Threads{1}, outputs.back(), 0));
    CHECK(exposed.data() != nullptr);
    // The least of several, since a list may have to grow in one of them.
    u64 launch_cost = most_steps;
    for (int i = 0; i < 3; ++i) {
        launch_cost = std::min(launch_cost, count_instructions([&] { must(read_shared()); }));
    }
    return {launch_cost, count_instructions([&] { exposed = {}; })};
}

TEST_CASE("scaling: among many streams a launch costs the same, and a drop one step for each") {
    if (cannot_count()) {
        return;
    }
    const StreamCosts few = costs_among(30);
    const StreamCosts many = costs_among(300);
    CHECK(many.launch < few.launch * 3 / 2);
    CHECK(many.drop < std::min(few.drop * 20, most_steps));
}

u64 cost_of_get_among_failures(std::size_t count) {
    const Stream stream = new_stream();
    std::vector<Future> futures;
    for (std::size_t i = 0; i < count; ++i) {
        must(launch<kernels::iota>(stream, Threads{1}, Buffer<int>(), 0));
        futures.push_back(must(stream.future()));
    }
    must(must(stream.record()).wait());
    refused(futures[0].get(), ErrorKind::panic);
    bool has_failed = false;
    const u64 cost = count_instructions([&] { has_failed = !futures[1].get(); });
    CHECK(has_failed);
    refused(stream.wait(), ErrorKind::panic);
    return cost;
}

u64 cost_of_get_among_host_functions(std::size_t count) {
    const Stream stream = new_stream();
    auto sums = zeros<u64>(1);
    const auto ask = [&] {
        must(launch<kernels::ask_host>(
            stream, Threads{1}, [](u64, u32) { return u64{1}; }, 1, sums));
    };
    ask();
    const Future first = must(stream.future());
    Hold hold;
    hold.add(stream);
    for (std::size_t i = 0; i < count; ++i) {
        ask();
    }
    must(first.get());
    return count_instructions([&] { must(first.get()); });
}

TEST_CASE("scaling: a future's get costs the same among many failures or host functions") {
    if (cannot_count()) {
        return;
    }
    CHECK(cost_of_get_among_failures(2000) < cost_of_get_among_failures(200) * 3 / 2);
    CHECK(cost_of_get_among_host_functions(2000) < cost_of_get_among_host_functions(200) * 3 / 2);
}

} // namespace
} // namespace conformance
