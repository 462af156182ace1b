// CUDA's functions as CUPTI's callbacks see them, for calls without a probe.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_TRACEDFUNCTIONS_H

#include "contract/probe.h"
#include "core/Hash.h"

#include <array>
#include <cstdint>
#include <cstring>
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
  bool IsInClusters = false;
  void **Arguments = nullptr;
  /// Where the call's parameters hold Kernel and Arguments.
  void *KernelField = nullptr;
  void ***ArgumentsField = nullptr;
  bool HasArgumentBuffer = false;

  uint64_t blocks() const { return Grid[0] * Grid[1] * Grid[2]; }
  uint64_t threadsInBlock() const { return Block[0] * Block[1] * Block[2]; }
  uint64_t hashOfShape() const {
    return mixHash(hashBytes(&Grid, sizeof Grid),
                   hashBytes(&Block, sizeof Block), DynamicSharedBytes);
  }
  /// The driver reads the call's parameters again after CUPTI's callback.
  void redirect(void *OtherKernel, void **OtherArguments) const {
    std::memcpy(KernelField, static_cast<void *>(&OtherKernel),
                sizeof OtherKernel);
    *ArgumentsField = OtherArguments;
  }
};

/// For the parameters of a graph's kernel node.
template <typename Parameters> LaunchRequest requestOf(const Parameters &Node) {
  return {Node.func ? static_cast<void *>(Node.func) : Node.kern,
          {Node.gridDimX, Node.gridDimY, Node.gridDimZ},
          {Node.blockDimX, Node.blockDimY, Node.blockDimZ},
          Node.sharedMemBytes};
}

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

/// What a driver function means for the recording as a whole.
enum class Control : uint8_t {
  None,
  BeginsCapture,
  EndsCapture,
  Starts,
  Stops
};
Control controlOf(std::string_view Name);

/// A capture that has failed ends with an error.
bool hasEndedCapture(int Status);

} // namespace gpuinstr::cuda

#endif
