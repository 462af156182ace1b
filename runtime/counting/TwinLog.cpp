#include "counting/TwinLog.h"

#include "contract/Workload.h"

namespace gpuinstr {

Schedule::Series *TwinLog::seriesDue(const Launch &Asked,
                                     const Work &Description) {
  const auto [Site, Path] = Owner.names().originOf(Description.Call.Operation);
  const uint64_t Key =
      mixHash(Path, mixHash(Asked.Code, hashText(Asked.Kernel)),
              Description.Device ? Description.Device->Id : 0);
  const std::lock_guard Guard(Lock);
  const auto [IsChosen, IsNew] = Chosen.try_emplace(Key);
  if (IsNew && Choice.includes(Asked.Kernel, Site))
    HasChosen = IsChosen->second = true;
  const bool HadSkipped = Due.hasSkippedShapes();
  Schedule::Series *Of =
      IsChosen->second ? Due.consider(Key, Asked.HashOfShape, Asked.Threads)
                       : nullptr;
  if (Due.hasSkippedShapes() != HadSkipped)
    Owner.names().note("some kernels have over 8 launch shapes; of the later "
                       "ones, probes count only those that are far larger");
  return Of;
}

void TwinLog::refuse(Schedule::Series &Of, const char *Kernel,
                     const std::string &Reason) {
  constexpr size_t LongestName = 120;
  Owner.names().note("kernel " + readableName(Kernel).substr(0, LongestName) +
                     " was not counted, because " + Reason);
  Of.IsRefused = true;
}

void TwinLog::record(const Schedule::Series &Of, const Work &Description,
                     const Counts &Counted) {
  const std::lock_guard Guard(Lock);
  Recorded &Into = Records[&Of];
  if (!Into.Work)
    Into = {Description.Call.Operation,
            Owner.names().define(format::CountedWorkRecord{
                0, Owner.work().defineShape(Description), format::IsFromProbes,
                0, static_cast<uint64_t>(Counted.Instructions), 0}),
            Counted.Variance};
  if (!Into.Work)
    return Owner.names().note(CounterTotals::NoRoom);
  ++Into.Work->Launches;
  if (Counted.IsFromSample)
    Into.Work->Flags |= format::IsFromSomeBlocks;
  const auto First = static_cast<double>(Into.Work->Instructions);
  const double Change = Counted.Instructions - First;
  // Two samples may differ by three standard errors by chance.
  if (!Workload{Counted.Instructions}.matches({First}) &&
      Change * Change > 3 * 3 * (Into.FirstVariance + Counted.Variance))
    Into.Work->Flags |= format::HasVaried;
  const format::CounterRecord Key =
      CounterTotals::keyOf(Into.Operation, Description.Name, Into.Work->Id);
  for (const Figure &Next : Counted.Figures)
    Totals.add(Key, Next.Name, Next.Unit, Next.Line, Next.Value);
}

void TwinLog::addDelay(uint64_t StartNs, const std::optional<Work> &Counted) {
  const uint64_t Now = os::monotonicNs();
  Owner.work().addCollection(StartNs, Now, Counted);
  const std::lock_guard Guard(Lock);
  if (!Summary)
    Summary = Owner.names().define(format::CollectionRecord{0, 1, 0});
  if (Summary)
    Summary->Ns += Now - StartNs;
}

} // namespace gpuinstr
