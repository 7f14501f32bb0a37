#include "worker.hpp"

namespace model {

void Worker::populate() {
    for (auto& slot : world_.streams) {
        slot.replace(new_stream());
    }
    for (auto& slot : world_.buffers) {
        slot.replace(new_buffer());
    }
    for (auto& slot : world_.graphs) {
        slot.replace(new_graph());
    }
    populate_racing();
}

void Worker::work(u32 steps) {
    // Most operations only enqueue, so that much work is pending at any time.
    using Operation = void (Worker::*)();
    static constexpr std::pair<u32, Operation> weighted[] = {
        {14, &Worker::stir_region},    {12, &Worker::blend_regions},
        {6, &Worker::copy_region},     {3, &Worker::fill_region},
        {3, &Worker::upload_region},   {2, &Worker::stir_on_host},
        {5, &Worker::replay_graph},    {6, &Worker::take_snapshot},
        {5, &Worker::download_region}, {2, &Worker::replace_buffer},
        {1, &Worker::replace_graph},   {14, &Worker::increment_counter},
        {3, &Worker::read_counter},    {4, &Worker::overwrite_uniform},
        {2, &Worker::read_uniform},    {6, &Worker::fail_in_stream},
        {1, &Worker::fail_in_run},     {3, &Worker::wait_on_stream},
        {1, &Worker::wait_on_device},  {3, &Worker::use_future},
        {2, &Worker::order_by_event},  {1, &Worker::drop_in_callback},
        {1, &Worker::replace_stream},  {1, &Worker::trim}};
    std::vector<Operation> operations;
    for (const auto& [weight, operation] : weighted) {
        operations.insert(operations.end(), weight, operation);
    }
    for (u32 step = 0; step < steps; ++step) {
        (this->*random_.pick(operations))();
        ++world_.steps_done;
    }
    check_snapshots();
    get_future();
    wait_on_device();
}

void Worker::audit() {
    // Every author has been told of its failures, so nobody else may be.
    must(world_.device.wait());
    for (const auto& slot : world_.buffers) {
        const auto buffer = slot.get();
        const Region all{buffer, buffer->segments, buffer->whole};
        compare(all.view, all.predicted());
    }
    for (Counter& counter : world_.counters) {
        check_counter(counter);
    }
    expect(world_.callbacks_run == world_.callbacks_enqueued, "a callback did not run just once");
}

Memory Worker::any_memory() {
    const bool has_managed = world_.device.info().capabilities.managed_memory;
    const std::array kinds{Memory::device, Memory::device, Memory::pinned,
                           has_managed ? Memory::managed : Memory::device};
    return random_.pick(kinds);
}

Stream Worker::any_stream() { return random_.pick(world_.streams).get()->stream; }

std::optional<Stream> Worker::stream_or_blocking() {
    return random_.one_in(5) ? std::nullopt : std::optional(any_stream());
}

Region Worker::any_region(u32 segments) {
    const auto buffer = random_.pick(world_.buffers).get();
    const std::size_t first = random_.below(ModelledBuffer::segment_count - segments + 1);
    const std::size_t length = world_.sizes.segment;
    return {buffer, std::span(buffer->segments).subspan(first, segments),
            must(buffer->whole.view(first * length, segments * length))};
}

Region Worker::any_region() { return any_region(1 + random_.below(ModelledBuffer::segment_count)); }

std::pair<Region, Region> Worker::two_regions() {
    for (;;) {
        const u32 segments = 1 + random_.below(ModelledBuffer::segment_count);
        Region first = any_region(segments);
        Region second = any_region(segments);
        if (first.buffer != second.buffer ||
            std::abs(first.segments.data() - second.segments.data()) >= segments) {
            return {std::move(first), std::move(second)};
        }
    }
}

Values Worker::random_values(std::size_t count) {
    Values values(count);
    std::ranges::generate(values, [&] { return random_.next(); });
    return values;
}

std::optional<Ticket> Worker::attempt(const std::function<Result<>()>& call, bool is_future) {
    const Ledger::Time start = world_.ledger.now();
    const Result<> result = call();
    if (result) {
        return std::nullopt;
    }
    return world_.ledger.note_told(number_, result.error(), start, is_future);
}

void Worker::insist(const std::function<Result<>()>& call) {
    // This ends, since the ledger lets no failure be returned to a thread twice.
    while (attempt(call)) {
    }
}

Values Worker::read(const View<u32>& view) {
    Values values(view.size());
    if (random_.one_in(2)) {
        insist([&]() -> Result<> {
            ACCEL_TRY(values, view.download());
            return success();
        });
    } else {
        const auto stream = random_.one_in(2) ? std::optional(any_stream()) : std::nullopt;
        insist([&] { return stream ? copy(*stream, view, values) : copy(view, values); });
    }
    return values;
}

} // namespace model
