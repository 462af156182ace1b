// The driver's functions that running a twin takes.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWINAPI_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWINAPI_H

#include "cuda/DriverFunctions.h"

// clang-format off
#define GPUINSTR_TWIN_FUNCTIONS(F) \
  F(CtxGetDevice, ) \
  F(CtxGetId, ) \
  F(CtxGetLimit, ) \
  F(DeviceGetAttribute, ) \
  F(FuncGetAttribute, ) \
  F(FuncGetModule, ) \
  F(FuncGetName, ) \
  F(FuncGetParamInfo, ) \
  F(FuncIsLoaded, ) \
  F(FuncLoad, ) \
  F(FuncSetAttribute, ) \
  F(GraphCreate, ) \
  F(GraphDestroy, ) \
  F(GraphExecGetFlags, ) \
  F(GraphExecKernelNodeSetParams, _v2) \
  F(GraphGetNodes, ) \
  F(GraphKernelNodeGetAttribute, ) \
  F(GraphKernelNodeGetParams, _v2) \
  F(GraphNodeGetType, ) \
  F(KernelGetFunction, ) \
  F(LaunchKernel, ) \
  F(MemAlloc, _v2) \
  F(MemFree, _v2) \
  F(MemHostGetDevicePointer, _v2) \
  F(MemHostRegister, _v2) \
  F(ModuleEnumerateFunctions, ) \
  F(ModuleGetFunction, ) \
  F(ModuleGetFunctionCount, ) \
  F(OccupancyMaxActiveBlocksPerMultiprocessor, )
// clang-format on

namespace gpuinstr::cuda {

struct TwinApi {
  GPUINSTR_DRIVER_FUNCTIONS(GPUINSTR_TWIN_FUNCTIONS)

  /// Empty with a driver before CUDA 12.4's.
  static std::optional<TwinApi> load() { return loadFromDriver<TwinApi>(); }

  /// A launch may name a function, or a kernel that has one in each context.
  CUfunction functionOf(void *Handle) const {
    CUfunction Function = nullptr;
    return KernelGetFunction(&Function, static_cast<CUkernel>(Handle))
               ? static_cast<CUfunction>(Handle)
               : Function;
  }
  CUfunction loadFunction(void *Handle) const {
    CUfunction Function = functionOf(Handle);
    return Function && !FuncLoad(Function) ? Function : nullptr;
  }
  bool isLoaded(CUfunction Function) const {
    CUfunctionLoadingState State = CU_FUNCTION_LOADING_STATE_LOADED;
    FuncIsLoaded(&State, Function);
    return State == CU_FUNCTION_LOADING_STATE_LOADED;
  }
  int attribute(CUfunction Function, CUfunction_attribute Which) const {
    int Value = 0;
    FuncGetAttribute(&Value, Which, Function);
    return Value;
  }
  /// Unlike its handle, it is not used again after a reset.
  uint64_t idOf(CUcontext Context) const {
    unsigned long long Id = 0;
    CtxGetId(Context, &Id);
    return Id;
  }
};

} // namespace gpuinstr::cuda

#endif
