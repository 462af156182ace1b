#include "cuda/cupti/TracedFunctions.h"

#include "contract/ApiName.h"
#include "contract/SiteText.h"
#include "core/Hash.h"

#include <cupti.h>

namespace gpuinstr::cuda {
namespace {

using Describer = TracedFunction::Describer;

void nothing(const void *, gpuinstr_probe &) {}

void onDefaultStream(const void *, gpuinstr_probe &Probe) {
  Probe.flags |= GPUINSTR_HAS_STREAM;
}

template <typename Parameters>
void onStream(const void *Given, gpuinstr_probe &Probe) {
  Probe.flags |= GPUINSTR_HAS_STREAM;
  Probe.stream = reinterpret_cast<uintptr_t>(
      static_cast<const Parameters *>(Given)->hStream);
}

void onConfiguredStream(const void *Given, gpuinstr_probe &Probe) {
  if (const auto *Config =
          static_cast<const cuLaunchKernelEx_params *>(Given)->config)
    onStream<CUlaunchConfig>(Config, Probe);
}

/// Size and Result are the parameters that hold the bytes and get the memory.
template <typename Parameters, gpuinstr_memory Kind = GPUINSTR_MEMORY_DEVICE,
          auto Size = &Parameters::bytesize, auto Result = &Parameters::dptr>
TracedFunction allocation(unsigned Flags = 0) {
  const Describer Before = [](const void *Given, gpuinstr_probe &Probe) {
    Probe.flags |= GPUINSTR_HAS_BYTES;
    Probe.memory = Kind;
    Probe.bytes = static_cast<const Parameters *>(Given)->*Size;
  };
  const Describer After = [](const void *Given, gpuinstr_probe &Probe) {
    const auto &Call = *static_cast<const Parameters *>(Given);
    if (Call.*Result)
      std::memcpy(&Probe.address, static_cast<const void *>(Call.*Result),
                  sizeof Probe.address);
    if constexpr (std::is_same_v<Parameters, cuMemAllocPitch_v2_params>)
      Probe.bytes *= Call.pPitch ? *Call.pPitch : 0;
  };
  return {GPUINSTR_KIND_ALLOC, Before, After, Flags, true, {}};
}

template <typename Parameters> TracedFunction hostAllocation() {
  return allocation<Parameters, GPUINSTR_MEMORY_PINNED, &Parameters::bytesize,
                    &Parameters::pp>();
}

template <typename Parameters, auto Memory = &Parameters::dptr>
TracedFunction release() {
  const Describer Before = [](const void *Given, gpuinstr_probe &Probe) {
    std::memcpy(&Probe.address,
                static_cast<const void *>(
                    &(static_cast<const Parameters *>(Given)->*Memory)),
                sizeof Probe.address);
  };
  return {GPUINSTR_KIND_FREE, Before, nothing, 0, true, {}};
}

void onEvent(const void *Given, gpuinstr_probe &Probe) {
  Probe.object = reinterpret_cast<uintptr_t>(
      static_cast<const cuEventSynchronize_params *>(Given)->hEvent);
  // Like an older probe, it has no wait list: the call that recorded the event
  // may not have been seen.
  Probe.size = offsetof(gpuinstr_probe, wait_list);
}

/// Null for a function that is no wait.
Describer waitReader(std::string_view Name) {
  return Name == "cuStreamSynchronize"  ? onStream<cuStreamSynchronize_params>
         : Name == "cuEventSynchronize" ? onEvent
         : Name == "cuCtxSynchronize"   ? nothing
                                        : nullptr;
}

/// By the full name: cuMemAlloc without _v2 has other parameters.
std::optional<TracedFunction> memoryFunction(std::string_view Name) {
  if (Name.size() > 5 && Name.substr(Name.size() - 5) == "_ptsz")
    Name.remove_suffix(5);
  if (Name == "cuMemAlloc_v2")
    return allocation<cuMemAlloc_v2_params>();
  if (Name == "cuMemAllocManaged")
    return allocation<cuMemAllocManaged_params, GPUINSTR_MEMORY_MANAGED>();
  if (Name == "cuMemAllocAsync")
    return allocation<cuMemAllocAsync_params>();
  if (Name == "cuMemAllocFromPoolAsync")
    return allocation<cuMemAllocFromPoolAsync_params>();
  if (Name == "cuMemAllocPitch_v2")
    return allocation<cuMemAllocPitch_v2_params, GPUINSTR_MEMORY_DEVICE,
                      &cuMemAllocPitch_v2_params::Height>();
  if (Name == "cuMemCreate")
    return allocation<cuMemCreate_params, GPUINSTR_MEMORY_DEVICE,
                      &cuMemCreate_params::size, &cuMemCreate_params::handle>(
        GPUINSTR_GIVES_HANDLE);
  if (Name == "cuMemRelease")
    return release<cuMemRelease_params, &cuMemRelease_params::handle>();
  if (Name == "cuMemHostAlloc")
    return hostAllocation<cuMemHostAlloc_params>();
  if (Name == "cuMemAllocHost_v2")
    return hostAllocation<cuMemAllocHost_v2_params>();
  if (Name == "cuMemFreeHost")
    return release<cuMemFreeHost_params, &cuMemFreeHost_params::p>();
  if (Name == "cuMemFree_v2")
    return release<cuMemFree_v2_params>();
  if (Name == "cuMemFreeAsync")
    return release<cuMemFreeAsync_params>();
  return std::nullopt;
}

Describer streamReader(std::string_view Name, gpuinstr_kind Kind) {
#define GPUINSTR_STREAM(Function, Suffix)                                      \
  if (Name == #Function)                                                       \
    return onStream<Function##Suffix>;
  GPUINSTR_STREAM(cuLaunchKernel, _params)
  GPUINSTR_STREAM(cuLaunchCooperativeKernel, _params)
  GPUINSTR_STREAM(cuGraphLaunch, _params)
  GPUINSTR_STREAM(cuMemcpyAsync, _params)
  GPUINSTR_STREAM(cuMemcpyPeerAsync, _params)
  GPUINSTR_STREAM(cuMemcpy3DPeerAsync, _params)
  GPUINSTR_STREAM(cuMemcpyHtoDAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpyDtoHAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpyDtoDAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpyHtoAAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpyAtoHAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpy2DAsync, _v2_params)
  GPUINSTR_STREAM(cuMemcpy3DAsync, _v2_params)
  GPUINSTR_STREAM(cuMemsetD8Async, _params)
  GPUINSTR_STREAM(cuMemsetD16Async, _params)
  GPUINSTR_STREAM(cuMemsetD32Async, _params)
  GPUINSTR_STREAM(cuMemsetD2D8Async, _params)
  GPUINSTR_STREAM(cuMemsetD2D16Async, _params)
  GPUINSTR_STREAM(cuMemsetD2D32Async, _params)
#undef GPUINSTR_STREAM
  if (Name == "cuLaunchKernelEx")
    return onConfiguredStream;
  const bool IsBlocking = Kind != GPUINSTR_KIND_KERNEL &&
                          Name.find("Async") == std::string_view::npos;
  return IsBlocking ? onDefaultStream : nothing;
}

template <typename Parameters>
void readKernel(const Parameters &Given, LaunchRequest &Into) {
  auto &P = const_cast<Parameters &>(Given);
  Into.Kernel = P.f;
  Into.Arguments = P.kernelParams;
  Into.KernelField = static_cast<void *>(&P.f);
  Into.ArgumentsField = &P.kernelParams;
  if constexpr (!std::is_same_v<Parameters, cuLaunchCooperativeKernel_params>)
    Into.HasArgumentBuffer = P.extra != nullptr;
}

template <typename Parameters> LaunchRequest readLaunch(const void *Given) {
  const auto &P = *static_cast<const Parameters *>(Given);
  LaunchRequest Request{nullptr,
                        {P.gridDimX, P.gridDimY, P.gridDimZ},
                        {P.blockDimX, P.blockDimY, P.blockDimZ},
                        P.sharedMemBytes};
  if constexpr (!std::is_same_v<Parameters, CUlaunchConfig>)
    readKernel(P, Request);
  Request.IsCooperative =
      std::is_same_v<Parameters, cuLaunchCooperativeKernel_params>;
  return Request;
}

LaunchRequest readConfiguredLaunch(const void *Given) {
  const auto &P = *static_cast<const cuLaunchKernelEx_params *>(Given);
  LaunchRequest Request =
      P.config ? readLaunch<CUlaunchConfig>(P.config) : LaunchRequest();
  readKernel(P, Request);
  for (unsigned I = 0; P.config && P.config->attrs && I < P.config->numAttrs;
       ++I) {
    const auto &Value = P.config->attrs[I].value;
    if (P.config->attrs[I].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      Request.IsCooperative = Value.cooperative;
    if (P.config->attrs[I].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      Request.IsInClusters =
          Value.clusterDim.x * Value.clusterDim.y * Value.clusterDim.z > 1;
  }
  return Request;
}

decltype(TracedFunction::ReadLaunch) launchReader(std::string_view Name) {
  if (Name == "cuLaunchKernel")
    return readLaunch<cuLaunchKernel_params>;
  if (Name == "cuLaunchCooperativeKernel")
    return readLaunch<cuLaunchCooperativeKernel_params>;
  return Name == "cuLaunchKernelEx" ? readConfiguredLaunch : nullptr;
}

bool startsWith(std::string_view Name, std::string_view Prefix) {
  return Name.rfind(Prefix, 0) == 0;
}

gpuinstr_kind kindOf(std::string_view Name) {
  if (startsWith(Name, "cuLaunch") && !startsWith(Name, "cuLaunchHostFunc"))
    return GPUINSTR_KIND_KERNEL;
  if (startsWith(Name, "cuMemcpy"))
    return GPUINSTR_KIND_COPY;
  if (startsWith(Name, "cuMemset"))
    return GPUINSTR_KIND_MEMSET;
  return Name == "cuGraphLaunch" ? GPUINSTR_KIND_GRAPH : GPUINSTR_KIND_OTHER;
}

} // namespace

Control controlOf(std::string_view Name) {
  if (startsWith(Name, "cuStreamBeginCapture") ||
      startsWith(Name, "cuStreamBeginRecapture"))
    return Control::BeginsCapture;
  if (startsWith(Name, "cuStreamEndCapture"))
    return Control::EndsCapture;
  return Name == "cuProfilerStart"  ? Control::Starts
         : Name == "cuProfilerStop" ? Control::Stops
                                    : Control::None;
}

bool hasEndedCapture(int Status) {
  return Status == CUDA_SUCCESS ||
         Status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         Status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

std::optional<TracedFunction> classifyFunction(std::string_view Name,
                                               bool All) {
  // The runtime API's names end in the release that brought them: _v3020.
  const bool IsRuntime = startsWith(Name, "cuda");
  const ApiName Api =
      splitApiName(IsRuntime ? Name.substr(0, Name.rfind("_v")) : Name);
  const gpuinstr_kind Kind = kindOf(Api.Base);
  std::optional<TracedFunction> Function = memoryFunction(Name);
  unsigned Flags = Api.PerThreadStream ? GPUINSTR_PER_THREAD_STREAM : 0;
  if (Kind == GPUINSTR_KIND_GRAPH)
    Flags |= GPUINSTR_LAUNCHES_GRAPH;
  if (Kind != GPUINSTR_KIND_OTHER)
    Function = {Kind, streamReader(Api.Base, Kind), nothing, Flags, true, {}};
  if (const Describer Waited = waitReader(Api.Base))
    Function = {GPUINSTR_KIND_SYNC,      Waited, nothing,
                Flags | GPUINSTR_BLOCKS, true,   {}};
  // Names with underscores are what nvcc's own code calls.
  if (!Function && All && startsWith(Name, "cu")) {
    const bool ReturnsStatus = !startsWith(Name, "cudaGetError") &&
                               !startsWith(Name, "cudaCreateChannelDesc") &&
                               !startsWith(Name, "cudaGetLastError") &&
                               !startsWith(Name, "cudaPeekAtLastError");
    Function = {Kind, nothing, nothing, 0, ReturnsStatus, {}};
  }
  if (Function) {
    const std::string Fields = site::field(site::Tag::Api, Api.Base);
    Function->Site = site::make(hashText(Fields), Fields);
    Function->ReadLaunch = launchReader(Api.Base);
  }
  return Function;
}

} // namespace gpuinstr::cuda
