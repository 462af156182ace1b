#include "trace/Steps.h"

#include "trace/Contention.h"
#include "trace/DeviceWaits.h"
#include "trace/RankWaits.h"

namespace gpuinstr {
namespace {

class StepCollector final : public EventVisitor {
public:
  StepCollector(const Trace &Events, size_t Process, Steps &Into,
                RankWaits &Ranks)
      : Into(Into), Own(Into.Processes[Process]), Ranks(Ranks),
        Process(Process),
        StoppedNs(Events.eventsStoppedNs(Process).value_or(UINT64_MAX)) {}

  void call(const TimedCall &Made) override {
    if (Made.Of->Kind == GPUINSTR_KIND_RANGE || !isUsable(Made, *Made.Of))
      return;
    StepId &Latest = latestOf(Made.Id.Thread);
    if (Latest == NoStep || Made.StartNs >= Into.All[Latest].EndNs) {
      noteSilence(Made.Id.Thread, Made.StartNs);
      Latest = add({Made, Made.Of, false, Latest}, {});
      if (Own.LastCall == NoStep || Made.EndNs >= Into.All[Own.LastCall].EndNs)
        Own.LastCall = Latest;
    }
    Own.Calls[Made.Id.Thread].emplace_back(Made.Id.Sequence, Latest);
    if (Made.ProducedEvent)
      Producers[Made.ProducedEvent] = Latest;
  }

  void work(const TimedWork &Done) override {
    if (!isUsable(Done, *Done.Of))
      return;
    const StepId Id =
        add({Done, Done.Of, true}, {Done.Launch, Done.Bytes, Done.IsPageable});
    Issuers.push_back(Done.IssuedBy);
    Found.Work.push_back(Id);
    if (!Done.GraphNode)
      return;
    // A graph's replays do not overlap, so a node's latest work is this one's.
    for (const uint64_t Earlier : NodesBefore[Done.GraphNode])
      if (const auto Ran = WorkOfNode.find(Earlier); Ran != WorkOfNode.end())
        Into.await(Id, Ran->second);
    WorkOfNode[Done.GraphNode] = Id;
  }

  void collection(Span When) override { Own.Collections.push_back(When); }

  void countedLaunch(Span Collection, const TimedWork &Done) override {
    const size_t First = Into.All.size();
    call({Collection, Done.Of, Done.IssuedBy, 0, 0, 0, 0});
    work(Done);
    for (Step &New : llvm::drop_begin(Into.All, First))
      New.IsCounted = true;
  }

  void wait(CallId Waiter, uint64_t Handle) override {
    if (const auto Producer = Producers.find(Handle);
        Producer != Producers.end())
      EventWaits.emplace_back(Waiter, Producer->second);
  }

  void collective(CallId Starter,
                  const record::CollectiveEvent &Joined) override {
    Ranks.addCollective(Process, Starter, Joined.Communicator);
  }

  void graphEdge(uint64_t From, uint64_t To) override {
    NodesBefore[To].push_back(From);
  }

  void threadStart(uint32_t Thread) override {
    noteSilence(Thread, UINT64_MAX);
    latestOf(Thread) = NoStep;
  }

  /// Work can seem to start before its call, so the two are joined only now.
  IssuedWork finish() {
    for (auto &[Thread, Calls] : Own.Calls) {
      noteSilence(Thread, UINT64_MAX);
      llvm::sort(Calls);
    }
    if (Own.Calls.size() == 1)
      Own.Silences.clear();
    llvm::sort(Own.Silences, [](const Silence &A, const Silence &B) {
      return A.StartNs < B.StartNs;
    });
    for (const auto &[Id, Issuer] : llvm::zip(Found.Work, Issuers))
      Into.All[Id].Previous = Own.find(Issuer);
    for (const auto &[Call, Producer] : EventWaits)
      if (const StepId Waiter = Own.find(Call); Waiter != NoStep)
        Found.EventWaits.push_back({Waiter, Producer});
    return std::move(Found);
  }

private:
  StepId add(const Step &New, const WorkDetails &Details) {
    Into.All.push_back(New);
    if (Into.IsForReplay)
      Into.Details.push_back(Details);
    return Into.All.size() - 1;
  }

  bool isUsable(Span When, const Subject &Of) const {
    return Of.From && When.EndNs < StoppedNs && Into.All.size() < NoStep;
  }

  StepId &latestOf(uint32_t Thread) {
    return LatestCalls.try_emplace(Thread, NoStep).first->second;
  }

  void noteSilence(uint32_t Thread, uint64_t UntilNs) {
    if (const StepId Call = latestOf(Thread);
        Call != NoStep && minus(UntilNs, Into.All[Call].EndNs) > SlackNs)
      Own.Silences.push_back({{Into.All[Call].EndNs, UntilNs}, Call});
  }

  Steps &Into;
  ProcessSteps &Own;
  RankWaits &Ranks;
  const size_t Process;
  const uint64_t StoppedNs;
  IssuedWork Found;
  /// One for each entry of Found.Work.
  std::deque<CallId> Issuers;
  std::map<uint32_t, StepId> LatestCalls;
  /// Handles are reused, so this has the latest call that produced each.
  std::map<uint64_t, StepId> Producers;
  std::deque<std::pair<CallId, StepId>> EventWaits;
  std::map<uint64_t, std::vector<uint64_t>> NodesBefore;
  std::map<uint64_t, StepId> WorkOfNode;
};

} // namespace

StepId ProcessSteps::find(CallId Call) const {
  const auto Thread = Calls.find(Call.Thread);
  if (Thread == Calls.end())
    return NoStep;
  const auto Found =
      llvm::lower_bound(Thread->second, std::pair(Call.Sequence, StepId{0}));
  return Found != Thread->second.end() && Found->first == Call.Sequence
             ? Found->second
             : NoStep;
}

uint64_t ProcessSteps::collectionNs(Span During) const {
  uint64_t Ns = 0;
  for (auto Next = llvm::partition_point(
           Collections, [&](Span Own) { return Own.EndNs <= During.StartNs; });
       Next != Collections.end() && Next->StartNs < During.EndNs; ++Next)
    Ns += minus(std::min(Next->EndNs, During.EndNs),
                std::max(Next->StartNs, During.StartNs));
  return std::min(Ns, During.ns());
}

std::vector<Silence> ProcessSteps::handovers(StepId After,
                                             Span HostCode) const {
  constexpr size_t MostThreads = 64;
  const uint64_t TenthNs = HostCode.ns() / 10;
  const size_t Begun =
      llvm::partition_point(Silences,
                            [&](const Silence &Other) {
                              return Other.StartNs <= HostCode.EndNs;
                            }) -
      Silences.begin();
  if (!Begun)
    return {};
  const Silence &Last = Silences[Begun - 1];
  if (Last.After == After)
    return {};
  if (After == NoStep)
    return {Last};
  if (HostCode.EndNs - Last.StartNs >= TenthNs || Last.ns() <= TenthNs)
    return {};
  std::vector<Silence> Found;
  for (const Silence &Other :
       llvm::ArrayRef(Silences).take_front(Begun - 1).take_back(MostThreads))
    if (Other.StartNs > HostCode.StartNs && Other.EndNs >= HostCode.EndNs)
      Found.push_back(Other);
  Found.push_back(Last);
  return Found;
}

void Steps::depend(StepId Waiter, StepId Awaited) {
  if (IsForReplay && Waiter != NoStep && Awaited != NoStep && Waiter != Awaited)
    Dependencies.emplace_back(Waiter, Awaited);
}

void Steps::await(StepId Waiter, StepId Awaited, bool IsDependency) {
  if (Waiter == NoStep || Awaited == NoStep || Waiter == Awaited)
    return;
  if (IsDependency)
    depend(Waiter, Awaited);
  StepId &Known = All[Waiter].Awaited;
  if (Known == NoStep || All[Awaited].releaseNs() > All[Known].releaseNs())
    Known = Awaited;
}

uint64_t countSteps(const Profile &Run) {
  constexpr uint64_t FewestBytes = 8;
  uint64_t Count = 0;
  for (const auto &[Of, Sum] : Run.Rows)
    if (Of.In && Of.In->Mode == format::Mode::Trace &&
        !Of.In->Recorded->keptFromNs())
      Count += Sum.Calls + Sum.Timed;
  // A flight recorder's totals are of more than its events.
  for (const Recording &Source : Run.Recordings)
    for (const Recording::Chunk &Chunk : Source.Chunks)
      Count += Chunk.HoldsEvents && Source.keptFromNs()
                   ? Chunk.Size / FewestBytes
                   : 0;
  return minus(Count, Run.LostEvents);
}

Steps findSteps(const Trace &Events, bool IsForReplay) {
  Steps Found;
  Found.FirstRecording = Events.profile().Recordings.data();
  Found.IsForReplay = IsForReplay;
  RankWaits Ranks(Events);
  for (size_t Index = 0; Index < Events.profile().Processes.size(); ++Index) {
    Found.Processes.push_back({Events.lifeOf(Index)});
    Found.Processes.back().Unrecorded = Events.unrecorded(Index);
    const StepId First = Found.All.size();
    IssuedWork Issued;
    {
      StepCollector Collector(Events, Index, Found, Ranks);
      Events.visit(Index, Collector);
      Issued = Collector.finish();
    }
    addDeviceWaits(std::move(Issued), First, Found);
    if (IsForReplay)
      addContention(First, Found);
  }
  Ranks.addTo(Found);
  return Found;
}

} // namespace gpuinstr
