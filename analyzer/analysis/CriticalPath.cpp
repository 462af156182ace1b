#include "analysis/CriticalPath.h"

#include "profile/Grouping.h"
#include "trace/Steps.h"

namespace gpuinstr {
namespace {

using Kind = PathShare::Kind;

/// Walks from the end of the run to its start, always to what the current step
/// waited for last. Each move charges the time that it passes over.
class Walker {
public:
  explicit Walker(const Trace &Events)
      : Events(Events), Run(findSteps(Events)), All(Run.All) {}

  /// A job's wall time is that of its longest rank, so the walk may stop a
  /// little after the first rank has started.
  void walk() {
    for (const ProcessSteps &Own : Run.Processes)
      NowNs = std::max(NowNs, Own.Life.EndNs);
    StartNs = minus(NowNs, Events.profile().WallNs);
    std::optional<Place> At = lastProcessToEnd(UINT64_MAX);
    // Only damaged times can lead in a circle.
    for (size_t Moves = 4 * (All.size() + Run.Processes.size());
         At && NowNs > StartNs && Moves; --Moves)
      At = At->IsHostCode           ? throughHostCode(*At)
           : All[At->Within].IsWork ? throughWork(*At)
                                    : throughCall(*At);
    charge(At ? Kind::Unknown : Kind::Host, nullptr, 0);
  }

  using Key = std::tuple<Kind, const Subject *, const Subject *>;
  std::map<Key, uint64_t> Charged;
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
    FromNs = std::max(FromNs, StartNs);
    if (FromNs < NowNs)
      Charged[{Is, Of, Until}] += NowNs - FromNs;
    NowNs = std::min(NowNs, FromNs);
  }

  Place before(StepId Call) const {
    const Step &Own = All[Call];
    const size_t Process =
        Own.Of->In->Recorded - Events.profile().Recordings.data();
    return {Process, Own.Previous, true, Own.Of};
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

  /// Waits between threads are not recorded. A thread is taken to have waited
  /// for another one that fell silent just before this one went on. Returns
  /// that thread's last call.
  StepId handoverTo(const Place &At) const {
    const ProcessSteps &Own = Run.Processes[At.Process];
    const bool IsFirst = At.Within == NoStep;
    const uint64_t FromNs = IsFirst ? Own.Life.StartNs : All[At.Within].EndNs;
    const uint64_t TenthNs = minus(NowNs, FromNs) / 10;
    const auto Later =
        llvm::partition_point(Own.Silences, [&](const Silence &Other) {
          return Other.StartNs <= NowNs;
        });
    if (Later == Own.Silences.begin())
      return NoStep;
    const Silence &Last = *std::prev(Later);
    const bool HandsOver =
        NowNs - Last.StartNs < TenthNs && Last.ns() > TenthNs;
    return Last.After != At.Within && (IsFirst || HandsOver) ? Last.After
                                                             : NoStep;
  }

  std::optional<Place> throughHostCode(const Place &At) {
    const StepId Other = handoverTo(At);
    HasChangedThreads |= Other != NoStep;
    const StepId Call = Other == NoStep ? At.Within : Other;
    if (Call == NoStep) {
      charge(Kind::Host, nullptr, Run.Processes[At.Process].Life.StartNs,
             At.Until);
      return lastProcessToEnd(NowNs);
    }
    charge(Kind::Host, All[Call].Of, All[Call].EndNs, At.Until);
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
  const Steps Run;
  const std::deque<Step> &All;
  uint64_t StartNs = 0;
  uint64_t NowNs = 0;
};

} // namespace

llvm::StringRef PathShare::kindName() const {
  static constexpr std::array<const char *, 5> Names = {"", "latency", "call",
                                                        "host", "unknown"};
  return Is == Kind::Work ? gpuinstr::kindName(Of->Kind.value_or(0))
                          : Names[static_cast<size_t>(Is)];
}

CriticalPath findCriticalPath(const Trace &Events) {
  CriticalPath Path;
  Walker Back(Events);
  Back.walk();
  const auto LineOf = [](const Subject *Of) {
    return Of ? Of->From->Where.SameLine : nullptr;
  };
  std::map<std::tuple<Kind, GroupKey, const Location *>, size_t> Places;
  for (const auto &[Key, Ns] : Back.Charged) {
    const auto [Is, Of, Until] = Key;
    const GroupKey Line = !Of || Is == Kind::Host
                              ? GroupKey{{}, LineOf(Of)}
                              : groupOf(*Of, Grouping::Line);
    const auto [Place, IsNew] =
        Places.try_emplace({Is, Line, LineOf(Until)}, Path.Shares.size());
    if (IsNew)
      Path.Shares.push_back({Is, Of, Until});
    Path.Shares[Place->second].WallNs += Ns;
  }
  llvm::stable_sort(Path.Shares, [](const PathShare &A, const PathShare &B) {
    return A.WallNs > B.WallNs;
  });
  if (Back.HasChangedThreads)
    Path.Notes.emplace_back(
        "waits between host threads are not recorded, so the critical path "
        "guesses them: it passes to a thread that goes on just after another "
        "has stopped making calls");
  return Path;
}

} // namespace gpuinstr
