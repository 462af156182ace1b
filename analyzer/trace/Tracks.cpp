#include "trace/Tracks.h"

#include "support/Invariant.h"

#include <queue>
#include <unordered_map>

namespace gpuinstr {
namespace {

using Role = Track::Role;

struct Lane {
  Track Shown;
  /// The slices that have begun but not ended, outermost first.
  std::vector<Slice> Open;
  std::set<unsigned> &FreeLanes;
};

/// The lanes of one thread or stream.
struct LaneGroup {
  std::deque<Lane> Lanes;
  std::set<unsigned> Free;
};

struct Ending {
  uint64_t Ns;
  unsigned Depth;
  Lane *On;

  bool operator<(const Ending &Other) const {
    return std::tie(Other.Ns, Depth) < std::tie(Ns, Other.Depth);
  }
};

bool issuesWork(const Subject &Of) {
  return llvm::is_contained({GPUINSTR_KIND_KERNEL, GPUINSTR_KIND_COPY,
                             GPUINSTR_KIND_MEMSET, GPUINSTR_KIND_GRAPH},
                            Of.Kind.value_or(0));
}

const Subject &collecting() {
  static const Origin Nowhere;
  static const Subject Of{GPUINSTR_KIND_OTHER, "", "collecting counters",
                          &Nowhere};
  return Of;
}

/// Counters that carry over from one process to the next, so that ids are
/// unique in the whole run.
struct Numbering {
  uint32_t Tracks = 0;
  uint64_t Threads = 0;
  uint64_t Work = 0;
  uint64_t Calls = 0;
};

/// Returns the process's messages, sorted by the call that sent or received
/// them.
std::vector<MessageEndpoint> messagesOf(const Trace &Events, size_t Process) {
  std::vector<MessageEndpoint> Passed;
  Events.forEachMessageSentBy(
      Process, [&](const Message &Whole) { Passed.push_back({Whole, true}); });
  Events.forEachMessageReceivedBy(
      Process, [&](const Message &Whole) { Passed.push_back({Whole, false}); });
  const auto Key = [](const MessageEndpoint &End) {
    return std::tuple(End.own().Thread, End.own().Sequence, End.id(),
                      !End.IsSend);
  };
  llvm::sort(Passed, [&](const MessageEndpoint &A, const MessageEndpoint &B) {
    return Key(A) < Key(B);
  });
  return Passed;
}

class ProcessWalk final : public EventVisitor {
public:
  ProcessWalk(const Trace &Events, size_t Index, TrackVisitor &Visitor,
              Numbering &Counts)
      : Owner(Events.profile().Processes[Index]), Index(Index),
        Slots(Events.threadsOf(Index)), Visitor(Visitor), Counts(Counts),
        Passed(messagesOf(Events, Index)) {}

  void call(const TimedCall &Made) override {
    Slice New{Made.Of, nullptr,    Made.StartNs, Made.EndNs,
              0,       Made.Bytes, Made.Status};
    New.Link = issuesWork(*Made.Of) ? linkOf(Made.Id) : 0;
    New.Numbers = Made.Numbers;
    New.Messages = passedBy(Made.Id);
    const auto Waits = AwaitedByCall.extract(Made.Id);
    if (Waits)
      New.Awaited = Waits.mapped();
    const auto Joined = CollectivesByCall.extract(Made.Id);
    if (Joined)
      New.Collectives = Joined.mapped();
    place(New, Role::Thread, Made.Id.Thread);
    if (Made.ProducedEvent && Visitor.wantsWaits())
      GiversByEvent[Made.ProducedEvent] = New.Number;
  }

  void work(const TimedWork &Done) override {
    Slice New{Done.Of,    nullptr, Done.StartNs, Done.EndNs,           0,
              Done.Bytes, 0,       Done.Launch,  linkOf(Done.IssuedBy)};
    New.GraphNode = Done.GraphNode;
    place(New, Role::Stream, Done.Of->OnStream ? Done.Of->OnStream->Id : 0);
  }

  // Programs reuse event handles, so a wait refers to the latest call that
  // produced an event with this handle.
  void wait(CallId Waiter, uint64_t Handle) override {
    if (!Visitor.wantsWaits())
      return;
    const auto Giver = GiversByEvent.find(Handle);
    AwaitedByCall[Waiter].push_back(
        Giver == GiversByEvent.end() ? 0 : Giver->second);
  }

  void collective(CallId Starter,
                  const record::CollectiveEvent &Joined) override {
    CollectivesByCall[Starter].push_back(Joined);
  }

  void graphEdge(uint64_t From, uint64_t To) override {
    Visitor.addGraphEdge(Index, From, To);
  }

  void collection(Span When) override {
    Slice New{&collecting(), nullptr, When.StartNs, When.EndNs};
    place(New, Role::Counters, 0);
  }

  void memory(uint32_t Pool, uint64_t AtNs, uint64_t LiveBytes) override {
    endUpTo(AtNs);
    Pool = Owner.MemoryPools.count(Pool) ? Pool : 0;
    LaneGroup &Group = Groups[{Role::Memory, Pool}];
    if (Group.Lanes.empty())
      addLane(Group, Role::Memory, Pool, collecting());
    Visitor.setMemory(Group.Lanes.front().Shown, AtNs, LiveBytes);
  }

  void finish() { endUpTo(UINT64_MAX); }

private:
  llvm::ArrayRef<MessageEndpoint> passedBy(CallId Call) const {
    const auto IdOf = [](const MessageEndpoint &End) {
      return CallId{End.own().Thread, End.own().Sequence};
    };
    const auto First = llvm::partition_point(
        Passed, [&](const MessageEndpoint &End) { return IdOf(End) < Call; });
    return llvm::ArrayRef(Passed)
        .drop_front(First - Passed.begin())
        .take_while(
            [&](const MessageEndpoint &End) { return !(Call < IdOf(End)); });
  }

  uint64_t linkOf(CallId Call) {
    if (!Slots.count(Call.Thread))
      return 0;
    uint64_t &Thread = ThreadNumbers[Call.Thread];
    if (!Thread)
      Thread = ++Counts.Threads;
    return Thread << LinkSequenceBits |
           (Call.Sequence & ((uint64_t{1} << LinkSequenceBits) - 1));
  }

  void place(Slice &New, Role Is, uint32_t Number) {
    endUpTo(New.StartNs);
    // Skip a slice whose subject was lost. The run's notes report the
    // loss.
    if (!New.Of->From)
      return;
    Lane &On = laneFor(New, Is, Number);
    New.On = &On.Shown;
    New.Number = ++(New.isWork() ? Counts.Work : Counts.Calls);
    New.Depth = On.Open.size();
    invariant(On.Open.empty() || On.Open.back().EndNs >= New.EndNs,
              "the slices of a lane nest");
    On.FreeLanes.erase(On.Shown.Lane);
    On.Open.push_back(New);
    Endings.push({New.EndNs, New.Depth, &On});
    Visitor.begin(New);
  }

  Lane &laneFor(const Slice &New, Role Is, uint32_t Number) {
    constexpr size_t LanesToTry = 8;
    LaneGroup &Group = Groups[{Is, Number}];
    for (size_t I = 0;
         Is == Role::Thread && I < std::min(Group.Lanes.size(), LanesToTry);
         ++I)
      if (Lane &Candidate = Group.Lanes[I];
          Candidate.Open.empty() || Candidate.Open.back().EndNs >= New.EndNs)
        return Candidate;
    return Group.Free.empty() ? addLane(Group, Is, Number, *New.Of)
                              : Group.Lanes[*Group.Free.begin()];
  }

  Lane &addLane(LaneGroup &Group, Role Is, uint32_t Number,
                const Subject &First) {
    Track New{Counts.Tracks++,
              Index,
              Is,
              Number,
              static_cast<unsigned>(Group.Lanes.size()),
              "profiler",
              nullptr};
    if (Is == Role::Thread) {
      New.Name = threadName(Number);
    } else if (Is == Role::Stream) {
      New.OnDevice = First.OnDevice;
      New.Name = First.streamName();
    } else if (Is == Role::Memory) {
      const Device *On = Owner.MemoryPools.get(Number);
      New.Name =
          On ? "memory of GPU " + std::to_string(On->Ordinal) : "device memory";
    }
    Group.Lanes.push_back({New, {}, Group.Free});
    Visitor.addTrack(Group.Lanes.back().Shown);
    return Group.Lanes.back();
  }

  /// A new thread can take over the slot of a thread that has ended, so one
  /// track may show several threads.
  std::string threadName(uint32_t Number) const {
    const auto Known = Slots.find(Number);
    if (Known == Slots.end())
      return "thread";
    const auto [FirstId, Threads] = Known->second;
    std::string Given;
    for (const auto &[Id, Named] : Owner.Recorded->ThreadNames)
      if (Named.SystemId == FirstId)
        Given = " (" + Owner.Recorded->Strings.get(Named.Name) + ")";
    return (FirstId == Owner.Pid ? "main thread"
                                 : "thread " + std::to_string(FirstId)) +
           Given +
           (Threads > 1 ? " and " + std::to_string(Threads - 1) + " later"
                        : "");
  }

  void endUpTo(uint64_t Ns) {
    for (; !Endings.empty() && Endings.top().Ns <= Ns; Endings.pop()) {
      Lane &On = *Endings.top().On;
      Visitor.end(On.Open.back());
      On.Open.pop_back();
      if (On.Open.empty())
        On.FreeLanes.insert(On.Shown.Lane);
    }
  }

  const Process &Owner;
  const size_t Index;
  const std::map<uint32_t, SlotUsers> &Slots;
  TrackVisitor &Visitor;
  Numbering &Counts;
  const std::vector<MessageEndpoint> Passed;
  std::map<uint32_t, uint64_t> ThreadNumbers;
  /// For each event handle, the Slice::Number of the latest call that produced
  /// it.
  std::unordered_map<uint64_t, uint64_t> GiversByEvent;
  std::map<CallId, std::vector<uint64_t>> AwaitedByCall;
  std::map<CallId, std::vector<record::CollectiveEvent>> CollectivesByCall;
  std::map<std::pair<Role, uint32_t>, LaneGroup> Groups;
  std::priority_queue<Ending> Endings;
};

} // namespace

void walkTracks(const Trace &Events, TrackVisitor &Visitor) {
  Numbering Counts;
  for (size_t Index = 0; Index < Events.profile().Processes.size(); ++Index) {
    ProcessWalk Walk(Events, Index, Visitor, Counts);
    Events.visit(Index, Walk);
    Walk.finish();
  }
}

} // namespace gpuinstr
