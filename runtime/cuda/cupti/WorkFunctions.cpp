#include "cuda/cupti/WorkFunctions.h"

#include "core/Hash.h"
#include "gpuinstr/ApiName.h"
#include "gpuinstr/SiteText.h"

#include <cupti.h>

namespace gpuinstr::cuda {
namespace {

using StreamReader = gpuinstr_u64 (*)(const void *);

template <typename Parameters> gpuinstr_u64 streamOf(const void *Given) {
  return reinterpret_cast<uintptr_t>(
      static_cast<const Parameters *>(Given)->hStream);
}

gpuinstr_u64 configuredStream(const void *Given) {
  const auto *Config =
      static_cast<const cuLaunchKernelEx_params *>(Given)->config;
  return Config ? streamOf<CUlaunchConfig>(Config) : 0;
}

gpuinstr_u64 defaultStream(const void *) { return 0; }

StreamReader streamReader(std::string_view Name, gpuinstr_kind Kind) {
#define GPUINSTR_STREAM(Function, Suffix)                                      \
  if (Name == #Function)                                                       \
    return streamOf<Function##Suffix>;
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
    return configuredStream;
  const bool IsBlocking = Kind != GPUINSTR_KIND_KERNEL &&
                          Name.find("Async") == std::string_view::npos;
  return IsBlocking ? defaultStream : nullptr;
}

std::optional<gpuinstr_kind> kindOf(std::string_view Name) {
  const auto StartsWith = [&](std::string_view Prefix) {
    return Name.rfind(Prefix, 0) == 0;
  };
  if (StartsWith("cuLaunch") && !StartsWith("cuLaunchHostFunc"))
    return GPUINSTR_KIND_KERNEL;
  if (StartsWith("cuMemcpy"))
    return GPUINSTR_KIND_COPY;
  if (StartsWith("cuMemset"))
    return GPUINSTR_KIND_MEMSET;
  if (Name == "cuGraphLaunch")
    return GPUINSTR_KIND_GRAPH;
  return std::nullopt;
}

} // namespace

std::optional<WorkFunction> classifyDriverFunction(std::string_view Name) {
  const ApiName Api = splitApiName(Name);
  const std::optional<gpuinstr_kind> Kind = kindOf(Api.Base);
  if (!Kind)
    return std::nullopt;
  const std::string Fields = site::field(site::Tag::Api, Api.Base);
  return WorkFunction{*Kind, Api.PerThreadStream, streamReader(Api.Base, *Kind),
                      site::make(hashText(Fields), Fields)};
}

} // namespace gpuinstr::cuda
