#ifndef GPUINSTR_RUNTIME_CUDA_CUDABACKEND_H
#define GPUINSTR_RUNTIME_CUDA_CUDABACKEND_H

#include "cuda/EventSampler.h"
#include "cuda/MockHandles.h"
#include "cuda/Tracer.h"
#include "cuda/Waits.h"

namespace gpuinstr::cuda {

class CudaBackend final : public Backend {
public:
  static constexpr gpuinstr_backend Id = GPUINSTR_BACKEND_CUDA;

  explicit CudaBackend(Process &Owner)
      : Owner(Owner), Devices(Owner.names()),
        Marks(Owner.tickets(), Devices, Api) {}

  /// Asks the driver to tell us when it starts, so that work is seen even if
  /// no probe comes first. Leaves another tool's request alone.
  static void requestDriverNotice();
  static bool mayUseCupti() {
    const Settings &Options = currentRun().Options;
    return Options.Mode != format::Mode::Light ||
           Options.Timer != LightTimer::Events;
  }
  /// Loads the driver and CUPTI, unless a call before this one began to.
  void start(const char *Toolkit) {
    if (!Starting.load(std::memory_order_relaxed) && !Starting.exchange(true))
      load(Toolkit);
  }

  /// A driver's handle may come to mean another kernel without our knowing.
  static bool mayHaveShortcut(const gpuinstr_probe &Probe) {
    return Probe.backend == Id && returnsAtOnce(Probe) &&
           !(Probe.flags & (GPUINSTR_DRIVER_KERNEL | GPUINSTR_ADDS_GRAPH_NODE));
  }
  /// Whether begin would do the same for the next such call; completes New.
  bool allowShortcut(const gpuinstr_probe &Probe, Shortcut &New) const;

  format::StreamRecord *streamRecord(void *Handle, ThreadLog &Thread);

  void begin(ThreadLog &Thread, Call &Open) override;
  void measure(Call &Open) override;
  void end(ThreadLog &Thread, Call &Open) override;
  bool collect() override;
  void giveUpWaiting() override;

private:
  GPUINSTR_SLOW_PATH void load(const char *Toolkit);
  /// Returns why it failed, or nothing.
  GPUINSTR_SLOW_PATH std::string startTracing(const char *Toolkit);
  GPUINSTR_SLOW_PATH void startBursts(const char *Toolkit);
  GPUINSTR_SIDE_PATH void watchForLibraries(const char *Toolkit);
  GPUINSTR_SIDE_PATH void prepareForGraphs(const char *Toolkit);
  /// Null while light mode times with events.
  Tracer *tracer() const {
    return !IsLight || Owner.bursts().isActive()
               ? Times.load(std::memory_order_acquire)
               : nullptr;
  }
  GPUINSTR_SLOW_PATH bool awaitStart(const char *Toolkit);
  GPUINSTR_SIDE_PATH void followEffects(ThreadLog &Thread, Call &Open);
  GPUINSTR_SLOW_PATH void followProfilerControl(bool Starts);
  GPUINSTR_SLOW_PATH void sayWhyUntimed();
  bool mayBeCaptured(const gpuinstr_probe &Probe) const;
  bool mayCrossDevices(const gpuinstr_probe &Probe) const;
  GPUINSTR_SIDE_PATH void findRoute(ThreadLog &Thread, Call &Open);
  void beginCapture();
  void prepareForReset();
  void checkForFailure();
  /// False, with a note, for a handle that the driver must not be asked about.
  bool mayAskAbout(uint64_t Handle);
  bool mayAskAboutStream(const gpuinstr_probe &Probe) {
    return Probe.stream <= PerThreadStream || mayAskAbout(Probe.stream);
  }
  GPUINSTR_SLOW_PATH void noteMadeUpHandles();
  uint32_t nameOf(const gpuinstr_probe &Probe, ThreadLog &Thread);
  Placement placeOf(const gpuinstr_probe &Probe, ThreadLog &Thread);

  Process &Owner;
  std::atomic<bool> Starting{false};
  std::atomic<bool> Started{false};
  std::atomic<bool> SaidWhyUntimed{false};
  std::atomic<bool> NotedMadeUpHandles{false};
  /// Captures that may be under way, as far as probes and samples show.
  std::atomic<int> Captures{0};
  const bool IsLight = Owner.file().mode() == format::Mode::Light;
  std::atomic<bool> StartingBursts{false};
  std::atomic<bool> HasTriedBursts{false};
  std::atomic<uint64_t> SeenModules{0};
  // Read only once Started. There is a tracer, a sampler or a reason. Light
  // mode always has a sampler, and gets a tracer once the program needs one.
  std::atomic<Tracer *> Times{nullptr};
  std::unique_ptr<EventSampler> Sampler;
  std::string WhyUntimed;
  Driver Api;
  MockHandles Mocks;
  Topology Devices;
  Waits Marks;
};

} // namespace gpuinstr::cuda

#endif
