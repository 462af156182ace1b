#include "model/Tracks.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>

namespace gpuinstr {
namespace {

using Role = Track::Role;

/// Damaged times stay within what every format can hold.
constexpr uint64_t LatestNs = uint64_t{1} << 53;

struct Lane {
  Track Shown;
  /// Outermost first.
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

const Subject &collection() {
  static const Origin Nowhere;
  static const Subject Of{GPUINSTR_KIND_OTHER, "", "collecting counters",
                          &Nowhere};
  return Of;
}

/// What goes on counting from one process to the next.
struct Numbering {
  uint32_t Tracks = 0;
  uint64_t Threads = 0;
};

class ProcessWalk {
public:
  ProcessWalk(const Profile &Run, size_t Index, TrackVisitor &Visitor,
              Numbering &Counts, std::vector<Passing> Own)
      : Run(Run), Index(Index), Source(Run.Recordings[Index]),
        Zero(Run.zeroOf(Source)), Visitor(Visitor), Counts(Counts),
        Passed(std::move(Own)) {
    llvm::stable_sort(Passed, [](const Passing &A, const Passing &B) {
      return callOf(A) < callOf(B);
    });
  }

  llvm::Error run() {
    llvm::Error Damage = forEachEventInOrder(
        Source, [&](const Event &Next) { survey(Next); },
        [&](const Event &Next) { visit(Next); });
    endUpTo(UINT64_MAX);
    return Damage;
  }

private:
  struct Slot {
    uint64_t FirstId = 0;
    uint64_t Threads = 0;
    uint64_t Number = 0;
  };

  static std::pair<uint32_t, uint64_t> callOf(const Passing &Next) {
    return {Next.own().Thread, Next.own().Sequence};
  }

  llvm::ArrayRef<Passing> messagesOf(const Event &Call) const {
    const std::pair Key(Call.Thread, Call.Sequence);
    const auto First = llvm::partition_point(
        Passed, [&](const Passing &P) { return callOf(P) < Key; });
    return llvm::ArrayRef(Passed)
        .drop_front(First - Passed.begin())
        .take_while([&](const Passing &P) { return callOf(P) == Key; });
  }

  void survey(const Event &Next) {
    if (Next.Kind == format::EventKind::ThreadStart &&
        !Slots[Next.Thread].Threads++)
      Slots[Next.Thread].FirstId = Next.Fields[format::SystemThreadId];
  }

  void visit(const Event &Next) {
    const uint64_t Start = std::min(minus(Next.StartNs, Zero), LatestNs);
    endUpTo(Start);
    Slice New{&collection(), nullptr, Start,
              Start +
                  std::min(Next.Fields[format::Duration], LatestNs - Start)};
    if (Next.Kind == format::EventKind::Call) {
      New.Of = &Run.CallSubjects[Index].get(Next.Fields[format::CallOperation]);
      New.Bytes = Next.Fields[format::CallBytes];
      New.Status = format::unzigzag(Next.Fields[format::CallStatus]);
      New.Link = issuesWork(*New.Of) ? linkOf(Next.Thread, Next.Sequence) : 0;
      New.Messages = messagesOf(Next);
      place(New, Role::Thread, Next.Thread);
    } else if (Next.Kind == format::EventKind::Work) {
      New.Of = &Run.WorkSubjects[Index].get(Next.Fields[format::WorkTotals]);
      New.Bytes = Next.Fields[format::WorkBytes];
      if (const auto &Launch =
              Source.Shapes.get(Next.Fields[format::WorkShape]);
          Launch.Id)
        New.Launch = &Launch;
      New.Link = linkOf(Next.Fields[format::WorkThread], Next.Sequence);
      place(New, Role::Stream, New.Of->OnStream ? New.Of->OnStream->Id : 0);
    } else if (Next.Kind == format::EventKind::Collection) {
      place(New, Role::Counters, 0);
    } else if (Next.Kind == format::EventKind::Memory) {
      const uint32_t Pool =
          Source.MemoryPools.get(Next.Fields[format::MemoryPool]).Id;
      LaneGroup &Group = Groups[{Role::Memory, Pool}];
      if (Group.Lanes.empty())
        addLane(Group, Role::Memory, Pool, *New.Of);
      Visitor.setMemory(Group.Lanes.front().Shown, Start,
                        Next.Fields[format::MemoryLiveBytes]);
    }
  }

  uint64_t linkOf(uint64_t Thread, uint64_t Sequence) {
    const auto Known = Slots.find(Thread);
    if (Known == Slots.end())
      return 0;
    if (!Known->second.Number)
      Known->second.Number = ++Counts.Threads;
    return Known->second.Number << LinkSequenceBits |
           (Sequence & ((uint64_t{1} << LinkSequenceBits) - 1));
  }

  void place(Slice &New, Role Is, uint32_t Number) {
    // Its record was lost, which the run's notes have said.
    if (!New.Of->From)
      return;
    Lane &On = laneFor(New, Is, Number);
    New.On = &On.Shown;
    New.Depth = On.Open.size();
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
      if (Lane &Next = Group.Lanes[I];
          Next.Open.empty() || Next.Open.back().EndNs >= New.EndNs)
        return Next;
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
      const auto &On =
          Source.Devices.get(Source.MemoryPools.get(Number).Device);
      New.Name = On.Id ? "memory of GPU " + std::to_string(On.Ordinal)
                       : "device memory";
    }
    Group.Lanes.push_back({New, {}, Group.Free});
    Visitor.addTrack(Group.Lanes.back().Shown);
    return Group.Lanes.back();
  }

  /// A slot passes from an ended thread to a new one, and so does its track.
  std::string threadName(uint32_t Number) const {
    const auto Known = Slots.find(Number);
    if (Known == Slots.end())
      return "thread";
    const auto [FirstId, Threads, Unused] = Known->second;
    return (FirstId == Source.Header.Pid
                ? "main thread"
                : "thread " + std::to_string(FirstId)) +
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

  const Profile &Run;
  const size_t Index;
  const Recording &Source;
  const uint64_t Zero;
  TrackVisitor &Visitor;
  Numbering &Counts;
  std::vector<Passing> Passed;
  std::map<uint64_t, Slot> Slots;
  std::map<std::pair<Role, uint32_t>, LaneGroup> Groups;
  std::priority_queue<Ending> Endings;
};

} // namespace

std::string whyNoEvents(const Profile &Run) {
  if (llvm::any_of(Run.Processes, [](const Process &P) {
        return P.Mode == format::Mode::Trace;
      }))
    return "";
  return "this run kept totals only; run it with GPUINSTR_MODE=trace for "
         "events";
}

void walkTracks(Profile &Run, TrackVisitor &Visitor) {
  std::vector<std::vector<Passing>> Passed(Run.Recordings.size());
  for (const auto &[Index, Next] : llvm::enumerate(matchMessages(Run))) {
    Passed[Next.Send.ProcessIndex].push_back({Index + 1, &Next, true});
    Passed[Next.Receive.ProcessIndex].push_back({Index + 1, &Next, false});
  }
  Numbering Counts;
  for (size_t I = 0; I < Run.Recordings.size(); ++I) {
    if (Run.Processes[I].Mode != format::Mode::Trace &&
        whyNoEvents(Run).empty())
      Run.note("process " + std::to_string(Run.Processes[I].Pid) +
               " kept totals only, so it has no events");
    if (llvm::Error Damage =
            ProcessWalk(Run, I, Visitor, Counts, std::move(Passed[I])).run())
      Run.note(llvm::toString(std::move(Damage)));
  }
}

} // namespace gpuinstr
