// Operations on streams that involve no modelled data: events, callbacks, drops and trims.
#include "worker.hpp"

namespace model {

std::shared_ptr<SharedStream> Worker::new_stream() {
    constexpr std::array priorities{Priority::low, Priority::normal, Priority::high};
    return std::make_shared<SharedStream>(
        must(world_.device.create_stream(random_.pick(priorities))));
}

void Worker::replace_stream() { random_.pick(world_.streams).replace(new_stream()); }

void Worker::order_by_event() {
    const Stream first = any_stream();
    const auto second = stream_or_blocking();
    const auto reached = std::make_shared<std::atomic<bool>>(false);
    // The nap also lets work pile up behind the callback, where unordered work would overtake it.
    call_back(first, [reached, nap = std::chrono::microseconds(random_.below(500))] {
        std::this_thread::sleep_for(nap);
        *reached = true;
    });
    const Event event = must(first.record());
    const auto check = [reached] { expect(*reached, "an event came before its stream's work"); };
    if (must(event.is_done())) {
        check();
    }
    if (second) {
        must(second->wait_for(event));
        call_back(*second, check);
    } else {
        must(event.wait());
        check();
    }
}

void Worker::drop_in_callback() {
    // The buffer has the size of the modelled ones, which get its memory next and would show a
    // write that came too late.
    const std::size_t size = std::size_t{ModelledBuffer::segment_count} * world_.sizes.segment;
    const Stream stream = any_stream();
    View<u32> doomed = must(stream.allocate<u32>(size, any_memory()));
    must(launch<stir>(any_stream(), Threads{size}, doomed, random_.next()));
    call_back(stream, [doomed = std::move(doomed)]() mutable { doomed = {}; });
}

void Worker::trim() { must(world_.device.trim()); }

void Worker::call_back(const Stream& stream, std::function<void()> body) {
    ++world_.callbacks_enqueued;
    must(stream.then([&calls = world_.callbacks_run, body = std::move(body)] {
        ++calls;
        body();
    }));
}

} // namespace model
