// The driver functions that issue device work, as CUPTI's callbacks see them.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_WORKFUNCTIONS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_WORKFUNCTIONS_H

#include "gpuinstr/probe.h"

#include <optional>
#include <string>
#include <string_view>

namespace gpuinstr::cuda {

struct WorkFunction {
  gpuinstr_kind Kind;
  bool ZeroIsPerThread;
  /// Reads the stream from the callback's parameters; null when unknown.
  gpuinstr_u64 (*StreamOf)(const void *Parameters);
  /// A site with a name and no line, for calls that had no probe.
  std::string Site;
};

/// By name, so that functions newer than our headers are recognised too.
std::optional<WorkFunction> classifyDriverFunction(std::string_view Name);

} // namespace gpuinstr::cuda

#endif
