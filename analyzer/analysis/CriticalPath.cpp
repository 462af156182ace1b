#include "analysis/CriticalPath.h"

#include "profile/Grouping.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {
namespace {

using Kind = PathShare::Kind;

/// Walks from the end of the run to its start, always to what the current step
/// waited for last. Each move charges the time that it passes over.
class Walker {
public:
  Walker(const Trace &Events, const Steps &Run, bool KeepsStretches)
      : Events(Events), Run(Run), All(Run.All), KeepsStretches(KeepsStretches),
        Working(Run.Processes.size(), {UINT64_MAX, 0}) {
    for (const Step &Own : All) {
      Span &Phase = Working[Run.processOf(Own)];
      if (!Own.IsWork && Own.Of->Kind == GPUINSTR_KIND_KERNEL)
        Phase.StartNs = std::min(Phase.StartNs, Own.StartNs);
      else if (!Own.IsWork && Own.Of->Means.has(Trait::Blocks))
        Phase.EndNs = std::max(Phase.EndNs, Own.EndNs);
    }
  }

  /// A job's wall time is that of its longest rank, so the walk may stop a
  /// little after the first rank has started.
  void walk() {
    for (const ProcessSteps &Own : Run.Processes)
      NowNs = std::max(NowNs, Own.Life.EndNs);
    StartNs = minus(NowNs, Events.profile().WallNs);
    std::optional<Place> At = lastProcessToEnd(UINT64_MAX);
    // Only damaged times can lead in a circle.
    for (size_t Moves = 4 * (All.size() + Run.Processes.size());
         At && NowNs > StartNs && Moves; --Moves) {
      InProcess = At->Process;
      At = At->IsHostCode           ? throughHostCode(*At)
           : All[At->Within].IsWork ? throughWork(*At)
                                    : throughCall(*At);
    }
    charge(At ? Kind::Unknown : Kind::Host, nullptr, 0);
  }

  using Key = std::tuple<Kind, const Subject *, const Subject *>;
  std::map<Key, PathShare> Charged;
  /// The latest first.
  std::deque<std::pair<Span, const PathShare *>> Passed;
  bool HasChangedThreads = false;

private:
  struct Place {
    size_t Process;
    /// For host code, the call before it, if there is one.
    StepId Within;
    bool IsHostCode = false;
    const Subject *Until = nullptr;
  };

  void charge(Kind Is, const Subject *Of, uint64_t FromNs,
              const Subject *Until = nullptr) {
    const Span Own{std::max(FromNs, StartNs), NowNs};
    NowNs = std::min(NowNs, Own.StartNs);
    const uint64_t CountersNs =
        Is == Kind::Work ? 0 : Run.Processes[InProcess].collectionNs(Own);
    // The stretches do not show where in the period the counters' time lies.
    add({Kind::Counters, nullptr, nullptr},
        {Own.EndNs - CountersNs, Own.EndNs});
    add({Is, Of, Until}, {Own.StartNs, Own.EndNs - CountersNs});
  }

  /// The program may have done anything while nothing was recorded.
  void chargeHost(const Subject *After, uint64_t FromNs, const Subject *Until) {
    const std::vector<Span> &Periods = Run.Processes[InProcess].Unrecorded;
    const auto Later = llvm::partition_point(
        Periods, [&](Span Own) { return Own.StartNs < NowNs; });
    for (auto Next = std::make_reverse_iterator(Later);
         Next != Periods.rend() && Next->EndNs > FromNs; ++Next) {
      charge(Kind::Host, After, Next->EndNs, Until);
      charge(Kind::Unknown, nullptr, std::max(Next->StartNs, FromNs));
    }
    charge(Kind::Host, After, FromNs, Until);
  }

  void add(const PathShare &Empty, Span When) {
    if (!When.ns())
      return;
    PathShare &Share =
        Charged.try_emplace({Empty.Is, Empty.Of, Empty.Until}, Empty)
            .first->second;
    Share.WallNs += When.ns();
    Share.WorkingNs +=
        minus(std::min(When.EndNs, Working[InProcess].EndNs),
              std::max(When.StartNs, Working[InProcess].StartNs));
    if (KeepsStretches)
      Passed.emplace_back(When, &Share);
  }

  Place before(StepId Call) const {
    const Step &Own = All[Call];
    return {Run.processOf(Own), Own.Previous, true, Own.Of};
  }

  std::optional<Place> lastProcessToEnd(uint64_t ByNs) {
    const ProcessSteps *Last = nullptr;
    for (const ProcessSteps &Own : Run.Processes)
      if (Own.Life.EndNs <= ByNs && Own.Life.StartNs < NowNs &&
          (!Last || Own.Life.EndNs > Last->Life.EndNs))
        Last = &Own;
    if (!Last)
      return std::nullopt;
    const size_t Process = Last - Run.Processes.data();
    charge(Kind::Host, nullptr, Last->Life.EndNs);
    if (Events.profile().Processes[Process].Mode != format::Mode::Trace)
      charge(Kind::Unknown, nullptr, Last->Life.StartNs);
    else if (Events.eventsStoppedNs(Process))
      charge(Kind::Unknown, nullptr,
             Last->LastCall == NoStep ? Last->Life.StartNs
                                      : All[Last->LastCall].EndNs);
    return Place{Process, Last->LastCall, true};
  }

  std::optional<Place> throughHostCode(const Place &At) {
    const ProcessSteps &Own = Run.Processes[At.Process];
    const std::vector<Silence> Awaited = Own.handovers(
        At.Within,
        {At.Within == NoStep ? Own.Life.StartNs : All[At.Within].EndNs, NowNs});
    const StepId Other = Awaited.empty() ? NoStep : Awaited.back().After;
    HasChangedThreads |= Other != NoStep;
    const StepId Call = Other == NoStep ? At.Within : Other;
    if (Call == NoStep) {
      chargeHost(nullptr, Own.Life.StartNs, At.Until);
      return lastProcessToEnd(NowNs);
    }
    chargeHost(All[Call].Of, All[Call].EndNs, At.Until);
    return Place{At.Process, Call};
  }

  Place throughCall(const Place &At) {
    const Step &Own = All[At.Within];
    const Step *Other = Own.Awaited == NoStep ? nullptr : &All[Own.Awaited];
    if (!Other || Other->StartNs >= NowNs ||
        Other->releaseNs() <= Own.StartNs) {
      charge(Kind::Call, Own.Of, Own.StartNs);
      return before(At.Within);
    }
    charge(Kind::Call, Own.Of, Other->releaseNs());
    return Other->IsWork ? Place{At.Process, Own.Awaited} : before(Own.Awaited);
  }

  /// Whether other work, and not its own call, was the last thing in its way.
  bool wasHeldUp(const Step &Work) const {
    if (Work.Awaited == NoStep || Work.Previous == NoStep)
      return Work.Awaited != NoStep;
    const Step &Call = All[Work.Previous];
    const uint64_t FreeNs = All[Work.Awaited].EndNs;
    // A call that blocks, or that is slow, was itself waiting for that work.
    return FreeNs >= Call.EndNs ||
           FreeNs >
               Call.StartNs + (Call.Of->Means.has(Trait::Blocks) ? 0 : SlackNs);
  }

  Place throughWork(const Place &At) {
    const Step &Own = All[At.Within];
    charge(Kind::Work, Own.Of, Own.StartNs);
    const StepId Cause = wasHeldUp(Own) ? Own.Awaited : Own.Previous;
    if (Cause == NoStep) {
      charge(Kind::Unknown, nullptr, Run.Processes[At.Process].Life.StartNs);
      return {At.Process, NoStep, true};
    }
    if (Own.Previous != NoStep && Cause == Own.Awaited) {
      charge(Kind::Latency, Own.Of,
             std::max(All[Own.Previous].EndNs, All[Cause].EndNs));
      charge(Kind::Call, All[Own.Previous].Of, All[Cause].EndNs);
    }
    charge(Kind::Latency, Own.Of, All[Cause].EndNs);
    return {At.Process, Cause};
  }

  const Trace &Events;
  const Steps &Run;
  const std::deque<Step> &All;
  const bool KeepsStretches;
  /// For each process; see PathShare::WorkingNs.
  std::vector<Span> Working;
  size_t InProcess = 0;
  uint64_t StartNs = 0;
  uint64_t NowNs = 0;
};

} // namespace

llvm::StringRef PathShare::kindName() const {
  static constexpr std::array<const char *, 6> Names = {
      "", "latency", "call", "host", "unknown", "counters"};
  return Is == Kind::Work ? gpuinstr::kindName(Of->Kind.value_or(0))
                          : Names[static_cast<size_t>(Is)];
}

std::string whyNoPath(const Profile &Run) {
  if (std::string Why = whyNoEvents(Run); !Why.empty())
    return Why;
  return llvm::all_of(Run.Processes,
                      [&](const Process &Own) {
                        return Own.RunId == Run.Processes.front().RunId;
                      })
             ? ""
             : "these recordings are of several runs, which have no common "
               "critical path";
}

CriticalPath findCriticalPath(const Trace &Events, const Steps &Run,
                              bool KeepsStretches) {
  Walker Back(Events, Run, KeepsStretches);
  Back.walk();
  const auto LineOf = [](const Subject *Of) {
    return Of ? Of->From->Where.SameLine : nullptr;
  };
  std::map<std::tuple<Kind, GroupKey, const Location *>, size_t> Places;
  // Each line's sum, with the shares that went into it.
  std::vector<std::pair<PathShare, std::vector<const PathShare *>>> Lines;
  for (const PathShare &Own : llvm::make_second_range(Back.Charged)) {
    const GroupKey Line = !Own.Of || Own.Is == Kind::Host
                              ? GroupKey{{}, LineOf(Own.Of)}
                              : groupOf(*Own.Of, Grouping::Line);
    const auto [Place, IsNew] =
        Places.try_emplace({Own.Is, Line, LineOf(Own.Until)}, Lines.size());
    if (IsNew)
      Lines.push_back({{Own.Is, Own.Of, Own.Until}, {}});
    auto &[Sum, Parts] = Lines[Place->second];
    Sum.WallNs += Own.WallNs;
    Sum.WorkingNs += Own.WorkingNs;
    Parts.push_back(&Own);
  }
  llvm::stable_sort(Lines, [](const auto &A, const auto &B) {
    return A.first.WallNs > B.first.WallNs;
  });
  CriticalPath Path;
  llvm::DenseMap<const PathShare *, size_t> Numbers;
  for (const auto &[Sum, Parts] : Lines) {
    for (const PathShare *Part : Parts)
      Numbers[Part] = Path.Shares.size();
    Path.Shares.push_back(Sum);
  }
  for (const auto &[When, Share] : llvm::reverse(Back.Passed))
    Path.Stretches.push_back({When, Numbers[Share]});
  if (Back.HasChangedThreads)
    Path.Notes.emplace_back(
        "waits between host threads are not recorded, so the critical path "
        "guesses them: it passes to a thread that goes on just after another "
        "has stopped making calls");
  return Path;
}

} // namespace gpuinstr
