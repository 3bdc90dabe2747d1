#pragma once

#include <type_traits>
#include <utility>

namespace optimizer {

// A non-owning reference to a callable, for use as a parameter. Unlike std::function, it never allocates.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
  requires(!std::is_same_v<F, FunctionRef> && std::is_invocable_r_v<Result, const F&, Args...>)
      FunctionRef(const F& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable),
        call_([](const void* f, Args... args) -> Result { return (*static_cast<const F*>(f))(args...); }) {}

  Result operator()(Args... args) const { return call_(callable_, args...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace optimizer
