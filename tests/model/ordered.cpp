// Operations whose order the test fixes. Each holds its segments' locks for the length of one call,
// and most calls only enqueue. The work itself overlaps, and only accel keeps it in that order.
#include "worker.hpp"

namespace model {

std::shared_ptr<ModelledBuffer> Worker::new_buffer() {
    const auto buffer = std::make_shared<ModelledBuffer>();
    buffer->memory = any_memory();
    Values values(std::size_t{ModelledBuffer::segment_count} * world_.sizes.segment);
    const u32 way = random_.below(4);
    if (way == 0) {
        buffer->whole = must(world_.device.allocate<u32>(values.size(), buffer->memory));
    } else if (way == 1) {
        buffer->whole = must(any_stream().allocate<u32>(values.size(), buffer->memory));
    } else if (way == 2) {
        values = random_values(values.size());
        buffer->whole = must(world_.device.upload(values, buffer->memory));
    } else {
        // The memory may still be in use on the first stream, which the second must wait for.
        values.assign(values.size(), random_.next());
        buffer->whole =
            must(any_stream().allocate<u32>(values.size(), uninitialized, buffer->memory));
        must(fill(any_stream(), buffer->whole, values[0]));
    }
    Region{buffer, buffer->segments, buffer->whole}.assign(values);
    return buffer;
}

std::shared_ptr<RecordedGraph> Worker::new_graph() {
    const std::pair regions = two_regions();
    const Region& from = regions.first;
    const Region& to = regions.second;
    const u32 ingredient = random_.next();
    const bool has_callback = random_.one_in(3);
    const auto body = [&](Stream& recording) -> Result<> {
        ACCEL_TRY(launch<stir>(recording, Threads{to.view.size()}, to.view, ingredient));
        if (has_callback) {
            ACCEL_TRY(recording.then([&calls = world_.callbacks_run] { ++calls; }));
        }
        return launch<blend>(recording, Threads{to.view.size()}, from.view, to.view);
    };
    return std::make_shared<RecordedGraph>(RecordedGraph{must(Graph::record(world_.device, body)),
                                                         from, to, ingredient, has_callback});
}

void Worker::replace_buffer() { random_.pick(world_.buffers).replace(new_buffer()); }

void Worker::replace_graph() { random_.pick(world_.graphs).replace(new_graph()); }

void Worker::fill_region() {
    const Region to = any_region();
    const auto stream = stream_or_blocking();
    const u32 value = random_.next();
    const RegionLock lock(to);
    must(stream ? fill(*stream, to.view, value) : fill(to.view, value));
    to.assign(Values(to.view.size(), value));
}

void Worker::upload_region() {
    const Region to = any_region();
    const auto stream = stream_or_blocking();
    Values values = random_values(to.view.size());
    const RegionLock lock(to);
    insist([&] { return stream ? copy(*stream, values, to.view) : copy(values, to.view); });
    to.assign(values);
    // The copy has finished with plain host memory, even in a stream.
    std::ranges::fill(values, 0U);
}

void Worker::copy_region() {
    const std::pair regions = two_regions();
    const Region& from = regions.first;
    const Region& to = regions.second;
    const auto stream = stream_or_blocking();
    const RegionLock lock(from, to);
    if (stream) {
        must(copy(*stream, from.view, to.view));
    } else {
        insist([&] { return copy(from.view, to.view); });
        world_.ledger.note_read(number_, from.predicted().causes);
    }
    to.copy_from(from);
}

void Worker::stir_region() {
    const Region to = any_region();
    const auto stream = stream_or_blocking();
    const Threads threads{to.view.size()};
    const u32 ingredient = random_.next();
    const RegionLock lock(to);
    // A run that returns an inherited failure has still run its kernel.
    to.stir(ingredient);
    if (stream) {
        must(launch<stir>(*stream, threads, to.view, ingredient));
    } else if (!attempt([&] { return run<stir>(world_.device, threads, to.view, ingredient); })) {
        world_.ledger.note_read(number_, to.predicted().causes);
    }
}

void Worker::blend_regions() {
    const auto [from, to] = two_regions();
    const Stream stream = any_stream();
    Tickets causes;
    {
        const RegionLock lock(from, to);
        must(launch<blend>(stream, Threads{to.view.size()}, from.view, to.view));
        to.blend_from(from);
        causes = to.predicted().causes;
    }
    if (random_.one_in(6)) {
        insist([&] { return stream.wait(); });
        world_.ledger.note_read(number_, causes);
    }
}

void Worker::stir_on_host() {
    const Region to = any_region();
    if (to.buffer->memory == Memory::device) {
        return;
    }
    const u32 ingredient = random_.next();
    const RegionLock lock(to);
    insist([&]() -> Result<> {
        ACCEL_TRY(const std::span<u32> values, to.view.host_span());
        for (u32& value : values) {
            value = stirred(value, ingredient);
        }
        return success();
    });
    to.stir(ingredient);
    world_.ledger.note_read(number_, to.predicted().causes);
}

void Worker::replay_graph() {
    const auto recorded = random_.pick(world_.graphs).get();
    const auto stream = stream_or_blocking();
    const RegionLock lock(recorded->from, recorded->to);
    recorded->to.stir(recorded->ingredient);
    recorded->to.blend_from(recorded->from);
    world_.callbacks_enqueued += recorded->has_callback ? 1 : 0;
    if (stream) {
        must(recorded->graph.launch(*stream));
    } else if (!attempt([&] { return recorded->graph.run(); })) {
        world_.ledger.note_read(number_, recorded->to.predicted().causes);
    }
}

void Worker::download_region() {
    const Region from = any_region();
    const RegionLock lock(from);
    compare(from.view, from.predicted());
}

void Worker::take_snapshot() {
    if (snapshots_.size() == 4) {
        check_snapshots();
    }
    const Region from = any_region();
    const Stream stream = any_stream();
    const View<u32> to = must(stream.allocate<u32>(from.view.size(), uninitialized, any_memory()));
    const RegionLock lock(from);
    must(copy(stream, from.view, to));
    snapshots_.push_back({to, from.predicted()});
}

void Worker::check_snapshots() {
    for (const Snapshot& snapshot : std::exchange(snapshots_, {})) {
        compare(snapshot.view, snapshot.predicted);
    }
}

void Worker::compare(const View<u32>& view, const Prediction& predicted) {
    const Values values = read(view);
    world_.ledger.note_read(number_, predicted.causes);
    const auto [got, wanted] = std::ranges::mismatch(values, predicted.values);
    if (got != values.end()) {
        violation("element " + std::to_string(got - values.begin()) + " of " +
                  std::to_string(values.size()) + " is " + std::to_string(*got) +
                  ", and the model has " + std::to_string(*wanted));
    }
}

} // namespace model
