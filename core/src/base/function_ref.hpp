#pragma once

#include <type_traits>
#include <utility>

namespace accel::detail {

template <class Signature>
class FunctionRef;

/// A parameter that refers to the caller's function object, and so never allocates.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
public:
    template <class F>
        requires std::is_invocable_r_v<R, const F&, Args...>
    FunctionRef(const F& function)
        : object_(&function), call_([](const void* object, Args... args) -> R {
              return (*static_cast<const F*>(object))(std::forward<Args>(args)...);
          }) {}

    R operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

private:
    const void* object_;
    R (*call_)(const void*, Args...);
};

} // namespace accel::detail
