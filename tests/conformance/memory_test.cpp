#include "support.hpp"

#include "kernels/plain.hpp"

namespace conformance {
namespace {

std::vector<Memory> memory_kinds() {
    if (skipped(!device().info().capabilities.managed_memory, "the device has no managed memory")) {
        refused(device().allocate<int>(1, Memory::managed), ErrorKind::unsupported);
        return {Memory::device, Memory::pinned};
    }
    return {Memory::device, Memory::pinned, Memory::managed};
}

TEST_CASE("memory: every kind starts zeroed, even when reused, and kernels reach it") {
    for (const Memory kind : memory_kinds()) {
        for (int use = 0; use < 2; ++use) {
            auto buffer = zeros<int>(300, kind);
            CHECK(contents(buffer) == std::vector<int>(300));
            must(run<kernels::iota>(device(), Threads{300}, buffer, 1));
            CHECK(contents(buffer) == sequence(300, 1));
        }
    }
}

TEST_CASE("memory: host_span waits, and shares the memory with kernels") {
    const Stream stream = new_stream();
    for (const Memory kind : memory_kinds()) {
        auto buffer = zeros<int>(8, kind);
        if (kind != Memory::device) {
            must(buffer.host_span())[7] = 40;
            delay(stream);
            must(launch<kernels::increment<int>>(stream, Threads{8}, buffer, 2));
            CHECK(must(buffer.host_span())[7] == 42);
        } else {
            invalid(buffer.host_span(), {"pinned"});
        }
    }
}

TEST_CASE("memory: registered host memory is used in place") {
    std::vector<int> host = sequence(5000);
    if (skipped(!device().info().capabilities.registered_memory,
                "the device cannot pin in place")) {
        refused(device().register_host(host), ErrorKind::unsupported);
        return;
    }
    CHECK(must(device().register_host(std::span<int>())).empty());
    const Stream stream = new_stream();
    for (int round = 1; round <= 2; ++round) {
        {
            auto buffer = must(device().register_host(host));
            CHECK(must(buffer.host_span()).data() == host.data());
            CHECK(contents(must(device().upload(buffer))) == host);
            delay(stream);
            must(launch<kernels::increment<int>>(stream, Threads{host.size()}, buffer, 1));
        }
        CHECK(host == sequence(5000, round));
    }
}

TEST_CASE("memory: empty buffers, copies, fills and launches succeed") {
    const Stream stream = new_stream();
    std::vector<int> nothing;
    for (const Memory kind : memory_kinds()) {
        auto empty = zeros<int>(0, kind);
        must(copy(nothing, empty));
        must(copy(stream, empty, must(stream.allocate<int>(0))));
        must(copy(empty, {}, nothing, {}, Extent{0, 3}));
        must(fill(empty, 1));
        must(run<kernels::iota>(device(), Threads{0}, empty, 0));
        CHECK(contents(must(empty.view(0, 0))).empty());
    }
    CHECK(must(device().upload(nothing)).empty());
    CHECK(contents(Buffer<int>()).empty());
    must(stream.wait());
}

TEST_CASE("memory: copies between all kinds, blocking and in a stream") {
    const Stream stream = new_stream();
    const auto kinds = memory_kinds();
    int first = 0;
    for (const Memory from_kind : kinds) {
        for (const Memory to_kind : kinds) {
            auto from = must(device().upload(sequence(1001, ++first), from_kind));
            auto to = zeros<int>(1001, to_kind);
            must(copy(from, to));
            CHECK(contents(to) == sequence(1001, first));

            std::vector<int> host = sequence(1001, ++first);
            must(copy(stream, host, from));
            std::ranges::fill(host, -1);
            must(copy(stream, from, to));
            must(copy(stream, to, host));
            CHECK(host == sequence(1001, first));
        }
    }
}

TEST_CASE("memory: a large copy of plain host memory arrives whole") {
    std::vector<u64> host(scaled(5'000'011, 1'500'007, 800'007));
    std::iota(host.begin(), host.end(), u64{1} << 40);
    CHECK(contents(must(device().upload(host))) == host);
}

TEST_CASE("memory: a length mismatch gives both lengths") {
    auto buffer = zeros<int>(123);
    std::vector<int> host(45);
    invalid(copy(host, buffer), {"123", "45"});
    invalid(copy(new_stream(), buffer, host), {"123", "45"});
    invalid(copy(buffer, zeros<int>(124)), {"123", "124"});
}

TEST_CASE("memory: a view is a checked part that keeps its buffer alive") {
    auto buffer = zeros<int>(10);
    auto middle = must(buffer.view(2, 6));
    must(run<kernels::iota>(device(), Threads{6}, middle, 1));
    must(fill(must(middle.view(1, 2)), -1));
    must(copy(must(buffer.view(6, 2)), must(buffer.view(0, 2))));
    CHECK(contents(buffer) == std::vector{5, 6, 1, -1, -1, 4, 5, 6, 0, 0});
    refused(run<kernels::iota>(device(), Threads{2}, must(buffer.view(9, 1)), 0), ErrorKind::panic,
            {"size 1"});
    invalid(buffer.view(8, 3), {"10"});
    invalid(buffer.view(11, 0));
    invalid(buffer.view(2, SIZE_MAX));
    buffer = {};
    const auto successor = zeros<int>(10);
    CHECK(contents(middle) == std::vector{1, -1, -1, 4, 5, 6});
}

template <class T>
void check_fill(const T& value) {
    for (const Memory kind : {Memory::device, Memory::pinned}) {
        auto buffer = zeros<T>(1003, kind);
        CHECK(reinterpret_cast<u64>(buffer.data()) % alignof(T) == 0);
        must(fill(must(buffer.view(1, 1001)), value));
        std::vector<T> expected(1003, value);
        expected.front() = expected.back() = T{};
        CHECK(contents(buffer) == expected);
    }
}

struct alignas(256) Aligned {
    int value;
    bool operator==(const Aligned&) const = default;
};

TEST_CASE("memory: fill takes elements of any size and alignment") {
    check_fill<char>(7);
    check_fill<short>(0x1234);
    check_fill(1.25F);
    check_fill(-0.1);
    check_fill(std::array<char, 3>{1, 2, 3});
    check_fill(Aligned{5});
    struct alignas(512) TooAligned {};
    invalid(device().allocate<TooAligned>(1), {"512", "256"});
}

TEST_CASE("memory: pitched copies move a box and nothing else") {
    constexpr Extent box{3, 4, 2};
    constexpr Layout from_layout{7, 5, 30};
    constexpr Layout to_layout{2, 4, 17};
    const std::vector<int> source = sequence(60, 1);
    std::vector<int> expected(40);
    for (std::size_t i = 0; i < 24; ++i) {
        const auto at = [i](Layout layout) {
            return layout.offset + i / 12 * layout.plane_pitch + i / 3 % 4 * layout.row_pitch +
                   i % 3;
        };
        expected[at(to_layout)] = source[at(from_layout)];
    }
    const auto on_device = must(device().upload(source));
    const Stream stream = new_stream();
    std::array targets{zeros<int>(40), zeros<int>(40), zeros<int>(40, Memory::pinned),
                       must(must(Device::open("cpu")).allocate<int>(40))};
    must(copy(source, from_layout, targets[0], to_layout, box));
    must(copy(stream, on_device, from_layout, targets[1], to_layout, box));
    must(copy(stream, on_device, from_layout, targets[2], to_layout, box));
    must(copy(on_device, from_layout, targets[3], to_layout, box));
    for (const auto& target : targets) {
        CHECK(contents(target) == expected);
    }
    std::vector<int> packed(4);
    must(copy(on_device, {1, 10}, packed, {}, Extent{2, 2}));
    CHECK(packed == std::vector{2, 3, 12, 13});

    invalid(copy(on_device, {1, 10}, packed, {}, Extent{2, 3}));
    invalid(copy(on_device, {59, 10}, packed, {}, Extent{2, 1}));
    invalid(copy(on_device, {}, packed, {0, 1}, Extent{2, 2}), {"pitch"});
    invalid(copy(on_device, {0, SIZE_MAX / 2 + 1}, targets[0], {}, Extent{1, 3}));
}

TEST_CASE("memory: copies between devices are ordered against both") {
    const Stream stream = new_stream();
    for (const DeviceInfo& info : Device::list()) {
        if (info.backend != device().info().backend && info.backend != Backend::cpu &&
            machine() == Machine::cpu) {
            // The GPUs' own runs cover this pair.
            continue;
        }
        INFO(info.id);
        const Device other = must(Device::open(info.id));
        auto here = zeros<int>(500);
        auto there = must(other.allocate<int>(500));
        delay(stream);
        must(launch<kernels::iota>(stream, Threads{500}, here, 0));
        must(copy(here, there));
        const Stream far = must(other.create_stream());
        delay(far);
        must(launch<kernels::increment<int>>(far, Threads{500}, there, 9));
        must(copy(stream, there, here));
        CHECK(contents(here) == sequence(500, 9));
        if (other != device()) {
            invalid(run<kernels::iota>(device(), Threads{1}, there, 0), {info.id});
        }
    }
}

TEST_CASE("memory: fill, copy and index just over 4 GiB") {
    constexpr u64 size = (u64{4} << 30) + 4096;
    if (skipped(machine() != Machine::gpu || is_small() ||
                    must(device().memory_usage()).free < 2 * size + (512 << 20),
                "two buffers of 4 GiB need a real GPU with room for them")) {
        return;
    }
    {
        auto first = zeros<std::uint8_t>(size);
        auto second = must(device().allocate<std::uint8_t>(size, uninitialized));
        must(fill(first, 7));
        for (const u64 at : {(u64{2} << 30) + 1, (u64{4} << 30) + 1, size - 2}) {
            must(run<kernels::poke>(device(), Threads{1}, first, at));
            must(copy(first, second));
            CHECK(contents(must(second.view(at - 1, 3))) == std::vector<std::uint8_t>{7, 8, 7});
        }
        CHECK(contents(must(second.view(0, 4096))) == std::vector<std::uint8_t>(4096, 7));
        refused(run<kernels::poke>(device(), Threads{1}, first, size), ErrorKind::panic,
                {std::to_string(size)});
    }
    must(device().trim());
}

TEST_CASE("pool: dropped memory is reused, counted and trimmed") {
    // Far more than what earlier tests dropped in callbacks, which may still be coming back.
    constexpr std::size_t size = 64 * mebibyte;
    const auto allocate = [] { return must(device().allocate<char>(size, uninitialized)); };
    auto buffer = allocate();
    const void* address = buffer.data();
    const std::size_t in_use = must(device().memory_usage()).in_use;
    CHECK(in_use >= size);
    must(device().trim());
    buffer = {};
    must(device().wait());
    CHECK(must(device().memory_usage()).in_use <= in_use - size);
    CHECK(must(device().memory_usage()).cached >= size);
    CHECK(allocate().data() == address);
    must(device().trim());
    CHECK(must(device().memory_usage()).cached < size / 4);
}

TEST_CASE("pool: a stream's allocations wait for nothing and stay in order") {
    const Stream stream = new_stream();
    auto total = zeros<int>(100);
    const auto add_temporary = [&] {
        auto temporary = must(stream.allocate<int>(100));
        must(launch<kernels::increment<int>>(stream, Threads{100}, temporary, 1));
        must(launch<kernels::add>(stream, Threads{100}, total, temporary, total));
    };
    add_temporary();
    Gate gate(stream);
    for (int i = 1; i < 10; ++i) {
        add_temporary();
    }
    gate.open();
    must(stream.wait());
    CHECK(contents(total) == std::vector<int>(100, 10));
}

TEST_CASE("pool: memory dropped under pending work is not handed out") {
    const Stream slow = new_stream();
    const Stream fast = new_stream();
    auto out = zeros<int>(256);
    for (const bool by_address : {false, true}) {
        auto in = must(device().upload(sequence(256, 1)));
        must(fill(out, 0));
        delay(slow);
        must(by_address ? launch<kernels::add>(slow, Threads{256}, in.span(), out, out)
                        : launch<kernels::add>(slow, Threads{256}, in, out, out));
        in = {};
        auto first = must(fast.allocate<int>(256, uninitialized));
        must(fill(fast, first, -1));
        auto second = must(device().upload(std::vector<int>(256, -2)));
        CHECK(contents(out) == sequence(256, 1));
    }
}

TEST_CASE("pool: running out says what was asked for and what is free") {
    refused(device().allocate<char>(u64{3} << 50, uninitialized), ErrorKind::out_of_memory,
            {device().info().id, "free"});
    refused(device().allocate<char>(SIZE_MAX), ErrorKind::out_of_memory);
    invalid(device().allocate<u64>(SIZE_MAX / 8 + 2), {"overflow"});
    CHECK(contents(zeros<int>(1))[0] == 0);
}

TEST_CASE("pool: the cache is given back before memory runs out") {
    if (skipped(machine() == Machine::cpu || machine() == Machine::emulator || is_small(),
                "this would claim most of the host's memory")) {
        return;
    }
    must(device().trim());
    const std::size_t tenth = must(device().memory_usage()).free / 10;
    CHECK(must(device().allocate<char>(5 * tenth, uninitialized)).size() == 5 * tenth);
    CHECK(must(device().allocate<char>(6 * tenth, uninitialized)).size() == 6 * tenth);
    must(device().trim());
}

} // namespace
} // namespace conformance
