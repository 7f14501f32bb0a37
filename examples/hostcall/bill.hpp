#pragma once

#include <accel/kernel.hpp>

struct Order {
    int product;
    int quantity;
};

inline void bill(accel::Span<const Order> orders, accel::HostFunction<int(int)> price_of,
                 accel::Span<int> costs) {
    const Order order = orders[accel::index()];
    costs[accel::index()] = order.quantity * price_of(order.product);
}
ACCEL_KERNEL(bill);
