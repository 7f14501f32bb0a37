// Which threads are told of a failure, as docs/guarantees.md states it. The author of a failure is
// the thread that enqueued the work.
#include "error_rule.hpp"

#include <condition_variable>
#include <future>
#include <mutex>

namespace conformance {
namespace {

/// One other thread, which makes the calls that it is handed while the test waits.
class OtherThread {
public:
    OtherThread() = default;
    OtherThread(const OtherThread&) = delete;
    OtherThread& operator=(const OtherThread&) = delete;
    ~OtherThread() {
        hand_over({});
        thread_.join();
    }

    Result<> operator()(const std::function<Result<>()>& call) {
        Task task(call);
        auto outcome = task.get_future();
        hand_over(std::move(task));
        return outcome.get();
    }

private:
    using Task = std::packaged_task<Result<>()>;

    void hand_over(Task task) {
        const std::lock_guard lock(mutex_);
        next_ = std::move(task);
        changed_.notify_one();
    }

    /// An empty task ends the thread.
    void serve() {
        for (;;) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return next_.has_value(); });
            Task task = *std::exchange(next_, std::nullopt);
            lock.unlock();
            if (!task.valid()) {
                return;
            }
            task();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Task> next_;
    std::thread thread_{[this] { serve(); }};
};

TEST_CASE("error rule: the author is told even if another thread was first, and nobody else is") {
    const Stream stream = new_stream();
    auto data = zeros<int>(4);
    const std::function<Result<>()> calls[] = {wait_on_device, [&] { return stream.wait(); },
                                               [&] { return without_value(data.download()); }};
    OtherThread first;
    OtherThread second;
    int number = 0;
    for (const auto& theirs : calls) {
        for (const auto& mine : calls) {
            INFO("their call ", &theirs - calls, " and the author's ", &mine - calls);
            must(spoil(stream, ++number, data));
            told(first(theirs), number);
            must(first(mine));
            must(second(mine));
            told(mine(), number);
            must(theirs());
            must(first(theirs));
        }
    }
    must(device().wait());
}

TEST_CASE("error rule: once the author has been told, nobody else is") {
    const Stream stream = new_stream();
    auto data = zeros<int>(4);
    OtherThread author;
    must(author([&] { return spoil(stream, 1, data); }));
    told(author([&] { return stream.wait(); }), 1);
    must(data.download());
    must(device().wait());
    must(author(wait_on_device));
}

TEST_CASE("error rule: the author of a callback that threw is told too") {
    const Stream stream = new_stream();
    must(stream.then([] { throw std::runtime_error("out of paper"); }));
    refused(OtherThread()(wait_on_device), ErrorKind::callback, {"out of paper"});
    refused(stream.wait(), ErrorKind::callback, {"out of paper"});
    must(device().wait());
}

TEST_CASE("error rule: a failure outlives its author, and a new thread is not taken for it") {
    const Stream stream = new_stream();
    must(OtherThread()([&] { return spoil(stream, 1); }));
    told(stream.wait(), 1);
    // The system is likely to give this thread the identity of the one that has ended.
    must(OtherThread()(wait_on_device));
    must(device().wait());
}

TEST_CASE("error rule: a future's get counts for its maker and for its caller") {
    const Stream stream = new_stream();
    OtherThread other;
    must(spoil(stream, 1));
    const Future future = must(stream.future());
    told(other([&] { return future.get(); }), 1);
    must(other(wait_on_device));
    must(device().wait());
}

TEST_CASE("error rule: a future covers its maker's failure across another thread's wait") {
    const Stream stream = new_stream();
    OtherThread other;
    must(spoil(stream, 1));
    told(other([&] { return stream.wait(); }), 1);
    told(must(stream.future()).get(), 1);

    must(spoil(stream, 2));
    must(other([&] { return without_value(stream.future()); }));
    told(must(stream.future()).get(), 2);
    must(other(wait_on_device));
    must(device().wait());
}

TEST_CASE("error rule: no author misses its failure while other threads wait on everything") {
    constexpr int authors = 4;
    const int rounds = static_cast<int>(scaled(200, 60, 4));
    const Stream shared = new_stream();
    std::atomic<int> working = authors;
    std::atomic<int> missed = 0;
    on_threads(authors + 1, [&](int thread) {
        if (thread == authors) {
            while (working > 0) {
                static_cast<void>(device().wait());
                std::this_thread::yield();
            }
            return;
        }
        // The count falls however this thread ends, so that the waiting one ends too.
        const std::shared_ptr<void> leave(nullptr, [&](void*) { --working; });
        const Stream own = new_stream();
        auto data = zeros<int>(4);
        for (int round = 0; round < rounds; ++round) {
            const int number = thread * rounds + round;
            must(spoil(own, number, data));
            told(round % 2 == 0 ? own.wait() : without_value(data.download()), number);
            must(own.wait());
            told(run<kernels::fail_at>(device(), Threads{1}, 0, kernels::Failure::panic, number,
                                       data),
                 number);
            // Here the error may name an earlier failure of another thread, and count this one.
            must(spoil(shared, number));
            missed += (round % 2 == 0 ? shared.wait() : must(shared.future()).get()) ? 1 : 0;
        }
    });
    CHECK(missed == 0);
    must(device().wait());
}

} // namespace
} // namespace conformance
