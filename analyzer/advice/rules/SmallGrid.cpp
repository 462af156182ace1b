#include "advice/Adviser.h"

namespace gpuinstr {

void findSmallGrids(Adviser &Given) {
  constexpr double ShortestNs = 20'000;
  // Small kernels that run side by side fill the device together. Without
  // events, only the whole run's overlap is known.
  const Profile &Run = Given.run();
  if (Given.activities().empty() && Run.busyNs() &&
      Run.Overall.Device.Sum > *Run.busyNs() / 2 * 3)
    return;
  std::map<const Subject *, int64_t> BySubject;
  for (const Activity &Done : Given.activities())
    for (const DeviceWork &Next : Done.work())
      BySubject[Next.Of] += Next.Overlaps ? 1 : -1;
  std::map<std::string, int64_t> OverlappedLessAlone;
  for (const auto &[Of, Difference] : BySubject)
    OverlappedLessAlone[Of->Name] += Difference;
  for (const KernelRow &Kernel : Given.kernels()) {
    const std::optional<Extent> &Size =
        Kernel.Launch.Grid ? Kernel.Launch.Grid : Kernel.Launch.GlobalSize;
    const uint64_t Units = Kernel.Limits.Units;
    if (!Size || !Units || volume(*Size) > Units / 2 ||
        Kernel.LaunchNs < ShortestNs || OverlappedLessAlone[Kernel.Of.Name] > 0)
      continue;
    const double Ns = Kernel.Ns * Kernel.LaunchShare;
    const double SavingNs = Ns * (1 - static_cast<double>(volume(*Size)) /
                                          static_cast<double>(Units));
    // A single warp is meant to be serial, unless it goes on for long.
    constexpr double ShortestSerialNs = 1e6;
    if (Kernel.Launch.Block &&
        volume(*Size) * volume(*Kernel.Launch.Block) <=
            Kernel.Limits.WarpSize &&
        Ns < ShortestSerialNs)
      continue;
    const bool IsOpenCL = isOpenCL(Kernel.Of);
    const std::string Block = IsOpenCL ? "work-group" : "block";
    if (Given.matters(SavingNs, Kernel))
      Given.say(
          {Kernel.Of,
           nameOf(Kernel.Of) + " has too few " + Block + "s to fill the device",
           "It has " + countOf(volume(*Size), Block, Block + "s") + " for " +
               countText(Units) +
               (IsOpenCL ? " compute units" : " multiprocessors") +
               ", so the rest stand idle for its " +
               durationText(wholeNumber(Kernel.LaunchNs)) + ".",
           "Divide the work among at least " + countText(2 * Units) + " " +
               Block + "s, or run such launches side by side.",
           wholeNumber(Ns), wholeNumber(SavingNs)});
  }
}

} // namespace gpuinstr
