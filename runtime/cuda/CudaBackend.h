#ifndef GPUINSTR_RUNTIME_CUDA_CUDABACKEND_H
#define GPUINSTR_RUNTIME_CUDA_CUDABACKEND_H

#include "cuda/Tracer.h"

namespace gpuinstr::cuda {

class CudaBackend final : public Backend {
public:
  static constexpr unsigned Id = GPUINSTR_BACKEND_CUDA;

  explicit CudaBackend(Process &Owner) : Owner(Owner), Devices(Owner.names()) {}

  /// Asks the driver to tell us when it starts, so that work is seen even if
  /// no probe comes first. Leaves another tool's request alone.
  static void requestDriverNotice();
  /// Loads the driver and CUPTI, unless a call before this one began to.
  void start(const char *Toolkit);

  void begin(ThreadLog &Thread, Call &Open) override;
  void end(ThreadLog &Thread, Call &Open) override;
  bool collect() override;
  void giveUpWaiting() override;

private:
  bool awaitStart(const char *Toolkit);
  void followProfilerControl(bool Starts);
  std::string_view nameOf(const gpuinstr_probe &Probe) const;

  Process &Owner;
  Topology Devices;
  std::atomic<bool> Starting{false};
  std::atomic<bool> Started{false};
  // Read only once Started.
  Driver Api;
  Tracer *Times = nullptr;
  std::string WhyUntimed;
  std::atomic<bool> SaidWhyUntimed{false};
};

} // namespace gpuinstr::cuda

#endif
