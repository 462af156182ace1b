#include "analysis/replay/TimeGraph.h"

namespace gpuinstr {
namespace {

using Kind = TimeGraph::Edge::Kind;

/// About what a launch takes without a profiler; see docs/measurements.md.
constexpr int64_t PlainLaunchNs = 3000;

int64_t between(uint64_t FromNs, uint64_t ToNs) {
  return static_cast<int64_t>(ToNs - FromNs);
}

} // namespace

TimeGraph::TimeGraph(const Steps &Run)
    : Run(Run), Origin(startOfProcess(Run.Processes.size())) {
  std::vector<std::pair<StepId, StepId>> Dependencies(Run.Dependencies.begin(),
                                                      Run.Dependencies.end());
  llvm::sort(Dependencies);
  Dependencies.erase(llvm::unique(Dependencies), Dependencies.end());
  Usual = findUsualTimes(Run);
  for (const std::vector<StepId> &Members : Run.Meetings) {
    for (const StepId Member : Members)
      MeetingOf[Member] = MeetingNs.size();
    MeetingNs.push_back(Run.All[Members.back()].StartNs);
  }
  llvm::DenseMap<const Subject *, WarmTimes> Warm = findWarmTimes(Run);
  std::vector<std::map<const Stream *, StepId>> LastWork(Run.Processes.size());
  llvm::ArrayRef<std::pair<StepId, StepId>> Ahead = Dependencies;
  for (StepId Id = 0; Id < Run.All.size(); ++Id) {
    const Step &Own = Run.All[Id];
    const auto Awaited =
        Ahead.take_while([&](const auto &Next) { return Next.first == Id; });
    Ahead = Ahead.drop_front(Awaited.size());
    if (Own.IsWork) {
      addWorkStart(Id, Awaited);
      finishMoment();
      add(startOf(Id), Kind::Own, between(Own.StartNs, Own.EndNs));
      LastWork[Run.processOf(Own)][Own.Of->OnStream] = Id;
    } else {
      const WarmTimes *Least =
          followsCounting(Run, Own) ? &Warm[Own.Of] : nullptr;
      addHostCode(Run.processOf(Own), Own.Previous, Own.StartNs);
      if (Least)
        warmUp(Least->HostCodeNs);
      finishMoment();
      addCallEnd(Id, Awaited);
      if (Least)
        warmUp(Least->CallNs);
    }
    finishMoment();
  }
  for (const auto &[Process, Streams] : llvm::enumerate(LastWork))
    addProcess(Process, llvm::to_vector(llvm::make_second_range(Streams)));
  finishMoment();
  for (const std::vector<StepId> &Members : Run.Meetings) {
    for (const StepId Member : Members)
      add(startOf(Member), Kind::Other, 0);
    finishMoment();
  }
  sortMoments();
}

void TimeGraph::add(Moment From, Kind Is, int64_t DelayNs) {
  Edges.push_back({From, Is});
  Recorded.push_back(DelayNs);
}

void TimeGraph::warmUp(int64_t WarmNs) {
  for (int64_t &Ns : llvm::drop_begin(Recorded, FirstEdges.back()))
    Ns = std::max(std::min(Ns, WarmNs), Ns - int64_t{SlackNs});
}

void TimeGraph::addHostCode(size_t Process, StepId After, uint64_t UntilNs) {
  const ProcessSteps &Own = Run.Processes[Process];
  const auto NsFrom = [&](uint64_t FromNs) {
    return between(FromNs, UntilNs - Own.collectionNs({FromNs, UntilNs}));
  };
  const uint64_t FromNs =
      After == NoStep ? Own.Life.StartNs : Run.All[After].EndNs;
  const std::vector<Silence> Others = Own.handovers(After, {FromNs, UntilNs});
  // A thread that has waited for another spent only the rest on its own code.
  const int64_t Ns = NsFrom(Others.empty() ? FromNs : Others.back().StartNs);
  add(After == NoStep ? startOfProcess(Process) : endOf(After), Kind::HostCode,
      Ns);
  for (const Silence &Other : Others)
    add(endOf(Other.After), Kind::HostCode, Ns);
}

// What follows the last release is the call's own time, which it would also
// take after any other release.
void TimeGraph::addCallEnd(StepId Id,
                           llvm::ArrayRef<std::pair<StepId, StepId>> Awaited) {
  const Step &Own = Run.All[Id];
  if (Own.IsCounted)
    return add(startOf(Id), Kind::Own, usual(Own).LaunchCallNs);
  const auto Meeting = MeetingOf.find(Id);
  uint64_t FreeNs = Own.StartNs;
  for (const StepId Other : llvm::make_second_range(Awaited))
    FreeNs = std::max(FreeNs, Run.All[Other].releaseNs());
  if (Meeting != MeetingOf.end())
    FreeNs = std::max(FreeNs, MeetingNs[Meeting->second]);
  const int64_t RestNs = between(
      FreeNs, Own.EndNs - Run.Processes[Run.processOf(Own)].collectionNs(
                              {FreeNs, Own.EndNs}));
  // A launch that has waited for room in the queue still takes its usual time.
  const int64_t LeastNs =
      Own.Of->Kind == GPUINSTR_KIND_KERNEL && FreeNs > Own.StartNs
          ? std::min(usual(Own).LaunchCallNs, between(Own.StartNs, Own.EndNs))
          : 0;
  // The profiler makes every launch about twice as slow, which would hide the
  // time of short kernels.
  const bool IsSlowed = Own.Of->Kind == GPUINSTR_KIND_KERNEL &&
                        RestNs < int64_t{SlackNs} &&
                        !Run.Processes[Run.processOf(Own)].Collections.empty();
  add(startOf(Id), Kind::Own,
      std::min(std::max(RestNs, LeastNs),
               IsSlowed ? PlainLaunchNs : INT64_MAX));
  for (const StepId Other : llvm::make_second_range(Awaited))
    add(Run.All[Other].IsWork ? endOf(Other) : startOf(Other), Kind::Wait,
        RestNs);
  if (Meeting != MeetingOf.end())
    add(Origin + 1 + Meeting->second, Kind::Wait, RestNs);
}

// The edge that would have let the work start last keeps its recorded delay.
// The others get the usual one, so that they hold it up no more than they must.
void TimeGraph::addWorkStart(
    StepId Id, llvm::ArrayRef<std::pair<StepId, StepId>> Awaited) {
  const Step &Own = Run.All[Id];
  const UsualTimes &Times = usual(Own);
  size_t Last = Edges.size();
  int64_t LastSlackNs = INT64_MAX;
  const auto Add = [&](Moment From, Kind Is, uint64_t FromNs, int64_t UsualNs) {
    const int64_t SlackNs = between(FromNs, Own.StartNs) - UsualNs;
    if (SlackNs < LastSlackNs)
      std::tie(Last, LastSlackNs) = std::pair(Edges.size(), SlackNs);
    add(From, Is,
        UsualNs + (Own.IsCounted ? 0 : std::min<int64_t>(SlackNs, 0)));
  };
  if (Own.Previous != NoStep) {
    const Step &Call = Run.All[Own.Previous];
    const bool IsSlowLaunch =
        Call.Of->Kind != GPUINSTR_KIND_COPY && !Call.IsCounted &&
        between(Call.StartNs, Call.EndNs) > Times.LatencyNs;
    Add(startOf(Own.Previous), Kind::Launch, Call.StartNs,
        IsSlowLaunch ? between(Call.StartNs, Call.EndNs) : Times.LatencyNs);
  }
  for (const StepId Other : llvm::make_second_range(Awaited))
    Add(endOf(Other), Kind::Order, Run.All[Other].EndNs, Times.GapNs);
  if (LastSlackNs == INT64_MAX)
    Add(Origin, Kind::Other, 0, 0);
  if (!Own.IsCounted)
    Recorded[Last] += std::max<int64_t>(LastSlackNs, 0);
}

// A process that starts after another has ended is taken to have waited for it,
// and a parent for a child that ends just before it does.
void TimeGraph::addProcess(size_t Process, llvm::ArrayRef<StepId> LastWork) {
  constexpr size_t MostCompared = 4096;
  const ProcessSteps &Own = Run.Processes[Process];
  const uint64_t QuietNs =
      Own.LastCall == NoStep ? Own.Life.StartNs : Run.All[Own.LastCall].EndNs;
  const uint64_t TenthNs = minus(Own.Life.EndNs, QuietNs) / 10;
  std::pair<uint64_t, Moment> Before = {0, Origin};
  std::pair<uint64_t, Moment> Child = {0, Origin};
  for (size_t Index = 0; Index < std::min(Run.Processes.size(), MostCompared);
       ++Index) {
    const Span Other = Run.Processes[Index].Life;
    const std::pair End(Other.EndNs, startOfProcess(Index) + 1);
    if (Other.EndNs < Own.Life.StartNs)
      Before = std::max(Before, End);
    else if (Other.StartNs > QuietNs && Other.EndNs < Own.Life.EndNs &&
             Other.EndNs + TenthNs > Own.Life.EndNs)
      Child = std::max(Child, End);
  }
  add(Before.second, Kind::Other, between(Before.first, Own.Life.StartNs));
  finishMoment();
  if (Child.first)
    add(Child.second, Kind::Other, between(Child.first, Own.Life.EndNs));
  else
    addHostCode(Process, Own.LastCall, Own.Life.EndNs);
  for (const StepId Id : LastWork)
    if (Run.All[Id].EndNs <= Own.Life.EndNs)
      add(endOf(Id), Kind::Other, 0);
  finishMoment();
}

// Clocks that are a little off can lead in a circle, which is cut where it
// closes.
void TimeGraph::sortMoments() {
  enum State : uint8_t { New, Open, Done };
  std::vector<State> States(FirstEdges.size() - 1, New);
  Order.reserve(States.size());
  // Each has a moment, and the next of its edges to follow.
  std::vector<std::pair<Moment, size_t>> Stack;
  const auto Enter = [&](Moment Next) {
    States[Next] = Open;
    Stack.emplace_back(Next, FirstEdges[Next]);
  };
  for (Moment Root = 0; Root < States.size(); ++Root) {
    if (States[Root] == New)
      Enter(Root);
    while (!Stack.empty()) {
      const Moment Own = Stack.back().first;
      const size_t Index = Stack.back().second++;
      if (Index == FirstEdges[Own + 1]) {
        States[Own] = Done;
        Order.push_back(Own);
        Stack.pop_back();
      } else if (States[Edges[Index].From] == New) {
        Enter(Edges[Index].From);
      } else if (States[Edges[Index].From] == Open) {
        Edges[Index].From = Origin;
        Recorded[Index] = 0;
      }
    }
  }
}

int64_t TimeGraph::endNs(const Delays &Given) const {
  // Damaged times must not overflow.
  constexpr int64_t Farthest = INT64_MAX / 4;
  std::vector<int64_t> Times(Order.size());
  for (const Moment Own : Order)
    for (const size_t Index : edgesTo(Own))
      Times[Own] = std::clamp(Times[Edges[Index].From] +
                                  std::clamp(Given[Index], Dropped, Farthest),
                              Times[Own], Farthest);
  int64_t Ns = 0;
  for (size_t Process = 0; Process < Run.Processes.size(); ++Process)
    Ns = std::max(Ns, Times[startOfProcess(Process) + 1]);
  return Ns;
}

} // namespace gpuinstr
