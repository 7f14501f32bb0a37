// A kernel that calls the host, to look prices up in a std::map.
#include "../example.hpp"
#include "bill.hpp"

#include <map>

accel::Result<> look_up_prices(const example::Arguments&) {
    const std::map<int, int> prices{{101, 250}, {205, 1999}, {317, 75}};
    const auto price_of = [&](int product) {
        if (!prices.contains(product)) {
            throw std::out_of_range("product " + std::to_string(product) + " has no price");
        }
        return prices.at(product);
    };

    ACCEL_TRY(auto device, example::open_device());
    std::vector<Order> orders{{205, 2}, {101, 12}, {317, 40}, {101, 1}};
    ACCEL_TRY(auto input, device.upload(orders));
    ACCEL_TRY(auto output, device.allocate<int>(orders.size()));
    ACCEL_TRY(accel::run<bill>(device, accel::Threads{orders.size()}, input, price_of, output));

    ACCEL_TRY(const auto costs, output.download());
    for (std::size_t i = 0; i < orders.size(); ++i) {
        const auto [product, quantity] = orders[i];
        std::printf("%2d of product %d cost %d\n", quantity, product, costs[i]);
        example::require(costs[i] == quantity * price_of(product), "that cost is wrong");
    }

    // An exception in the callable becomes the launch's error.
    orders[2].product = 999;
    ACCEL_TRY(accel::copy(orders, input));
    const auto result =
        accel::run<bill>(device, accel::Threads{orders.size()}, input, price_of, output);
    example::require(!result, "the unknown product went unnoticed");
    example::require(result.error().kind() == accel::ErrorKind::callback, result.error().message());
    std::printf("\nwith an unknown product:\n%s\n", result.error().message().c_str());
    return accel::success();
}

int main(int argc, char** argv) { return example::run(look_up_prices, argc, argv); }
