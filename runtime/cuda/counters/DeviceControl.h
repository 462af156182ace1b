// Brings the current context into the state in which a launch is counted.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_DEVICECONTROL_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_DEVICECONTROL_H

#include "cuda/DriverFunctions.h"

#include <map>
#include <optional>

#define GPUINSTR_CONTROL_FUNCTIONS(F)                                          \
  F(CtxSynchronize, )                                                          \
  F(CtxRecordEvent, )                                                          \
  F(CtxPushCurrent, _v2)                                                       \
  F(CtxPopCurrent, _v2)                                                        \
  F(CtxGetDevice, )                                                            \
  F(DeviceGetAttribute, )                                                      \
  F(EventCreate, )                                                             \
  F(EventQuery, )                                                              \
  F(ModuleLoadData, )                                                          \
  F(ModuleGetFunction, )                                                       \
  F(KernelGetFunction, )                                                       \
  F(FuncLoad, )                                                                \
  F(LaunchKernel, )                                                            \
  F(MemAlloc, _v2)                                                             \
  F(MemFree, _v2)

namespace gpuinstr::cuda {

class DeviceControl {
public:
  /// Empty with a driver before CUDA 12.5's.
  static std::optional<DeviceControl> load() {
    return loadFromDriver<DeviceControl>();
  }

  enum class Wait : uint8_t { Idle, TimedOut, StillBusy, Failed };
  /// That work may itself be waiting for what the program does next. Work that
  /// has outlasted one wait is not waited for again.
  Wait awaitEarlierWork(CUcontext Context, unsigned LongestMs);
  template <typename Action> void within(CUcontext Context, Action Body) const {
    if (CtxPushCurrent(Context))
      return;
    Body();
    CtxPopCurrent(&Context);
  }
  bool awaitLaunch() const { return CtxSynchronize() == CUDA_SUCCESS; }
  /// Does now what the launch would do first.
  void loadKernel(void *Handle) const;
  /// Fills the L2 cache with lines that are clean, and of no use.
  bool sweepCache(CUcontext Context);
  /// The context is about to be destroyed, with all that is in it.
  void forget(CUcontext Context) { Contexts.erase(Context); }

private:
  friend std::optional<DeviceControl> loadFromDriver<DeviceControl>();

  struct OfContext {
    CUevent Earlier = nullptr;
    /// The work before that event outlasted a wait.
    bool IsOverdue = false;
    CUfunction Sweep = nullptr;
  };

  GPUINSTR_DRIVER_FUNCTIONS(GPUINSTR_CONTROL_FUNCTIONS)
  std::map<CUcontext, OfContext> Contexts;
};

} // namespace gpuinstr::cuda

#endif
