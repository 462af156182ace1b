#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findManagedThrashing(Adviser &Advice) {
  // One trip each way is what explicit copies would cost too.
  constexpr double FewestTrips = 3;
  constexpr uint64_t SmallestMigration = 64 << 10;
  // What a fault costs beyond its migration. bench/advice_constants.py measures
  // it.
  constexpr uint64_t FaultNs = 6'300;
  for (const auto &[Of, Sum] : Advice.lines()) {
    if (!Sum.MigrationNs || !Sum.Bytes)
      continue;
    const evidence::ManagedThrashing Moved{
        *Sum.Bytes, *Sum.MigratedToDeviceBytes, *Sum.MigratedToHostBytes,
        *Sum.GpuFaults, *Sum.CpuFaults};
    const double Trips =
        static_cast<double>(std::min(Moved.BytesToDevice, Moved.BytesToHost)) /
        static_cast<double>(std::max(*Sum.Bytes, SmallestMigration));
    // Memory that moves without faults was moved by the program on purpose.
    const uint64_t Faults = Moved.GpuFaults + Moved.CpuFaults;
    if (Trips < FewestTrips || static_cast<double>(Faults) < Trips)
      continue;
    const uint64_t Ns = *Sum.MigrationNs + Faults * FaultNs;
    const uint64_t SavingNs =
        wholeNumber(static_cast<double>(Ns) * (1 - 1 / Trips));
    if (Advice.isWorthReporting(SavingNs))
      Advice.add({Of, Moved, Ns, SavingNs});
  }
}

} // namespace gpuinstr
