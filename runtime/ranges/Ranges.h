// Ranges as gpuinstr.h and NVTX both make them. Site names the API, and Frame
// is that of the function that the program called.
#ifndef GPUINSTR_RUNTIME_RANGES_RANGES_H
#define GPUINSTR_RUNTIME_RANGES_RANGES_H

#include "core/Process.h"

namespace gpuinstr::ranges {

void push(const char *Site, const void *Domain, std::string_view Name,
          const void *Frame);
void pop(const void *Domain);

/// Returns 0 when nothing is being recorded.
uint64_t start(const char *Site, std::string_view Name, const void *Frame);
void end(uint64_t Handle);

/// Asks NVTX, in any module of the process, to send its calls here. Leaves
/// another tool's request alone.
void requestNvtx();
/// Likewise for Kokkos's labels and regions.
void requestKokkos();

} // namespace gpuinstr::ranges

#endif
