// The driver's functions that running a twin takes.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWINAPI_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWINAPI_H

#include "core/Os.h"

#include <cuda.h>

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
#define GPUINSTR_DECLARE(Name, Ending)                                         \
  decltype(&cu##Name##Ending) Name = nullptr;
  GPUINSTR_TWIN_FUNCTIONS(GPUINSTR_DECLARE)
#undef GPUINSTR_DECLARE

  /// Empty with a driver before CUDA 12.4's.
  static std::optional<TwinApi> load() {
    void *Library = os::findLoadedLibrary("libcuda.so.1");
    TwinApi New;
    bool Whole = Library != nullptr;
#define GPUINSTR_BIND(Name, Ending)                                            \
  Whole &= os::bindSymbol(Library, "cu" #Name #Ending, New.Name);
    GPUINSTR_TWIN_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
    return Whole ? std::optional(New) : std::nullopt;
  }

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
