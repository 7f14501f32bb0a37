// Sends n values through the device in chunks. With three streams, one chunk is uploaded while a
// second is computed and a third is downloaded.
#include "../example.hpp"
#include "scramble.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

using Values = accel::Buffer<std::uint32_t>;

/// Returns the milliseconds that it took.
accel::Result<double> process(const std::vector<accel::Stream>& streams, const Values& input,
                              Values& output) {
    const auto start = std::chrono::steady_clock::now();
    const std::size_t chunk = (input.size() + 15) / 16;
    for (std::size_t offset = 0; offset < input.size(); offset += chunk) {
        const accel::Stream& stream = streams[offset / chunk % streams.size()];
        const std::size_t count = std::min(chunk, input.size() - offset);
        ACCEL_TRY(const auto from, input.view(offset, count));
        ACCEL_TRY(const auto to, output.view(offset, count));

        // Nothing here waits, not even dropping `work`: the stream's next chunk reuses its memory.
        ACCEL_TRY(auto work, stream.allocate<std::uint32_t>(count, accel::uninitialized));
        ACCEL_TRY(accel::copy(stream, from, work));
        ACCEL_TRY(accel::launch<scramble>(stream, accel::Threads{count}, work));
        ACCEL_TRY(accel::copy(stream, work, to));
    }
    for (const accel::Stream& stream : streams) {
        ACCEL_TRY(stream.wait());
    }
    const auto time = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::milli>(time).count();
}

accel::Result<> compare(const example::Arguments& arguments) {
    std::vector<std::uint32_t> values(arguments.number(0, 1 << 23, 1 << 30));
    std::iota(values.begin(), values.end(), 0);

    // Only copies to and from pinned memory can overlap with other work.
    ACCEL_TRY(auto device, example::open_device());
    ACCEL_TRY(const auto input, device.upload(values, accel::Memory::pinned));
    ACCEL_TRY(auto output, device.allocate<std::uint32_t>(values.size(), accel::Memory::pinned));
    std::ranges::transform(values, values.begin(), scrambled);

    std::vector<accel::Stream> streams;
    while (streams.size() < 3) {
        ACCEL_TRY(const auto stream, device.create_stream());
        streams.push_back(stream);
        ACCEL_TRY(process(streams, input, output)); // Loads the code and fills the pool.
        ACCEL_TRY(accel::fill(output, 0));

        ACCEL_TRY(const double milliseconds, process(streams, input, output));
        ACCEL_TRY(const auto results, output.host_span());
        example::require(std::ranges::equal(results, values), "the results differ from the host's");
        std::printf("streams: %zu, %.2f ms, all values right\n", streams.size(), milliseconds);
    }
    return accel::success();
}

int main(int argc, char** argv) { return example::run(compare, argc, argv, {"n"}); }
