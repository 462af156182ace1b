// MPI's rows of Apis.def, as functions that describe a call from its arguments.
#ifndef GPUINSTR_RUNTIME_FORTRAN_ROWS_H
#define GPUINSTR_RUNTIME_FORTRAN_ROWS_H

#include "contract/probe.h"
#include "core/LambdaRef.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace gpuinstr::fortran {

/// A register or a stack slot, which holds an integer, a handle or a pointer.
/// It converts to whatever a fact uses it as.
struct Argument {
  gpuinstr_u64 Word;

  operator int() const { return static_cast<int>(Word); }
  template <typename Target> operator Target *() const {
    return reinterpret_cast<Target *>(Word);
  }
  explicit operator gpuinstr_u64() const { return Word; }
  explicit operator bool() const { return Word != 0; }
  int operator*() const { return *reinterpret_cast<const int *>(Word); }
};

constexpr size_t MostParameters = 13;

struct HookedCall {
  /// The entries past the function's own parameters mean nothing.
  std::array<Argument, MostParameters> Given;
  /// The function is the form that ends in _c.
  bool HasLargeCounts;
};

/// Runs before the call, and again with IsDone if the call has succeeded.
using Describer = void (*)(gpuinstr_message &Probe, HookedCall &Call,
                           bool IsDone);

struct Row {
  const char *Name;
  Describer Describe;
};

void forEachRow(LambdaRef<const Row &> Visit);

} // namespace gpuinstr::fortran

#endif
