#include "cuda/twins/Twin.h"

namespace gpuinstr::cuda {
namespace {

/// The blocks of this launch that the device can hold at once.
uint64_t residentBlocks(const TwinApi &Api, CUfunction Function,
                        const LaunchRequest &Launch) {
  CUdevice Device = 0;
  int Units = 0;
  int Each = 0;
  Api.CtxGetDevice(&Device);
  Api.DeviceGetAttribute(&Units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                         Device);
  Api.OccupancyMaxActiveBlocksPerMultiprocessor(
      &Each, Function, static_cast<int>(Launch.threadsInBlock()),
      Launch.DynamicSharedBytes);
  return std::min(static_cast<uint64_t>(Units) * Each, Launch.blocks());
}

/// Gives the twin what the program has set on the original. Returns why it
/// still could not do the same, or null.
const char *adapt(const TwinApi &Api, const Twin &Own, CUfunction Original,
                  const LaunchRequest &Launch) {
  if (Launch.IsCooperative)
    return "its launch is cooperative";
  if (Launch.IsInClusters ||
      Api.attribute(Original, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH))
    return "it runs in clusters";
  if (Launch.HasArgumentBuffer || (!Launch.Arguments && Own.About->Parameters))
    return "its arguments are passed in one buffer";
  for (const auto Which : {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT})
    if (const int Value = Api.attribute(Original, Which);
        Value != Api.attribute(Own.Function, Which) &&
        Api.FuncSetAttribute(Own.Function, Which, Value))
      return "its twin needs too much shared memory";
  const auto Takes = [&](CUfunction Function) {
    return Launch.threadsInBlock() <=
           static_cast<uint64_t>(Api.attribute(
               Function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  };
  const uint64_t Resident =
      Takes(Original) ? residentBlocks(Api, Original, Launch) : 0;
  if (!Resident)
    return "its launch is not valid";
  const uint64_t TwinResident =
      Takes(Own.Function) ? residentBlocks(Api, Own.Function, Launch) : 0;
  if (!TwinResident)
    return "its twin needs too many registers for so large a block";
  if (Own.About->MayAwaitBlocks && Resident == Launch.blocks() &&
      TwinResident < Resident)
    return "its blocks may wait for each other, and its twin's do not all fit "
           "on the device";
  // For a larger stack, the driver would wait for the device and take memory.
  size_t StackBytes = 0;
  Api.CtxGetLimit(&StackBytes, CU_LIMIT_STACK_SIZE);
  if (Api.attribute(Own.Function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) >
      std::max(static_cast<int>(StackBytes),
               Api.attribute(Original, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)))
    return "its twin needs a larger stack";
  return nullptr;
}

std::vector<CUfunction> unloadedTwinsIn(const TwinApi &Api, CUmodule Module) {
  unsigned Count = 0;
  Api.ModuleGetFunctionCount(&Count, Module);
  std::vector<CUfunction> All(Count);
  if (Api.ModuleEnumerateFunctions(All.data(), Count, Module))
    return {};
  std::vector<CUfunction> Twins;
  for (CUfunction Next : All)
    if (const char *Name = "";
        !Api.isLoaded(Next) && !Api.FuncGetName(&Name, Next) &&
        std::string_view(Name).find(twins::TwinMark) != std::string_view::npos)
      Twins.push_back(Next);
  return Twins;
}

} // namespace

// Loading a function waits for the kernels that are running, which may be
// waiting for the program. So all of a module's twins are loaded at once, and
// only when none can be, or when the program would have had to load its own.
Twin findTwin(const TwinApi &Api, Manifests &Known, const char *Kernel,
              const LaunchRequest &Launch,
              const std::atomic<bool> &MayKernelWait) {
  CUfunction Original = Api.functionOf(Launch.Kernel);
  const bool WasLoaded = Original && Api.isLoaded(Original);
  CUmodule Module = nullptr;
  // This loads its module too, with the manifests.
  if (!Original || Api.FuncLoad(Original) ||
      Api.FuncGetModule(&Module, Original) || Known.of(Kernel).empty())
    return {};
  for (CUfunction Next : unloadedTwinsIn(Api, Module)) {
    if (WasLoaded && MayKernelWait)
      return {nullptr, nullptr,
              "loading its twin could block the program behind an earlier "
              "kernel; set CUDA_MODULE_LOADING=EAGER"};
    Api.FuncLoad(Next);
  }
  Twin Found;
  for (const twins::Manifest *About : Known.of(Kernel)) {
    CUfunction Function = nullptr;
    if (!About->Refusal.empty())
      Found.Refusal = About->Refusal;
    else if (Api.ModuleGetFunction(&Function, Module,
                                   About->nameOfTwin(Kernel).c_str()))
      continue;
    else if (Found.Function)
      return {nullptr, nullptr,
              "the files that were linked have different twins of it"};
    else
      Found = {Function, About};
  }
  if (!Found.Function)
    return Found;
  const char *Objection = Api.FuncLoad(Found.Function)
                              ? "its twin cannot be loaded"
                              : adapt(Api, Found, Original, Launch);
  return Objection ? Twin{nullptr, nullptr, Objection} : Found;
}

} // namespace gpuinstr::cuda
