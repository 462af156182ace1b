#include "analysis/advice/KernelRow.h"

#include "contract/Metrics.h"
#include "support/Invariant.h"

namespace gpuinstr {
namespace {

namespace inside = metrics::inside;

double counter(const KernelRow &Kernel, std::string_view Name) {
  return Kernel.Sum.Counted.mean(Name).value_or(0);
}

/// Estimates the time of a kernel that was never timed, because all its
/// launches were used to collect counters.
double nsFromCounters(const KernelRow &Kernel) {
  if (const double Ns = std::max(counter(Kernel, "duration"),
                                 counter(Kernel, "gpu__time_duration.sum"));
      Ns > 0)
    return Ns * static_cast<double>(Kernel.Sum.Profiled);
  return Kernel.nsOfCycles(
      std::max({(counter(Kernel, inside::Sectors) +
                 counter(Kernel, inside::LocalSectors)) *
                    CyclesPerSector,
                counter(Kernel, inside::Wavefronts) * CyclesPerWavefront,
                counter(Kernel, inside::Instructions) * CyclesPerInstruction}));
}

} // namespace

KernelRow::KernelRow(const Row &Launches)
    : Row(Launches),
      Limits(Of.OnDevice ? Of.OnDevice->Limits : DeviceLimits()) {
  invariant(Sum.mainShape() && Sum.Calls > Sum.Failed,
            "a kernel's row has a launch");
  const auto &[Main, Part] = *Sum.mainShape();
  Launch = Main;
  const auto TimedNs = static_cast<double>(Sum.DeviceNs.value_or(0));
  if (TimedNs > 0)
    LaunchShare = static_cast<double>(Part.DeviceNs) / TimedNs;
  Ns = Sum.Timed ? TimedNs * Sum.scaleForProfiled() : nsFromCounters(*this);
  LaunchNs = Part.DeviceNs ? static_cast<double>(Part.DeviceNs) /
                                 std::max<double>(Part.Count, 1)
                           : Ns / static_cast<double>(Sum.Calls - Sum.Failed);
}

double KernelRow::nsOfCycles(double CyclesPerLaunch) const {
  const double CyclesPerNs = 1e-6 * Limits.ClockKHz * Limits.Units;
  return CyclesPerNs > 0 ? CyclesPerLaunch / CyclesPerNs *
                               static_cast<double>(Sum.Calls - Sum.Failed)
                         : 0;
}

double KernelRow::savingOfCycles(double CyclesPerLaunch) const {
  // The necessary memory traffic is a lower bound on the kernel's time. Caches
  // may serve some of that traffic, so cap the bound at 70% of the time.
  const double TrafficNs = std::min(
      nsOfCycles(counter(*this, inside::IdealSectors) * CyclesPerSector),
      0.7 * Ns);
  const double ArithmeticNs = nsOfCycles(
      counter(*this, inside::ThreadInstructions) / 32 * CyclesPerInstruction);
  return std::min(nsOfCycles(CyclesPerLaunch),
                  Ns - std::max(TrafficNs, ArithmeticNs));
}

} // namespace gpuinstr
