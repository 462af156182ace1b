#include "cuda/counters/Candidates.h"

#include "core/Hash.h"

#include <algorithm>
#include <utility>

namespace gpuinstr::cuda {

double Candidate::launchNs() const {
  if (Timed)
    return static_cast<double>(TimedNs) / static_cast<double>(Timed);
  return Done ? Done->longestNs() : 0;
}

bool Candidate::hasVaried() const {
  return (Done && Done->hasVaried()) ||
         (Timed && !Workload{0, 0, static_cast<double>(MinNs)}.matches(
                       {0, 0, static_cast<double>(MaxNs)}));
}

// A grid that changes on every launch must not have every launch counted. After
// the first few, a shape must be far larger than those, or hold much time.
Candidate *Candidates::admit(Shapes &Known, const LaunchRequest &Launch) {
  constexpr size_t FirstShapes = 8;
  constexpr size_t MostShapes = 256;
  const uint64_t Hash = Launch.hashOfShape();
  const uint64_t Threads = Launch.blocks() * Launch.threadsInBlock();
  const bool IsFarLarger = Threads / 2 >= Known.MostThreads;
  if (!IsFarLarger && Known.ByHash.size() >= MostShapes &&
      !Known.ByHash.count(Hash))
    return nullptr;
  Candidate &Own = Known.ByHash[Hash];
  if (!Own.IsAdmitted && (Known.Admitted < FirstShapes || IsFarLarger ||
                          Own.TimedNs > Known.TimedNs / 10)) {
    Own.IsAdmitted = true;
    ++Known.Admitted;
    Known.MostThreads = std::max(Known.MostThreads, Threads);
  }
  return &Own;
}

Candidates::Answer Candidates::consider(uint64_t Kernel, uint32_t Operation,
                                        const LaunchRequest &Launch,
                                        uint64_t SpentNs) {
  // A replay runs a kernel about ten times, and patching slows it as much.
  constexpr double WorstSlowdown = 20;
  constexpr double MinorShare = 0.02;
  const std::lock_guard Guard(Lock);
  Shapes &Known = Kernels[Kernel];
  Candidate *Own = admit(Known, Launch);
  if (!Own)
    return {};
  ByOperation.try_emplace(mixHash(Launch.hashOfShape(), Operation), &Known,
                          Own);
  ++Own->Launches;
  const double Ns = Own->launchNs();
  // Its earlier launches are added once its time is known.
  const double OwnNs = Ns * static_cast<double>(Own->Launches);
  AllNs += OwnNs - std::exchange(Own->AllNs, OwnNs);
  if (Own->Done)
    Own->Done->noteMeanNs(Ns);
  if (!Own->IsAdmitted || Own->IsDropped || (Own->Done && !Own->Done->next()))
    return {};
  if (SpentNs + static_cast<uint64_t>(WorstSlowdown * Ns) > BudgetNs)
    return {nullptr, Refusal::OverBudget};
  if (TakesAll || !isThrifty(SpentNs))
    return {Own};
  // One launch would not give all the counters, so it is better spent on a
  // time.
  if (Own->Launches == 1 && LaunchesNeeded > 1)
    return {nullptr, Refusal::Minor};
  if (Ns > 0 && OwnNs < MinorShare * AllNs)
    return {nullptr, Refusal::Minor};
  return {Own};
}

void Candidates::addTime(uint32_t Operation, const LaunchRequest &Launch,
                         uint64_t Ns) {
  const std::lock_guard Guard(Lock);
  const auto Found = ByOperation.find(mixHash(Launch.hashOfShape(), Operation));
  if (Found == ByOperation.end())
    return;
  const auto [Known, Own] = Found->second;
  Known->TimedNs += Ns;
  ++Own->Timed;
  Own->TimedNs += Ns;
  Own->MinNs = std::min(Own->MinNs, Ns);
  Own->MaxNs = std::max(Own->MaxNs, Ns);
}

} // namespace gpuinstr::cuda
