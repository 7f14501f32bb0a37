#include "support.hpp"

namespace {

template <class Size>
void check_blocks(Size size, std::size_t threads, std::size_t block) {
    const auto values = random_values<Affine>(threads);
    const Affine initial{5, 11};
    auto total = device().allocate<Affine>(threads).value();
    auto inclusive = device().allocate<Affine>(threads).value();
    auto exclusive = device().allocate<Affine>(threads).value();
    accel::run<in_blocks>(device(), size, device().upload(values).value(), initial, total,
                          inclusive, exclusive)
        .value();

    for (std::size_t first = 0; first < threads; first += block) {
        const std::size_t count = std::min(block, threads - first);
        const auto part = [&](const auto& buffer) {
            return buffer.view(first, count).value().download().value();
        };
        const std::vector own(values.data() + first, values.data() + first + count);
        const auto scanned = inclusive_reference(own, Compose{});
        CHECK((part(total) == std::vector(count, scanned.back())));
        CHECK((part(inclusive) == scanned));
        CHECK((part(exclusive) == exclusive_reference(own, initial, Compose{})));
    }
}

} // namespace

TEST_CASE("block algorithms take any block size and shape") {
    using accel::Block;
    for (const Block block : {Block{1}, Block{2}, Block{31}, Block{32}, Block{33}, Block{64},
                              Block{100}, Block{5, 7, 3}, Block{1023}, Block{1024}}) {
        const std::size_t size = block.x * block.y * block.z;
        CAPTURE(size);
        check_blocks(accel::Shape{accel::Grid{2}, block}, 2 * size, size);
    }
}

TEST_CASE("block algorithms count only the threads that a partial block runs") {
    check_blocks(accel::Threads{19}, 19, 19);
}
