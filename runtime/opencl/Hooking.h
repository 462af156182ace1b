// Makes a plain function that runs a handler in place of a driver's function.
#ifndef GPUINSTR_RUNTIME_OPENCL_HOOKING_H
#define GPUINSTR_RUNTIME_OPENCL_HOOKING_H

#include "core/Process.h"
#include "opencl/Hooks.h"

#include <algorithm>

namespace gpuinstr::opencl {

/// Each driver, and each loader's layer, has its own real functions. A plain
/// function pointer carries no data, so each of them needs its own hook.
constexpr size_t MostTargets = 8;

/// The function that a hook passes its calls on to.
struct Target {
  void *Real;
  Station At;

  template <typename Function> Function real() const {
    return reinterpret_cast<Function>(Real);
  }
};
using Targets = std::array<Target, MostTargets>;
using HookList = std::array<void *, MostTargets>;

/// Returns Real itself if it is null or a hook for that station already, or if
/// no hook is left.
GPUINSTR_SLOW_PATH inline void *claimHook(Targets &Known, const HookList &Hooks,
                                          void *Real, Station At) {
  if (!Real)
    return nullptr;
  for (size_t I = 0; I < MostTargets; ++I) {
    if (Real == Hooks[I] && Known[I].At == At)
      return Real;
    void *Held = nullptr;
    if (replace(Known[I].Real, Held, Real) || Held == Real) {
      __atomic_store(&Known[I].At, &At, __ATOMIC_RELAXED);
      return Hooks[I];
    }
  }
  RanOutOfHooks = true;
  return Real;
}

template <typename Handler> inline Targets TargetsOf;

template <typename Handler, size_t Index, typename Result,
          typename... Arguments>
Result hook(Arguments... Given) {
  return Handler::call(Given..., TargetsOf<Handler>[Index]);
}

template <typename Handler, typename Result, typename... Arguments,
          size_t... Indices>
HookList hooksOf(Result (*)(Arguments...), std::index_sequence<Indices...>) {
  return {reinterpret_cast<void *>(
      &hook<Handler, Indices, Result, Arguments...>)...};
}

template <typename Handler, typename Function>
bool isHook(Function Entry, Station At) {
  const HookList Hooks =
      hooksOf<Handler>(Entry, std::make_index_sequence<MostTargets>());
  const size_t Index =
      std::find(Hooks.begin(), Hooks.end(), reinterpret_cast<void *>(Entry)) -
      Hooks.begin();
  return Index < MostTargets && TargetsOf<Handler>[Index].At == At;
}

/// Returns a function that calls Handler::call with its arguments and a Target.
template <typename Handler, typename Function>
Function hooked(Function Real, Station At) {
  return reinterpret_cast<Function>(
      claimHook(TargetsOf<Handler>,
                hooksOf<Handler>(Real, std::make_index_sequence<MostTargets>()),
                reinterpret_cast<void *>(Real), At));
}

} // namespace gpuinstr::opencl

#endif
