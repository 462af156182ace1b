#include "analysis/advice/Adviser.h"

#include "analysis/advice/Savings.h"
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

bool areOfOneModel(const Subject &A, const Subject &B) {
  return !A.OnDevice || !B.OnDevice ||
         modelOf(*A.OnDevice) == modelOf(*B.OnDevice);
}

bool changes(const Change &Own, const KernelRow &Kernel) {
  return Own.Covers(Kernel.Of) && Own.Size == Kernel.Launch.size();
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
  // A replay takes about 170 bytes for each step.
  const uint64_t MostSteps = Events.boundsMemory() ? 1'500'000 : 5'000'000;
  for (const Row &Line : LinesByModel)
    if (Line.Of.Kind == GPUINSTR_KIND_KERNEL && Line.Of.From &&
        !metrics::waitsForOthers(Line.Of.Name))
      addKernels(Line);
  for (std::vector<KernelRow> *List : {&Kernels, &LibraryKernels})
    llvm::stable_sort(*List, [](const KernelRow &A, const KernelRow &B) {
      return A.Ns > B.Ns;
    });
  Result.IsTooLongToReplay = countSteps(run()) > MostSteps;
  if (!Traced.empty() && !Result.IsTooLongToReplay)
    Again = std::make_unique<Replay>(Events);
}

void Adviser::addKernels(const Row &Line) {
  for (KernelRow &Own : kernelRowsOf(Line)) {
    AllKernelsNs += Own.Ns;
    (Line.Of.From->IsDirect ? Kernels : LibraryKernels)
        .push_back(std::move(Own));
  }
}

bool Adviser::isWorthReporting(uint64_t SavingNs) const {
  return SavingNs >= 100'000 &&
         SavingNs >= run().Overall.DeviceNs.value_or(0) / 20;
}

bool Adviser::isForTimer(const Subject &Wait) {
  if (!Timers.follow(Wait))
    return false;
  if (!llvm::is_contained(Result.TimedWaits, Wait.From->Where.SameLine))
    Result.TimedWaits.push_back(Wait.From->Where.SameLine);
  return true;
}

bool Adviser::isWorthReporting(const KernelRow &Kernel, double SavingNs) const {
  // A shorter kernel spends most of its time starting and ending.
  constexpr double ShortestNs = 5000;
  return Kernel.LaunchNs >= ShortestNs && SavingNs >= 4 * ShortestNs &&
         SavingNs >= 0.15 * Kernel.Ns && SavingNs >= 0.02 * AllKernelsNs;
}

void Adviser::addOnKernel(const KernelRow &Kernel, Evidence Facts,
                          double SavingNs, const Location *Instead,
                          std::vector<const Location *> AlsoAt) {
  if (!isWorthReporting(Kernel, SavingNs) ||
      (Kernel.Counted.IsDebugBuild &&
       Facts.index() != Evidence(evidence::DebugBuild{}).index()))
    return;
  Finding New{Kernel.Of,
              std::move(Facts),
              wholeNumber(Kernel.Ns),
              wholeNumber(SavingNs),
              Instead,
              nullptr,
              {{Change::Kind::Faster, linesOf({Kernel.Of}), 1,
                wholeNumber(SavingNs), Kernel.Launch.size()}},
              std::move(AlsoAt),
              Kernel.Limit};
  // Launches of other sizes, and from other lines, have the same cause.
  const auto Same = llvm::find_if(Result.Findings, [&](const Finding &Known) {
    return Known.Facts.index() == New.Facts.index() &&
           (Kernel.Counted.IsDebugBuild ||
            (Known.Of.Name == New.Of.Name && areOfOneModel(Known.Of, New.Of) &&
             Known.where().Source == New.where().Source &&
             Known.where().Line == New.where().Line));
  });
  if (Same == Result.Findings.end())
    return add(std::move(New));
  Same->AtStakeNs += New.AtStakeNs;
  *Same->EstimateNs += *New.EstimateNs;
  Same->Remedy.push_back(New.Remedy.front());
}

void Adviser::add(Finding New) {
  if (New.EstimateNs)
    New.EstimateNs = std::min(*New.EstimateNs, New.AtStakeNs);
  if (New.Remedy.empty() && New.EstimateNs > 0U)
    New.Remedy = {
        {Change::Kind::Faster, linesOf({New.Of}), 1, *New.EstimateNs}};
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

bool Adviser::hasAdviceOn(const KernelRow &Kernel) const {
  return llvm::any_of(Result.Findings, [&](const Finding &Known) {
    return llvm::any_of(
        Known.Remedy, [&](const Change &Own) { return changes(Own, Kernel); });
  });
}

std::optional<Finding> Adviser::withdraw(const KernelRow &Kernel,
                                         const Evidence &Like) {
  const auto Known = llvm::find_if(Result.Findings, [&](const Finding &Own) {
    return Own.Facts.index() == Like.index() && Own.Remedy.size() == 1 &&
           changes(Own.Remedy.front(), Kernel);
  });
  if (Known == Result.Findings.end())
    return std::nullopt;
  Finding Taken = std::move(*Known);
  Result.Findings.erase(Known);
  return Taken;
}

void Adviser::judgeKernels() {
  std::set<std::pair<const Location *, std::string>> Seen;
  for (const KernelRow &Kernel :
       llvm::concat<KernelRow>(Kernels, LibraryKernels)) {
    if (Kernel.Ns < 0.02 * AllKernelsNs ||
        !Seen.emplace(Kernel.Of.From->Where.SameLine, Kernel.Of.Name).second)
      continue;
    if (Kernel.Limit || Kernel.isHeldByThroughput())
      Result.Kernels.push_back({Kernel.Of,
                                Kernel.Limit ? *Kernel.Limit : *Kernel.Estimate,
                                wholeNumber(Kernel.Ns), hasAdviceOn(Kernel)});
    else if (Kernel.Counted.IsFromProbes && !hasAdviceOn(Kernel))
      Result.UnjudgedByProbes.push_back(Kernel.Of);
    else if (!Kernel.Counted.IsFromProbes && !Kernel.Of.isOpenCL() &&
             !Result.LacksCounters)
      Result.Unjudged.push_back(Kernel.Of);
  }
  llvm::stable_sort(Result.Kernels,
                    [](const auto &A, const auto &B) { return A.Ns > B.Ns; });
}

void Adviser::watchCalls(ActivityVisitor &Visitor) {
  for (const size_t Index : Traced)
    if (usesGpu(run().Processes[Index]))
      Result.LateWork += visitActivity(Events, Index, Visitor);
}

Verdict Adviser::finish() {
  Result.Hidden = findSavings(Again.get(), Result.Findings);
  Result.HasSeveralModels = llvm::any_of(run().Devices, [&](const Device &On) {
    return modelOf(On) != modelOf(run().Devices.front());
  });
  Result.LacksEvents =
      Traced.size() <
      static_cast<size_t>(llvm::count_if(
          run().Processes, [](const Process &P) { return !P.IsBlind; }));
  Result.LacksCounters = run().Overall.Counted.empty() &&
                         !(Kernels.empty() && LibraryKernels.empty());
  Result.HasCountsOnCpu = llvm::any_of(Kernels, [](const KernelRow &Kernel) {
    return Kernel.isOnCpu() && Kernel.Counted.IsFromProbes;
  });
  judgeKernels();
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
  llvm::erase_if(Found.Kernels,
                 [&](const KernelVerdict &Own) { return IsLeftOut(Own.Of); });
  llvm::erase_if(Found.Unjudged, IsLeftOut);
  llvm::erase_if(Found.UnjudgedByProbes, IsLeftOut);
  return Found;
}

// A call may lack the name that its work has, such as a copy's direction.
std::function<bool(const Subject &)> linesOf(std::vector<Subject> Lines) {
  return [Lines = std::move(Lines)](const Subject &Of) {
    return llvm::any_of(Lines, [&](const Subject &Line) {
      return Line.From->Where.SameLine == Of.From->Where.SameLine &&
             Line.Api == Of.Api && (Line.Name == Of.Name || Of.Name.empty()) &&
             (Line.Kind != GPUINSTR_KIND_KERNEL || Line.In ||
              areOfOneModel(Line, Of));
    });
  };
}

Finding findingOn(const Loop &Lines, Evidence Facts, Change::Kind Remedy) {
  Finding New{*Lines.Of, std::move(Facts), Lines.Ns, Lines.SavingNs};
  std::vector<Subject> All;
  for (const Tally *Own : Lines.Members) {
    All.push_back(*Own->Of);
    const Location *Place = Own->Of->From->Where.SameLine;
    if (Place != Lines.Of->From->Where.SameLine &&
        !llvm::is_contained(New.AlsoAt, Place))
      New.AlsoAt.push_back(Place);
  }
  New.Remedy = {{Remedy, linesOf(std::move(All))}};
  return New;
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
