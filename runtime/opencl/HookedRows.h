// OpenCL's rows of Apis.def, as C++ types. Include it last: the facts' short
// macro names stay defined.
#ifndef GPUINSTR_RUNTIME_OPENCL_HOOKEDROWS_H
#define GPUINSTR_RUNTIME_OPENCL_HOOKEDROWS_H

#include "contract/probe.h"
#include "opencl/Hooks.h"

namespace gpuinstr::opencl::row {

/// As ApiFacts.def describes them.
enum class Phase : uint8_t { Before, Begun, Status, After };

// A std::tuple of each function's parameters would double the time that this
// takes to compile.
template <size_t Index, typename Head, typename... Tail>
auto &nth(Head &First, Tail &...Rest) {
  if constexpr (Index == 0)
    return First;
  else
    return nth<Index - 1>(Rest...);
}

// The names in a row are the table's, and so is the code's style.
// NOLINTBEGIN
// clang-format off
#define a0 nth<0>(Given...)
#define a1 nth<1>(Given...)
#define a2 nth<2>(Given...)
#define a3 nth<3>(Given...)
#define a4 nth<4>(Given...)
#define a5 nth<5>(Given...)
#define a10 nth<10>(Given...)
#define z1 nth<sizeof...(Given) - 1>(Given...)
#define z2 nth<sizeof...(Given) - 2>(Given...)
#define z3 nth<sizeof...(Given) - 3>(Given...)
#define z4 nth<sizeof...(Given) - 4>(Given...)
#define BEFORE(...) if constexpr (When == Phase::Before) { __VA_ARGS__ }
#define BEGUN(...) if constexpr (When == Phase::Begun) { __VA_ARGS__ }
#define STATUS(...) if constexpr (When == Phase::Status) { __VA_ARGS__ }
#define AFTER(...) if constexpr (When == Phase::After) { __VA_ARGS__ }
#define CORRECTED(Query)
#define MEANS(Trait)
#include "contract/ApiFacts.def"
#define CUDA(...)
#define MPI(...)
#define NCCL(...)
#define OPENCL(Function, CallKind, Facts)                                      \
  struct Function {                                                            \
    static constexpr const char *Name = #Function;                             \
    static constexpr gpuinstr_kind Kind = GPUINSTR_KIND_##CallKind;            \
    template <typename Table> static auto entryIn(Table &All) -> decltype((All.Function)) { return All.Function; } \
    template <Phase When, typename Result, typename... Arguments>              \
    static void apply([[maybe_unused]] gpuinstr_probe &p, [[maybe_unused]] Result r, \
                      [[maybe_unused]] cl_int &e, [[maybe_unused]] Arguments &...Given) { \
      [[maybe_unused]] gpuinstr_u64 i = 0;                                     \
      Facts                                                                    \
    }                                                                          \
  };
#include "contract/Apis.def"
#undef OPENCL

/// Calls Visit with a value of each row's type.
template <typename Visitor> void forEach(Visitor Visit) {
#define OPENCL(Function, CallKind, Facts) Visit(Function());
#include "contract/Apis.def"
}
// clang-format on
// NOLINTEND

} // namespace gpuinstr::opencl::row

#endif
