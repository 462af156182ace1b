// CUDA's functions as CUPTI's callbacks see them, for calls without a probe.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H

#include "gpuinstr/probe.h"

#include <optional>
#include <string>
#include <string_view>

namespace gpuinstr::cuda {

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
};

/// The driver's functions that issue work or own device memory; with All, any
/// other too. By name, so that those newer than our headers are recognised.
std::optional<TracedFunction> classifyFunction(std::string_view Name, bool All);

} // namespace gpuinstr::cuda

#endif
