#include "cuda/counters/DeviceControl.h"

#include "core/Os.h"

#include <array>

namespace gpuinstr::cuda {
namespace {

/// Each thread reads one sector.
constexpr unsigned SweepBlock = 256;
constexpr unsigned SweepStride = 32;
constexpr const char *SweepSource = R"(
.version 6.3
.target sm_75
.address_size 64
.visible .entry sweep(.param .u64 memory) {
  .reg .b32 block, thread, value;
  .reg .b64 address, offset;
  ld.param.u64 address, [memory];
  mov.u32 block, %ctaid.x;
  mov.u32 thread, %tid.x;
  mad.lo.u32 thread, block, 256, thread;
  mul.wide.u32 offset, thread, 32;
  add.u64 address, address, offset;
  ld.volatile.global.u32 value, [address];
  ret;
})";

} // namespace

DeviceControl::Wait DeviceControl::awaitEarlierWork(CUcontext Context,
                                                    unsigned LongestMs) {
  OfContext &State = Contexts[Context];
  if (State.IsOverdue && EventQuery(State.Earlier) == CUDA_ERROR_NOT_READY)
    return Wait::StillBusy;
  if ((!State.Earlier &&
       EventCreate(&State.Earlier, CU_EVENT_DISABLE_TIMING)) ||
      CtxRecordEvent(Context, State.Earlier))
    return Wait::Failed;
  CUresult Status = EventQuery(State.Earlier);
  for (unsigned Ms = 0; Status == CUDA_ERROR_NOT_READY && Ms < LongestMs;
       ++Ms) {
    os::sleepMs(1);
    Status = EventQuery(State.Earlier);
  }
  State.IsOverdue = Status == CUDA_ERROR_NOT_READY;
  return State.IsOverdue ? Wait::TimedOut : Status ? Wait::Failed : Wait::Idle;
}

void DeviceControl::loadKernel(void *Handle) const {
  CUfunction Function = nullptr;
  FuncLoad(KernelGetFunction(&Function, static_cast<CUkernel>(Handle))
               ? static_cast<CUfunction>(Handle)
               : Function);
}

bool DeviceControl::sweepCache(CUcontext Context) {
  CUfunction &Sweep = Contexts[Context].Sweep;
  if (CUmodule Module = nullptr;
      !Sweep && (ModuleLoadData(&Module, SweepSource) ||
                 ModuleGetFunction(&Sweep, Module, "sweep")))
    return false;
  CUdevice Device = 0;
  int CacheBytes = 0;
  CtxGetDevice(&Device);
  DeviceGetAttribute(&CacheBytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, Device);
  constexpr unsigned TimesOver = 4;
  const unsigned Blocks = CacheBytes / (SweepBlock * SweepStride) * TimesOver;
  CUdeviceptr Memory = 0;
  if (MemAlloc(&Memory, size_t{Blocks} * SweepBlock * SweepStride))
    return false;
  std::array<void *, 1> Arguments = {&Memory};
  const bool Swept = !LaunchKernel(Sweep, Blocks, 1, 1, SweepBlock, 1, 1, 0,
                                   nullptr, Arguments.data(), nullptr) &&
                     awaitLaunch();
  MemFree(Memory);
  return Swept;
}

} // namespace gpuinstr::cuda
