// Operations that race, with no lock of the test's. Each treats all of a buffer's elements alike,
// so they stay equal in any serial order, and come apart if two operations overlap.
#include "worker.hpp"

#include <cstring>

namespace model {

void Worker::populate_racing() {
    const u32 size = world_.sizes.racing;
    for (std::size_t i = 0; const Memory memory : {Memory::device, Memory::pinned}) {
        Counter& counter = world_.counters.at(i);
        counter.values = must(world_.device.allocate<u32>(size, memory));
        counter.increment = must(Graph::record(world_.device, [&](Stream& recording) {
            return launch<count>(recording, Threads{size}, counter.values);
        }));
        world_.uniform.at(i++) = must(world_.device.allocate<u32>(size, memory));
    }
}

void Worker::increment_counter() {
    Counter& counter = random_.pick(world_.counters);
    const Threads threads{counter.values.size()};
    const auto stream = stream_or_blocking();
    const bool by_graph = random_.one_in(4);
    ++counter.begun;
    if (stream) {
        must(by_graph ? counter.increment->launch(*stream)
                      : launch<count>(*stream, threads, counter.values));
    } else {
        attempt([&] {
            return by_graph ? counter.increment->run()
                            : run<count>(world_.device, threads, counter.values);
        });
    }
    ++counter.returned;
}

void Worker::read_counter() { check_counter(random_.pick(world_.counters)); }

void Worker::check_counter(Counter& counter) {
    const u32 least = counter.returned;
    const u32 value = common_value(counter.values);
    const u32 most = counter.begun;
    if (value < least || value > most) {
        violation("a counter is at " + std::to_string(value) + " after " + std::to_string(least) +
                  " to " + std::to_string(most) + " increments");
    }
}

void Worker::overwrite_uniform() {
    const View<u32>& to = random_.pick(world_.uniform);
    const auto stream = stream_or_blocking();
    const u32 way = random_.below(3);
    const u32 value = random_.next();
    if (way == 0) {
        must(stream ? fill(*stream, to, value) : fill(to, value));
    } else if (way == 1) {
        const Values values(to.size(), value);
        insist([&] { return stream ? copy(*stream, values, to) : copy(values, to); });
    } else {
        const View<u32>& from = random_.pick(world_.counters).values;
        insist([&] { return stream ? copy(*stream, from, to) : copy(from, to); });
    }
}

void Worker::read_uniform() { common_value(random_.pick(world_.uniform)); }

u32 Worker::common_value(const View<u32>& view) {
    const Values values = read(view);
    // This compares each element with the next, and is quick in a build without optimisation.
    expect(std::memcmp(values.data(), &values[1], (values.size() - 1) * sizeof(u32)) == 0,
           "the elements of a buffer differ, so two operations on it overlapped");
    return values[0];
}

} // namespace model
