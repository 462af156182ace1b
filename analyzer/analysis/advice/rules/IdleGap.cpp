#include "analysis/advice/Adviser.h"
#include "profile/RecordTotals.h"

namespace gpuinstr {
namespace {

/// Finds host code during which the GPU is idle. Idle time before the first
/// kernel and after the last is ignored, because the program is then setting up
/// or checking its results.
class IdleGaps final : public CallRule {
public:
  void beginProcess(const KernelPhase &Own) override {
    Kernels = &Own;
    EarlierWorkNs += std::exchange(MostWorkNs, 0);
  }

  // A gap counts only for the thread that gives the GPU its next work, because
  // that is the thread which the GPU is waiting for.
  void call(const HostCall &Call) override {
    MostWorkNs = std::max(MostWorkNs, Call.Start.WorkNs);
    if (Call.Next && Call.Next->FeedsAfterStart)
      add(Call, Call.Next->Of,
          Kernels->idleBetween(Call.End, Call.Next->Start));
    if (Call.Of->Kind == GPUINSTR_KIND_BUILD && Call.FeedsAfterEnd)
      add(Call, nullptr, Kernels->idleBetween(Call.Start, Call.End));
  }

  void conclude(Adviser &Advice) override {
    for (const auto &[Sum, FirstNs] : FirstGaps)
      leaveOutFirstUse(*Sum, FirstNs);
    for (const bool IsHostCode : {true, false})
      for (const Loop &Sum : Gaps.loops([&](const Tally &Own) {
             return (Own.Other != nullptr) == IsHostCode && isLasting(Own);
           }))
        report(Sum, Advice);
  }

private:
  /// Code that is far slower the first time is a library setting itself up.
  static void leaveOutFirstUse(Tally &Sum, uint64_t FirstNs) {
    if (Sum.Other && Sum.Amount > 1 &&
        FirstNs / 20 > (Sum.Ns - FirstNs) / (Sum.Amount - 1)) {
      Sum.Ns -= FirstNs;
      --Sum.Amount;
      Sum.During.StartNs += FirstNs;
    }
  }

  // A few long gaps among many short ones come from the operating system.
  static bool isLasting(const Tally &Sum) {
    constexpr uint64_t LeastRegularNs = 1'000'000;
    constexpr uint64_t FewestRegularGaps = 3;
    constexpr uint64_t ShortestLoneGapNs = 100'000'000;
    return (Sum.Ns >= LeastRegularNs &&
            Sum.Amount >= std::max(FewestRegularGaps, Sum.Calls / 4)) ||
           Sum.Ns >= ShortestLoneGapNs * std::max<uint64_t>(Sum.Amount, 1);
  }

  /// The GPU work in all the turns of the loop. One of those turns lies outside
  /// the span of its gaps.
  uint64_t workOf(const Loop &Sum, uint64_t AllNs) const {
    uint64_t Ns = 0;
    for (const Tally *Own : Sum.Members) {
      const WorkAround Seen = WorkByGaps.lookup(Own);
      Ns = std::max(Ns, Seen.Gaps > 1 ? scaled(Seen.AtLastNs - Seen.AtFirstNs,
                                               Seen.Gaps, Seen.Gaps - 1)
                                      : AllNs);
    }
    return std::min(Ns, AllNs);
  }

  void report(const Loop &Sum, Adviser &Advice) const {
    const uint64_t BusyNs = Advice.run().busyNs().value_or(0);
    // Overlapping host code with GPU work can save at most that work's time.
    const uint64_t SavingNs =
        Sum.Other ? std::min(Sum.Ns, workOf(Sum, BusyNs)) : Sum.Ns;
    if (Sum.Ns < BusyNs / 5 || !Advice.isWorthReporting(SavingNs))
      return;
    Finding New = findingOn(Sum, evidence::IdleGap{Sum.Amount, Sum.Other},
                            Change::Kind::Faster);
    New.EstimateNs = SavingNs;
    New.Related = Sum.Other ? &Sum.Other->From->Where : nullptr;
    New.Remedy.clear();
    for (const Tally *Own : Sum.Members)
      New.Remedy.push_back(
          {Own->Other ? Change::Kind::FasterHostCode : Change::Kind::Faster,
           [Line = Own->Of->From->Where.SameLine](const Subject &Of) {
             return Of.From->Where.SameLine == Line;
           },
           1,
           scaled(Own->Ns, SavingNs, Sum.Ns),
           {},
           Own->Other ? Own->Other->From->Where.SameLine : nullptr});
    Advice.add(std::move(New));
  }

  /// One call stands for its line, since a line of Python may make hundreds.
  const Subject *forLine(const Subject *Of) {
    return FirstCalls.try_emplace(Of->From->Where.SameLine, Of).first->second;
  }

  void add(const HostCall &From, const Subject *To, uint64_t IdleNs) {
    // A shorter gap is only the time that the host needs between two calls.
    constexpr uint64_t ShortestGapNs = 20'000;
    if (!IdleNs)
      return;
    Tally &Sum = To ? Gaps.addAt(From, forLine(From.Of), forLine(To))
                    : Gaps.addAt(From, From.Of);
    if (IdleNs >= ShortestGapNs) {
      Sum.Ns += IdleNs;
      ++Sum.Amount;
      FirstGaps.try_emplace(&Sum, IdleNs);
      WorkAround &Seen = WorkByGaps[&Sum];
      Seen.AtLastNs =
          std::max(Seen.AtLastNs, EarlierWorkNs + From.Start.WorkNs);
      if (!Seen.Gaps++)
        Seen.AtFirstNs = Seen.AtLastNs;
    }
  }

  /// The values of Moment::WorkNs at a tally's gaps.
  struct WorkAround {
    uint64_t Gaps = 0;
    uint64_t AtFirstNs = 0;
    uint64_t AtLastNs = 0;
  };

  const KernelPhase *Kernels = nullptr;
  llvm::DenseMap<const Tally *, WorkAround> WorkByGaps;
  /// That of the processes before this one, and the most that any call has had.
  uint64_t EarlierWorkNs = 0;
  uint64_t MostWorkNs = 0;
  Tallies Gaps;
  llvm::DenseMap<Tally *, uint64_t> FirstGaps;
  llvm::DenseMap<const Location *, const Subject *> FirstCalls;
};

} // namespace

std::unique_ptr<CallRule> watchIdleGaps(const Adviser &) {
  return std::make_unique<IdleGaps>();
}

} // namespace gpuinstr
