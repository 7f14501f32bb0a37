// A shared function object that need not be copyable, without the cost of including <functional>.
#pragma once

#include <memory>
#include <utility>

namespace accel::detail {

template <class Signature>
class Callable;

template <class R, class... Args>
class Callable<R(Args...)> {
public:
    Callable() = default;
    Callable(std::nullptr_t) {}

    template <class F>
        requires(!std::is_same_v<F, Callable> && std::is_invocable_r_v<R, F&, Args...>)
    Callable(F function)
        : object_(std::make_shared<F>(std::move(function))), call_([](void* object, Args... args) {
              return static_cast<R>((*static_cast<F*>(object))(std::forward<Args>(args)...));
          }) {}

    explicit operator bool() const noexcept { return object_ != nullptr; }
    R operator()(Args... args) const { return call_(object_.get(), std::forward<Args>(args)...); }

private:
    std::shared_ptr<void> object_;
    R (*call_)(void*, Args...) = nullptr;
};

} // namespace accel::detail
