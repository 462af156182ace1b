#include "advice/Adviser.h"

namespace gpuinstr {

void findManagedThrashing(Adviser &Given) {
  // One trip each way is what a copy would cost too.
  constexpr double FewestTrips = 3;
  constexpr uint64_t SmallestMigration = 64 << 10;
  for (const auto &[Of, Sum] : Given.lines()) {
    if (!Sum.Memory || !Sum.Bytes)
      continue;
    const format::ManagedActivity &Moved = Sum.Memory->Managed;
    const double Trips =
        static_cast<double>(std::min(Moved.BytesToDevice, Moved.BytesToHost)) /
        static_cast<double>(std::max(*Sum.Bytes, SmallestMigration));
    if (Trips < FewestTrips)
      continue;
    const uint64_t SavingNs =
        wholeNumber(static_cast<double>(Moved.MigrationNs) * (1 - 1 / Trips));
    if (Given.matters(SavingNs) || Trips >= 10)
      Given.say({Of,
                 "this managed memory moves back and forth between the host "
                 "and the GPU",
                 "Of " + bytesText(Sum.Bytes) + ", " +
                     bytesText(Moved.BytesToDevice) + " went to the GPU and " +
                     bytesText(Moved.BytesToHost) + " came back, after " +
                     countText(Moved.GpuFaults) + " faults on the GPU and " +
                     countText(Moved.CpuFaults) +
                     " on the host. The faults cost time too.",
                 "Do the host's step in a kernel, so that the data stays on "
                 "the GPU. If both must use it, move it in one "
                 "piece with cudaMemPrefetchAsync.",
                 Moved.MigrationNs, SavingNs});
  }
}

} // namespace gpuinstr
