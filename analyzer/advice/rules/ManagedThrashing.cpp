#include "advice/Adviser.h"

namespace gpuinstr {

void findManagedThrashing(Adviser &Given) {
  // One trip each way is what a copy would cost too.
  constexpr double FewestTrips = 3;
  constexpr uint64_t SmallestMigration = 64 << 10;
  // Beside the migration itself.
  constexpr uint64_t FaultNs = 50'000;
  for (const auto &[Of, Sum] : Given.lines()) {
    if (!Sum.Memory || !Sum.Bytes)
      continue;
    const format::ManagedActivity &Moved = Sum.Memory->Managed;
    const double Trips =
        static_cast<double>(std::min(Moved.BytesToDevice, Moved.BytesToHost)) /
        static_cast<double>(std::max(*Sum.Bytes, SmallestMigration));
    // Without faults the program has moved it on purpose.
    const uint64_t Faults = Moved.GpuFaults + Moved.CpuFaults;
    if (Trips < FewestTrips || static_cast<double>(Faults) < Trips)
      continue;
    const uint64_t Ns = Moved.MigrationNs + Faults * FaultNs;
    const uint64_t SavingNs =
        wholeNumber(static_cast<double>(Ns) * (1 - 1 / Trips));
    if (Given.matters(SavingNs))
      Given.say({Of,
                 "this managed memory moves back and forth between the host "
                 "and the GPU",
                 "Of " + bytesText(Sum.Bytes) + ", " +
                     bytesText(Moved.BytesToDevice) + " went to the GPU and " +
                     bytesText(Moved.BytesToHost) + " came back, after " +
                     countText(Moved.GpuFaults) + " faults on the GPU and " +
                     countText(Moved.CpuFaults) + " on the host.",
                 "Do the host's step in a kernel, so that the data stays on "
                 "the GPU. If both must use it, move it in one "
                 "piece with cudaMemPrefetchAsync.",
                 Ns, SavingNs});
  }
}

} // namespace gpuinstr
