// CUDA's functions as CUPTI's callbacks see them, for calls without a probe.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H

#include "contract/probe.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuinstr::cuda {

/// What a call of cuLaunchKernel, or one of its kin, asks for.
struct LaunchRequest {
  void *Kernel = nullptr;
  std::array<uint64_t, 3> Grid{};
  std::array<uint64_t, 3> Block{};
  uint32_t DynamicSharedBytes = 0;
  bool IsCooperative = false;
};

struct TracedFunction {
  /// Fills a probe from the callback's parameters, as a wrapper would.
  using Describer = void (*)(const void *Parameters, gpuinstr_probe &Probe);

  gpuinstr_kind Kind;
  Describer Describe;
  /// After a successful call.
  Describer DescribeResult;
  /// The probe's, to begin with.
  unsigned Flags;
  bool ReturnsStatus;
  /// A site with a name and no line.
  std::string Site;
  /// Null unless it launches one kernel.
  LaunchRequest (*ReadLaunch)(const void *Parameters) = nullptr;
};

/// The driver's functions that issue work, wait for it or own memory; with All,
/// any other too. By name, so that those newer than our headers are recognised.
std::optional<TracedFunction> classifyFunction(std::string_view Name, bool All);

} // namespace gpuinstr::cuda

#endif
