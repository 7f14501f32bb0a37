// Causing failures, and the calls that must return a failure to its author.
#include "worker.hpp"

#include <stdexcept>

namespace model {

void Worker::fail_in_stream() {
    const auto shared = random_.pick(world_.streams).get();
    const Region to = any_region();
    const bool in_callback = random_.one_in(5);
    if (shared->has_failure.exchange(true)) {
        return;
    }
    const Ticket ticket = world_.ledger.issue(number_);
    open_failures_.push_back({ticket, shared});
    if (in_callback) {
        call_back(shared->stream,
                  [ticket] { throw std::runtime_error("ticket " + std::to_string(ticket)); });
    } else {
        const RegionLock lock(to);
        must(launch<spoil>(shared->stream, Threads{1}, to.view, ticket));
        to.spoil(ticket);
    }
}

void Worker::fail_in_run() {
    const Region to = any_region();
    const Ticket ticket = world_.ledger.issue(number_);
    const RegionLock lock(to);
    expect(attempt([&] { return run<spoil>(world_.device, Threads{1}, to.view, ticket); }) ==
               ticket,
           "a run did not return its own panic");
    to.spoil(ticket);
}

void Worker::wait_on_stream() {
    // A thread prefers a stream on which it has failed, which lets that stream fail again.
    auto shared = random_.pick(world_.streams).get();
    if (const auto failed = open_failures_.empty() ? nullptr : open_failures_[0].stream.lock()) {
        shared = failed;
    }
    attempt([&] { return shared->stream.wait(); });
    settle_failures(shared.get());
}

void Worker::wait_on_device() {
    insist([&] { return world_.device.wait(); });
    settle_failures(nullptr);
}

void Worker::settle_failures(const SharedStream* waited) {
    std::erase_if(open_failures_, [&](const OpenFailure& failure) {
        const auto shared = failure.stream.lock();
        if (waited != nullptr && waited != shared.get()) {
            return false;
        }
        expect(world_.ledger.author_knows(failure.ticket),
               "a wait did not return the failure of the waiting thread's own work");
        if (shared) {
            shared->has_failure = false;
        }
        return true;
    });
}

void Worker::use_future() {
    // A future stays pending over other operations, so that other calls come between.
    get_future();
    const auto shared = random_.pick(world_.streams).get();
    future_ = {must(shared->stream.future()), std::nullopt};
    for (const OpenFailure& failure : open_failures_) {
        if (failure.stream.lock() == shared) {
            future_->covers = failure.ticket;
        }
    }
}

void Worker::get_future() {
    if (const auto pending = std::exchange(future_, std::nullopt)) {
        attempt([&] { return pending->future.get(); }, true);
        expect(pending->future.is_ready(), "a future is not ready after its get");
        expect(!pending->covers || world_.ledger.author_knows(*pending->covers),
               "a future did not return the failure of its maker's work");
    }
}

} // namespace model
