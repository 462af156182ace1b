#include "cuda/counters/ProfilerApi.h"

#include "core/Os.h"

namespace gpuinstr::cuda {

std::optional<ProfilerApi> ProfilerApi::load(const Cupti &Tracing) {
  if (const auto Path =
          os::libraryHolding(reinterpret_cast<void *>(Tracing.GetVersion)))
    for (const std::string &Needed : metrics::librariesBeside(*Path))
      os::openLibrary(Needed);
  ProfilerApi Api;
  Api.Release = Tracing.Release;
  Api.DriverRelease = Tracing.DriverRelease;
  bool Whole = Api.Host.bind(
      [&](const char *Name) { return os::findSymbol(Tracing.Handle, Name); });
#define GPUINSTR_BIND(Name)                                                    \
  Whole &= os::bindSymbol(Tracing.Handle, "cupti" #Name, Api.Name);
  GPUINSTR_PROFILER_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
  return Whole ? std::optional(Api) : std::nullopt;
}

std::string ProfilerApi::adviceOnReleases() const {
  return "this is CUPTI " + releaseText(Release) + " with the driver of CUDA " +
         releaseText(DriverRelease) +
         "; set GPUINSTR_CUPTI to a CUPTI of the driver's release";
}

std::optional<metrics::Catalog>
ProfilerApi::openCatalog(CUcontext Context, unsigned Ordinal,
                         CUptiResult &Result) const {
  GPUINSTR_PARAMETERS(CUpti_Profiler_Initialize_Params, Start);
  GPUINSTR_PARAMETERS(CUpti_Device_GetChipName_Params, Chip);
  Chip.deviceIndex = Ordinal;
  Result = ProfilerInitialize(&Start);
  if (!Result)
    Result = DeviceGetChipName(&Chip);
  if (Result)
    return std::nullopt;
  const std::string Name = Chip.pChipName ? Chip.pChipName : "";
  if (metrics::Catalog Known(Host, Name); Known.isOpen())
    return Known;
  // Only now, since it takes a tenth of a second.
  GPUINSTR_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, Ask);
  Ask.ctx = Context;
  Result = ProfilerGetCounterAvailability(&Ask);
  std::vector<uint8_t> Image(Ask.counterAvailabilityImageSize);
  Ask.pCounterAvailabilityImage = Image.data();
  if (!Result)
    Result = ProfilerGetCounterAvailability(&Ask);
  if (metrics::Catalog Newer(Host, Name, Image); !Result && Newer.isOpen())
    return Newer;
  Result = Result ? Result : CUPTI_ERROR_NOT_SUPPORTED;
  return std::nullopt;
}

std::string explainCounterFailure(const Cupti &Tracing, CUptiResult Result) {
  switch (Result) {
  case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
  case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
    return "the driver lets only administrators read them; run with "
           "CAP_SYS_ADMIN, or have the nvidia module loaded with "
           "NVreg_RestrictProfilingToAdminUsers=0";
  case CUPTI_ERROR_HARDWARE_BUSY:
  case CUPTI_ERROR_HARDWARE:
  case CUPTI_ERROR_UNKNOWN:
    return "the counters are busy or out of reach (" +
           Tracing.describe(Result) +
           "); stop other profilers on this GPU, DCGM's among them ('dcgmi "
           "profile --pause'), and collect in one process at a time";
  case CUPTI_ERROR_NOT_INITIALIZED:
    return "CUPTI could not start its profiler; install libnvperf_host.so and "
           "libnvperf_target.so beside it";
  case CUPTI_ERROR_OUT_OF_MEMORY:
    return "there is too little free memory; leave some for the profiler";
  default:
    return "this GPU or its set-up does not support them (" +
           Tracing.describe(Result) +
           "); they need compute capability 7.5 or later, without MPS or "
           "confidential computing";
  }
}

} // namespace gpuinstr::cuda
