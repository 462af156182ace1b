#include "analysis/advice/Adviser.h"

namespace gpuinstr {
namespace {

void judge(const KernelRow &Kernel, Adviser &Advice) {
  constexpr double ShortestNs = 20'000;
  constexpr double ShortestSerialNs = 1e6;
  const std::optional<Extent> &Size =
      Kernel.Launch.Grid ? Kernel.Launch.Grid : Kernel.Launch.GlobalSize;
  const uint64_t Units = Kernel.Limits.Units;
  if (!Size || !Units || volume(*Size) > Units / 2 ||
      Kernel.LaunchNs < ShortestNs || Kernel.isHeldByThroughput())
    return;
  const uint64_t Blocks = volume(*Size);
  const double Ns = Kernel.Ns;
  const double SavingNs =
      Ns * (1 - static_cast<double>(Blocks) / static_cast<double>(Units));
  // A launch of at most one warp is probably serial on purpose, so report it
  // only if it takes a long time.
  if (Kernel.Launch.Block &&
      Blocks * volume(*Kernel.Launch.Block) <= Kernel.Limits.WarpSize &&
      Ns < ShortestSerialNs)
    return;
  Advice.addOnKernel(
      Kernel,
      evidence::SmallGrid{Blocks, Units, wholeNumber(Kernel.LaunchNs),
                          Kernel.Launches},
      Kernel.Limit ? std::min(SavingNs, Kernel.savingAtPeak()) : SavingNs);
}

/// Small kernels that mostly run side by side fill the device together, and get
/// no advice.
class SmallGrids final : public CallRule {
public:
  void work(const DeviceWork &Done) override {
    OverlappedLessAlone[Done.Of] += Done.Overlaps ? 1 : -1;
  }

  void conclude(Adviser &Advice) override {
    // Without events, only the overlap of the whole run is known.
    const Profile &Run = Advice.run();
    if (Advice.tracedProcesses().empty() && Run.busyNs() &&
        Run.Overall.DeviceNs > *Run.busyNs() / 2 * 3)
      return;
    std::map<std::string, int64_t> ByName;
    for (const auto &[Of, Difference] : OverlappedLessAlone)
      ByName[Of->Name] += Difference;
    for (const KernelRow &Kernel : Advice.kernels())
      if (ByName[Kernel.Of.Name] <= 0)
        judge(Kernel, Advice);
  }

private:
  llvm::DenseMap<const Subject *, int64_t> OverlappedLessAlone;
};

} // namespace

std::unique_ptr<CallRule> watchSmallGrids(const Adviser &) {
  return std::make_unique<SmallGrids>();
}

} // namespace gpuinstr
