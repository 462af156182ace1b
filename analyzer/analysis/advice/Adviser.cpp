#include "analysis/advice/Adviser.h"

#include "contract/Metrics.h"
#include "profile/Grouping.h"

namespace gpuinstr {
namespace {

/// Returns the processes that were traced with enough device times for a gap in
/// their events to mean that the device was idle.
std::vector<size_t> findTraced(const Profile &Run) {
  std::map<const Process *, Totals> Sums;
  for (const auto &[Of, Sum] : Run.Rows) {
    Sums[Of.In].Timed += Sum.Timed;
    Sums[Of.In].Untimed += Sum.Untimed;
  }
  std::vector<size_t> Traced;
  for (const auto &[Index, Owner] : llvm::enumerate(Run.Processes))
    if (Owner.Mode == format::Mode::Trace && !Owner.IsBlind &&
        Sums[&Owner].hasEnoughDeviceTimes(lostBy(Owner)))
      Traced.push_back(Index);
  return Traced;
}

bool usesGpu(const Process &Owner) {
  return llvm::any_of(
      llvm::make_second_range(Owner.CallSubjects), [](const Subject &Of) {
        return Of.Kind != GPUINSTR_KIND_MPI && Of.Kind != GPUINSTR_KIND_RANGE;
      });
}

/// The rules that watch calls, which share one pass over the events.
class CallRules final : public ActivityVisitor {
public:
  explicit CallRules(const Adviser &Advice) {
#define RULE(...)
#define CALL_RULE(Facts, Function, ...) All.push_back(Function(Advice));
#include "analysis/advice/Rules.def"
  }

  void beginProcess(const KernelPhase &Kernels) override {
    for (const auto &Watcher : All)
      Watcher->beginProcess(Kernels);
  }
  void call(const HostCall &Call) override {
    for (const auto &Watcher : All)
      Watcher->call(Call);
  }
  void work(const DeviceWork &Done) override {
    for (const auto &Watcher : All)
      Watcher->work(Done);
  }
  void concludeNext(Adviser &Advice) { All[Concluded++]->conclude(Advice); }

private:
  std::vector<std::unique_ptr<CallRule>> All;
  size_t Concluded = 0;
};

} // namespace

Adviser::Adviser(const Trace &Events)
    : Events(Events), Lines(groupRows(run(), Grouping::Line)),
      LinesByModel(linesByDeviceModel(run())), Traced(findTraced(run())) {
  for (const Row &Line : LinesByModel) {
    const auto &[Of, Sum] = Line;
    if (Of.Kind != GPUINSTR_KIND_KERNEL || Sum.Launches.empty() ||
        Sum.Calls <= Sum.Failed || metrics::waitsForOthers(Of.Name))
      continue;
    KernelRow Kernel(Line);
    AllKernelsNs += Kernel.Ns;
    if (Of.From && Of.From->IsDirect)
      Kernels.push_back(std::move(Kernel));
  }
}

bool Adviser::isWorthReporting(uint64_t SavingNs) const {
  return SavingNs >= 100'000 &&
         SavingNs >= run().Overall.DeviceNs.value_or(0) / 20;
}

bool Adviser::isWorthReporting(double SavingNs, const KernelRow &Kernel) const {
  // A shorter kernel spends most of its time starting and ending.
  constexpr double ShortestNs = 5000;
  return Kernel.LaunchNs >= ShortestNs && SavingNs >= 4 * ShortestNs &&
         SavingNs >= 0.15 * Kernel.Ns && SavingNs >= 0.02 * AllKernelsNs;
}

void Adviser::add(Finding New) {
  if (New.SavingNs)
    New.SavingNs = std::min(*New.SavingNs, New.AtStakeNs);
  const bool IsAboutRanks =
      std::holds_alternative<evidence::Imbalance>(New.Facts) ||
      std::holds_alternative<evidence::SharedGpu>(New.Facts);
  // The user cannot change how MPI or an OpenACC library allocates and copies.
  const bool IsOutOfReach =
      New.Of.From && New.Of.From->IsByRuntime && !IsAboutRanks &&
      (New.Of.Kind == GPUINSTR_KIND_COPY || New.Of.Kind == GPUINSTR_KIND_ALLOC);
  // A library's wait is not the user's to remove. Nor can a CUDA wait be judged
  // without the event calls around it, which only probes see.
  const bool IsUnknownWait =
      (std::holds_alternative<evidence::NeedlessSync>(New.Facts) ||
       std::holds_alternative<evidence::SyncInLoop>(New.Facts)) &&
      New.Of.From && !New.Of.From->IsProbed &&
      !(New.Of.From->IsDirect && New.Of.isOpenCL());
  if (New.Of.From && !IsOutOfReach && !IsUnknownWait)
    Result.Findings.push_back(std::move(New));
}

bool Adviser::hasAdviceOn(const Subject &Of) const {
  return llvm::any_of(Result.Findings, [&](const Finding &Known) {
    return !Known.rule().IsFault && Known.Of.Name == Of.Name &&
           Known.Of.From->Where.Line == Of.From->Where.Line &&
           Known.Of.From->Where.Source == Of.From->Where.Source &&
           (!Known.Of.OnDevice || !Of.OnDevice ||
            modelOf(*Known.Of.OnDevice) == modelOf(*Of.OnDevice));
  });
}

void Adviser::watchCalls(ActivityVisitor &Visitor) {
  for (const size_t Index : Traced)
    if (usesGpu(run().Processes[Index]))
      Result.LateWork += visitActivity(Events, Index, Visitor);
}

Verdict Adviser::finish() {
  llvm::stable_sort(Result.Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.AtStakeNs, A.SavingNs) >
           std::tie(B.AtStakeNs, B.SavingNs);
  });
  Result.HasSeveralModels = llvm::any_of(run().Devices, [&](const Device &On) {
    return modelOf(On) != modelOf(run().Devices.front());
  });
  Result.LacksEvents =
      Traced.size() <
      static_cast<size_t>(llvm::count_if(
          run().Processes, [](const Process &P) { return !P.IsBlind; }));
  Result.LacksCounters =
      !run().Overall.Counted.mean(metrics::inside::Instructions) &&
      llvm::any_of(Kernels, [](const KernelRow &Kernel) {
        return !Kernel.Of.isOpenCL();
      });
  return std::move(Result);
}

static Verdict applyRules(const Trace &Events) {
  Adviser Advice(Events);
  CallRules Watchers(Advice);
  Advice.watchCalls(Watchers);
#define RULE(Facts, Function, ...) Function(Advice);
#define CALL_RULE(...) Watchers.concludeNext(Advice);
#include "analysis/advice/Rules.def"
  return Advice.finish();
}

Verdict advise(const Trace &Events) {
  const Profile &Part = Events.profile();
  if (!Part.Unfiltered)
    return applyRules(Events);
  // The rules must see all the work, or the device would seem to stand idle.
  Verdict Found = applyRules(Trace(Part.whole(), Events.boundsMemory()));
  std::set<GroupKey> Kept;
  for (const Row &Own : Part.Rows)
    Kept.insert(groupOf(Own.Of, Grouping::Line));
  const auto IsLeftOut = [&](const Subject &Of) {
    return !Kept.count(groupOf(Of, Grouping::Line));
  };
  llvm::erase_if(Found.Findings,
                 [&](const Finding &Own) { return IsLeftOut(Own.Of); });
  llvm::erase_if(Found.NearPeak,
                 [&](const auto &Own) { return IsLeftOut(Own.first); });
  return Found;
}

bool deliversResult(const Subject &Of) {
  return Of.copies(GPUINSTR_DIRECTION_DTOH) ||
         Of.copies(GPUINSTR_DIRECTION_MAP) || Of.copies(GPUINSTR_DIRECTION_SVM);
}

bool isBlockingCopy(const HostCall &Call) {
  if (!Call.Work || Call.Of->Kind != GPUINSTR_KIND_COPY)
    return false;
  if (Call.Of->Means.has(Trait::MayBlock))
    return Call.End.Ns >= Call.Work->End.Ns;
  // Even cudaMemcpy does not wait for a copy that stays on the devices.
  return Call.Of->Means.has(Trait::Blocks) &&
         !Call.Work->Of->copies(GPUINSTR_DIRECTION_DTOD) &&
         !Call.Work->Of->copies(GPUINSTR_DIRECTION_PTOP);
}

} // namespace gpuinstr
