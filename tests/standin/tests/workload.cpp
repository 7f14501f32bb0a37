#include "workload.hpp"

#include "harness.hpp"
#include "kernels.hpp"

#include <accel/cooperative.hpp>
#include <accel/texture.hpp>

#include <accel/accel.hpp>

#include <algorithm>
#include <array>
#include <deque>

namespace accel::standin {
namespace {

using Ints = std::vector<int>;

Result<> require_values(const Buffer<int>& buffer, const Ints& expected) {
    ACCEL_TRY(const Ints values, buffer.download());
    REQUIRE(values == expected);
    return success();
}

Result<> move_memory(const Device& device) {
    // New addresses each time: a failed driver call may have left the last ones registered.
    static std::deque<Ints> ranges;
    Ints& own = ranges.emplace_back(Ints{5, 6, 7, 8});
    ACCEL_TRY(auto plain, device.upload(Ints{1, 2, 3, 4}));
    ACCEL_TRY(auto pinned, device.allocate<int>(4, Memory::pinned));
    ACCEL_TRY(auto managed, device.allocate<int>(4, Memory::managed));
    ACCEL_TRY(auto registered, device.register_host(own));
    ACCEL_TRY(auto shorts, device.allocate<short>(3));
    ACCEL_TRY(fill(shorts, short{0x1234}));
    ACCEL_TRY(fill(managed, 0x12345678));
    ACCEL_TRY(copy(registered, pinned));
    ACCEL_TRY(copy(pinned, managed));
    ACCEL_TRY(copy(managed, {.row_pitch = 2}, plain, {.offset = 1, .row_pitch = 2}, {1, 2}));
    ACCEL_TRY(device.memory_usage());
    return require_values(plain, {1, 5, 3, 7});
}

Result<> use_streams(const Device& device) {
    ACCEL_TRY(auto first, device.create_stream(Priority::high));
    ACCEL_TRY(auto second, device.create_stream());
    ACCEL_TRY(auto values, first.allocate<int>(3));
    ACCEL_TRY(auto start, first.record());
    ACCEL_TRY(launch<add_index>(first, Threads{3}, values));
    ACCEL_TRY(auto end, first.record());
    ACCEL_TRY(second.wait_for(end));
    ACCEL_TRY(launch<add_index>(second, Threads{3}, values));
    const auto called = std::make_shared<bool>(false);
    ACCEL_TRY(second.then([called] { *called = true; }));
    ACCEL_TRY(auto future, second.future());
    ACCEL_TRY(second.is_done());
    ACCEL_TRY(future.get());
    REQUIRE(*called);
    ACCEL_TRY(end.is_done());
    ACCEL_TRY(end.seconds_since(start));
    ACCEL_TRY(first.wait());
    return require_values(values, {0, 2, 4});
}

Result<> use_device_services(const Device& device) {
    const auto text = std::make_shared<std::string>();
    ACCEL_TRY(device.set_heap({.size = 64 << 10}));
    ACCEL_TRY(device.set_print_sink([text](std::string_view lines) { *text += lines; }));
    ACCEL_TRY(auto values, device.upload(Ints{3, 4}));
    ACCEL_TRY(run<use_services>(device, Threads{2}, values, [](int x) { return 2 * x; }));
    REQUIRE(std::ranges::count(*text, '\n') == 2);
    ACCEL_TRY(device.heap_usage());
    auto panicked = run<give_up>(device, Threads{1});
    REQUIRE_FALSE(panicked.has_value());
    if (panicked.error().kind() != ErrorKind::panic) {
        return panicked;
    }
    return require_values(values, {6, 8});
}

Result<> replay_graph(const Device& device) {
    ACCEL_TRY(auto values, device.allocate<int>(3));
    ACCEL_TRY(auto sums, device.allocate<int>(3));
    const auto body = [&](Stream& stream) -> Result<> {
        ACCEL_TRY(fill(stream, values, 10));
        ACCEL_TRY(launch<add_index>(stream, Threads{3}, values));
        ACCEL_TRY(copy(stream, values, sums));
        return launch<add_index>(stream, Threads{3}, sums);
    };
    ACCEL_TRY(auto graph, Graph::record(device, body));
    ACCEL_TRY(require_values(sums, {0, 0, 0}));
    ACCEL_TRY(graph.run());
    ACCEL_TRY(graph.run());
    return require_values(sums, {10, 12, 14});
}

Result<Module> link_foreign(const Device& device) {
    Linker linker(device);
    ACCEL_TRY(linker.add_file(foreign_path()));
    return linker.link();
}

Result<> use_foreign_code(const Device& device) {
    ACCEL_TRY(auto module, device.info().capabilities.linker
                               ? link_foreign(device)
                               : Module::load_file(device, foreign_path()));
    ACCEL_TRY(auto kernel, module.kernel<void(int*)>("touch"));
    ACCEL_TRY(auto counter, module.global<int>("counter"));
    ACCEL_TRY(auto out, device.allocate<int>(1));
    ACCEL_TRY(kernel.occupancy(Block{64}));
    ACCEL_TRY(kernel.run(Threads{1}, out));
    ACCEL_TRY(fill(counter, 9));
    ACCEL_TRY(copy(counter, out));
    return require_values(out, {9});
}

Result<> use_hardware(const Device& device) {
    ACCEL_TRY(const auto texture, (Texture<std::int8_t, 2>::create(device, {2, 1})));
    ACCEL_TRY(copy(std::array<std::int8_t, 2>{5, -6}, texture));
    ACCEL_TRY(const auto texels, texture.download());
    REQUIRE(texels == std::vector<std::int8_t>{5, -6});
    if (!device.info().capabilities.cooperative_launch) {
        return success();
    }
    ACCEL_TRY(auto values, device.allocate<int>(4));
    ACCEL_TRY(run<add_index>(device, Cooperative{Grid{2}, Block{2}}, values));
    return require_values(values, {0, 1, 2, 3});
}

Result<> change_settings(const Device& device) {
    if (device.info().capabilities.stack_size) {
        ACCEL_TRY(device.set_stack_size(8192));
    }
    if (device.info().capabilities.profiler) {
        ACCEL_TRY(Profile::start(device));
    }
    const ProfileRange range(device, "workload");
    return device.trim();
}

} // namespace

Result<> run_workload(const Device& device) {
    for (const auto part : {move_memory, use_streams, use_device_services, replay_graph,
                            use_foreign_code, use_hardware, change_settings}) {
        ACCEL_TRY(part(device));
    }
    return device.wait();
}

} // namespace accel::standin
