// Streams, events and graphs. Each stream has a thread that runs its steps in order.
#include "machine.hpp"

#include "base/threads.hpp"

#include <cstdio>
#include <utility>

namespace accel::standin {
namespace {

Result<> nothing() { return success(); }

} // namespace

void Machine::serve(Stream& stream) {
    const std::lock_guard lock(mutex_);
    DeviceState& owner = state(stream.device);
    while (true) {
        changed_.wait(mutex_, [&] {
            if (stream.steps.empty()) {
                return stream.ended;
            }
            const auto& ready = stream.steps.front()->work.ready;
            return !torn_down_ && (!ready || ready());
        });
        if (stream.steps.empty()) {
            return;
        }
        const auto step = stream.steps.front();
        if (step->work.is_callback) {
            forget_finished_work();
        }
        if (step->work.is_callback || !owner.lost) {
            if (const auto ran = unlocked(step->work.run); !ran) {
                std::fprintf(stderr, "stand-in driver: device %d faulted: %s\n", stream.device,
                             ran.error().message().c_str());
                owner.lost = true;
            }
        }
        step->work.run = nullptr;
        step->work.ready = nullptr;
        step->done = true;
        step->done_at = std::chrono::steady_clock::now();
        stream.steps.pop_front();
        changed_.notify_all();
    }
}

std::shared_ptr<Step> Machine::enqueue(Stream& stream, Work work) {
    if (stream.capture) {
        stream.capture->push_back(std::move(work));
        return nullptr;
    }
    auto step = std::make_shared<Step>(Step{std::move(work)});
    if (!step->work.uses.empty()) {
        pending_.push_back(step);
    }
    stream.steps.push_back(step);
    changed_.notify_all();
    return step;
}

void Machine::forget_finished_work() {
    std::erase_if(pending_, [](const auto& step) { return step->done; });
}

void Machine::finish(const std::shared_ptr<Step>& step, bool block) {
    if (step && !step->done && !block) {
        throw Refusal{not_ready};
    }
    changed_.wait(mutex_, [&] { return !step || step->done; });
    forget_finished_work();
    (void)device();
}

void Machine::finish_device() {
    std::vector<std::shared_ptr<Step>> last_steps;
    for (const auto& [handle, object] : objects_) {
        const auto* stream = dynamic_cast<const Stream*>(object.get());
        if (stream != nullptr && stream->device == current() && !stream->steps.empty()) {
            last_steps.push_back(stream->steps.back());
        }
    }
    for (const auto& step : last_steps) {
        changed_.wait(mutex_, [&] { return step->done; });
    }
}

std::shared_ptr<Stream> Machine::stream_at(void* handle) {
    if (handle != nullptr) {
        return get<Stream>(handle);
    }
    std::shared_ptr<Stream>& stream = state(device()).default_stream;
    if (!stream) {
        stream = std::make_shared<Stream>();
        stream->noun = Stream::name;
        stream->device = device();
        detail::start_thread("standin-stream", [this, self = stream.get()] {
            serve(*self);
        }).detach();
    }
    return stream;
}

bool Machine::is_capturing(void* stream) { return stream_at(stream)->capture.has_value(); }

std::shared_ptr<Stream> Machine::live_stream(void* handle) {
    auto stream = stream_at(handle);
    demand(!stream->capture, "the stream is capturing");
    return stream;
}

void* Machine::create_stream(bool non_blocking) {
    demand(non_blocking, "the stream would be ordered against the null stream");
    demand_room();
    const auto stream = std::make_shared<Stream>();
    void* handle = add(stream);
    stream->thread =
        detail::start_thread("standin-stream", [this, self = stream.get()] { serve(*self); });
    return handle;
}

void Machine::destroy_stream(void* stream) {
    const auto queue = live_stream(stream);
    remove<Stream>(stream);
    changed_.notify_all();
    unlocked([&] { queue->thread.join(); });
}

int Machine::device_of_stream(void* stream) const {
    if (stream == nullptr) {
        return current();
    }
    return objects_.contains(stream) ? get_on_any_device<Stream>(stream)->device : -1;
}

void Machine::finish_stream(void* stream, bool block) {
    const auto queue = live_stream(stream);
    finish(queue->steps.empty() ? nullptr : queue->steps.back(), block);
}

void Machine::order_after(void* stream, void* event) {
    const auto queue = live_stream(stream);
    if (const auto step = get_on_any_device<Event>(event)->step) {
        enqueue(*queue, {.run = nothing, .ready = [step] { return step->done; }});
    }
}

void Machine::call_back(void* stream, std::function<void(Code)> callback) {
    const auto queue = live_stream(stream);
    const auto run = [&owner = state(queue->device), callback = std::move(callback)]() -> Result<> {
        in_callback() = true;
        // HIP passes success whatever happened.
        callback(owner.lost && !is_hip() ? illegal_address : ok);
        in_callback() = false;
        return success();
    };
    enqueue(*queue, {.run = run, .is_callback = true});
}

void* Machine::create_event(bool timed) {
    const auto event = std::make_shared<Event>();
    event->timed = timed;
    return add(event);
}

void Machine::record(void* event, void* stream) {
    get<Event>(event)->step = enqueue(*live_stream(stream), {.run = nothing});
    get<Event>(event)->stream = live_stream(stream);
}

void Machine::finish_event(void* event, bool block) {
    // A copy, since another thread may record the event again during the wait.
    const auto step = get<Event>(event)->step;
    finish(step, block);
}

float Machine::milliseconds_between(void* start, void* end) {
    const auto time_of = [this](void* handle) {
        const auto event = get<Event>(handle);
        if (!event->timed || !event->step) {
            throw Refusal{invalid_handle};
        }
        finish(event->step, false);
        return event->step->done_at;
    };
    return std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
}

void Machine::begin_capture(void* stream, bool relaxed) {
    demand(personality.captures_launches, "this release does not capture module launches");
    demand(relaxed, "a capture that is not relaxed restricts the program's other threads");
    live_stream(stream)->capture.emplace();
}

void* Machine::end_capture(void* stream) {
    const auto queue = stream_at(stream);
    demand(queue->capture.has_value(), "the stream is not capturing");
    const auto graph = std::make_shared<Graph>();
    graph->work = *std::exchange(queue->capture, std::nullopt);
    if (failing_) {
        return nullptr;
    }
    return add(graph);
}

void* Machine::instantiate(void* graph) {
    const auto executable = std::make_shared<Executable>();
    executable->work = get<Graph>(graph)->work;
    return add(executable);
}

void Machine::replay(void* executable, void* stream) {
    const auto graph = get<Executable>(executable);
    const auto queue = live_stream(stream);
    for (Work work : graph->work) {
        for (const auto& used : work.uses) {
            demand(!used->ended, "the graph uses a {} after its end", used->noun);
        }
        work.uses.push_back(graph);
        enqueue(*queue, std::move(work));
    }
    ++control().graph_launches;
}

} // namespace accel::standin
