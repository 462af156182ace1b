// A unit test may stand in for CUDA's functions, and pass them streams and
// kernels that are made up. The driver would crash on those.
#ifndef GPUINSTR_RUNTIME_CUDA_MOCKHANDLES_H
#define GPUINSTR_RUNTIME_CUDA_MOCKHANDLES_H

#include "core/HandleCache.h"
#include "cuda/Driver.h"

namespace gpuinstr::cuda {

class MockHandles {
public:
  /// Looks for functions of CUDA's that the program defines itself.
  void findMocks();

  /// Whether a stream or kernel from a probe must be kept from the driver.
  bool mayBeMadeUp(uint64_t Handle) const {
    // A mock may have no dynamic symbol, so the address is judged too. The
    // driver's handles are neighbours, so one answer serves a whole mebibyte.
    constexpr unsigned NeighbourhoodBits = 20;
    thread_local HandleCache<bool> IsHeap;
    return !Mocked.empty() || Handle % alignof(void *) != 0 ||
           !IsHeap.get(Handle >> NeighbourhoodBits, 1,
                       [Handle] { return mayBeOnHeap(Handle); });
  }

  /// A sentence for the report.
  std::string consequence() const;

private:
  static bool mayBeOnHeap(uint64_t Handle);

  /// One of the functions that the program defines; empty if there is none.
  std::string Mocked;
};

} // namespace gpuinstr::cuda

#endif
