#include "trace/Activity.h"

#include "support/Invariant.h"

#include "llvm/ADT/DenseSet.h"

#include <queue>

namespace gpuinstr {
namespace {

/// The calls of one thread slot that are in the window. Calls are numbered from
/// 0 in order of arrival.
struct ThreadCalls {
  uint32_t Slot = 0;
  std::deque<HostCall> Held;
  uint64_t FirstHeld = 0;
  uint64_t Visited = 0;
  /// The number of settled calls. A call is settled once a full window of later
  /// calls has arrived.
  uint64_t Settled = 0;
  bool HasNewThread = false;

  /// Returns the call with this number, or null if it has left the window.
  HostCall *numbered(uint64_t Number) {
    return Number < FirstHeld ? nullptr : &Held[Number - FirstHeld];
  }

  HostCall *withSequence(uint64_t Sequence) {
    if (Held.empty() || Sequence > Held.back().Id.Sequence)
      return nullptr;
    // Only ranges and ignored calls leave gaps in the sequence numbers, so
    // first try the position that the call would have without gaps.
    auto Found = Held.end() - 1 -
                 std::min(Held.back().Id.Sequence - Sequence, Held.size() - 1);
    if (Found->Id.Sequence != Sequence)
      Found =
          std::partition_point(Found, Held.end(), [&](const HostCall &Call) {
            return Call.Id.Sequence < Sequence;
          });
    return Found != Held.end() && Found->Id.Sequence == Sequence ? &*Found
                                                                 : nullptr;
  }
};

/// The start or the end of a call.
struct CallEdge {
  uint64_t Ns;
  ThreadCalls *Thread;
  uint64_t Number;
  bool IsEnd;

  bool operator>(const CallEdge &Other) const { return Ns > Other.Ns; }
};

class ActivityStream final : public EventVisitor {
public:
  ActivityStream(const Trace &Events, size_t Process, ActivityVisitor &Visitor,
                 size_t Window)
      : Visitor(Visitor), Window(Window),
        StoppedNs(Events.eventsStoppedNs(Process).value_or(UINT64_MAX)),
        LastKernelNs(Events.lastKernelNs(Process)),
        Unrecorded(Events.unrecorded(Process)) {
    Visitor.beginProcess(Kernels);
  }

  void call(const TimedCall &Made) override {
    if (!Made.Of->From || Made.Of->Kind == GPUINSTR_KIND_RANGE || !passTo(Made))
      return;
    ThreadCalls &Thread = threadOf(Made.Id.Thread);
    const uint64_t Number = Thread.FirstHeld + Thread.Held.size();
    const Moment Start = momentAt(Made.StartNs);
    HostCall &New = Thread.Held.emplace_back(HostCall{
        {Start, {Made.EndNs, Start.IdleNs}}, Made.Of, Made.Id, Made.Address});
    if (!std::exchange(Thread.HasNewThread, false) && Thread.Held.size() > 1) {
      HostCall &Before = *(Thread.Held.end() - 2);
      Before.Next = &New;
      New.Previous = &Before;
    }
    if (const auto Issued = EarlyWork.extract(Made.Id))
      New.Work = Issued.mapped();
    awaitWork({Made.StartNs, &Thread, Number, false});
    OpenEnds.push({Made.EndNs, &Thread, Number, true});
    Arrivals.push_back(&Thread);
    if (Arrivals.size() > Window)
      settleOldest();
  }

  void work(const TimedWork &Done) override {
    if (!Done.Of->From || !passTo(Done))
      return;
    const Moment Start = momentAt(Done.StartNs);
    addBusy(Done);
    WorkNs += Done.ns();
    DeviceWork New{{Start, {Done.EndNs, Start.IdleNs}},
                   Done.Of,
                   Done.Bytes,
                   Done.IsPageable,
                   SeenSubjects.insert(Done.Of).second &&
                       SeenNames.insert(Done.Of->Name).second};
    if (Done.Of->Kind == GPUINSTR_KIND_KERNEL) {
      Kernels.IdleAtFirst = std::min(Kernels.IdleAtFirst, Start.IdleNs);
      if (Done.StartNs == LastKernelNs)
        Kernels.IdleAtLast = Start.IdleNs;
    }
    for (const CallEdge &Edge : AwaitingWork)
      noteFeeder(Edge, Done.IssuedBy.Thread);
    AwaitingWork.clear();
    if (Latest && New.Start.Ns < Latest->End.Ns) {
      New.Overlaps = true;
      if (!std::exchange(Latest->Overlaps, true))
        markLatestOverlapped();
    }
    attach(New, Done.IssuedBy);
    // Only the work that ends last can still be overlapped by later work.
    if (Latest && Latest->End.Ns > New.End.Ns)
      return Visitor.work(New);
    if (Latest)
      Visitor.work(*Latest);
    Latest = New;
    LatestIssuer = Done.IssuedBy;
  }

  void collection(Span When) override {
    if (passTo(When))
      addBusy(When);
  }

  void timerRead(CallId After) override {
    if (ThreadCalls *Thread = knownThread(After.Thread))
      if (HostCall *Call = Thread->withSequence(After.Sequence))
        Call->PrecedesTimerRead = true;
  }

  void threadStart(uint32_t Slot) override {
    threadOf(Slot).HasNewThread = true;
  }

  uint64_t finish() {
    closeEndsUpTo(UINT64_MAX);
    if (Latest)
      Visitor.work(*Latest);
    for (auto &[Slot, Thread] : Threads)
      for (const HostCall &Call :
           llvm::drop_begin(Thread.Held, Thread.Visited - Thread.FirstHeld))
        Visitor.call(Call);
    return LateWork;
  }

private:
  /// Advances the current time to an event's start. Returns false if the event
  /// should be skipped: after the event log has stopped, events are missing,
  /// and the gaps would look like idle time.
  bool passTo(Span When) {
    invariant(When.StartNs >= NowNs, "events come in order of start");
    // Nothing is known of the device while nothing is recorded.
    for (; NextUnrecorded < Unrecorded.size() &&
           Unrecorded[NextUnrecorded].StartNs <= When.StartNs;
         ++NextUnrecorded) {
      closeEndsUpTo(Unrecorded[NextUnrecorded].StartNs);
      addBusy(Unrecorded[NextUnrecorded]);
    }
    NowNs = When.StartNs;
    closeEndsUpTo(NowNs);
    return When.EndNs < StoppedNs;
  }

  /// Returns the Moment at Ns. All work that starts before Ns must have been
  /// added, and no work that starts later.
  Moment momentAt(uint64_t Ns) const {
    return {Ns, Ns - (BusyNs - minus(BusyUntilNs, Ns)), WorkNs};
  }

  void addBusy(Span When) {
    BusyNs += minus(When.EndNs, std::max(When.StartNs, BusyUntilNs));
    BusyUntilNs = std::max(BusyUntilNs, When.EndNs);
  }

  void closeEndsUpTo(uint64_t Ns) {
    for (; !OpenEnds.empty() && OpenEnds.top().Ns <= Ns; OpenEnds.pop())
      if (const CallEdge &End = OpenEnds.top();
          HostCall *Call = End.Thread->numbered(End.Number)) {
        Call->End = momentAt(End.Ns);
        awaitWork(End);
      }
  }

  void awaitWork(const CallEdge &Edge) {
    if (Latest && Latest->Start.Ns == Edge.Ns)
      return noteFeeder(Edge, LatestIssuer.Thread);
    AwaitingWork.push_back(Edge);
    if (AwaitingWork.size() > 2 * Window)
      AwaitingWork.pop_front();
  }

  static void noteFeeder(const CallEdge &Edge, uint32_t Issuer) {
    if (HostCall *Call = Edge.Thread->numbered(Edge.Number))
      (Edge.IsEnd ? Call->FeedsAfterEnd : Call->FeedsAfterStart) =
          Issuer == Edge.Thread->Slot;
  }

  ThreadCalls &threadOf(uint32_t Slot) {
    ThreadCalls &Thread = Threads[Slot];
    Thread.Slot = Slot;
    return Thread;
  }

  /// Returns null for a slot without calls. A damaged work record may name any
  /// slot.
  ThreadCalls *knownThread(uint32_t Slot) {
    const auto Known = Threads.find(Slot);
    return Known == Threads.end() || Known->second.Held.empty()
               ? nullptr
               : &Known->second;
  }

  void attach(const DeviceWork &Done, CallId Issuer) {
    constexpr size_t MostEarly = 1 << 16;
    ThreadCalls *Thread = knownThread(Issuer.Thread);
    if (HostCall *Call =
            Thread ? Thread->withSequence(Issuer.Sequence) : nullptr) {
      if (!Call->Work)
        Call->Work = Done;
    } else if (Thread && Issuer.Sequence < Thread->Held.back().Id.Sequence) {
      LateWork += Thread->FirstHeld &&
                  Issuer.Sequence < Thread->Held.front().Id.Sequence;
    } else if (Issuer.Sequence) {
      // The device's clock can be slightly off, so that work seems to start
      // before its call. Keep the work until the call arrives.
      if (EarlyWork.size() == MostEarly)
        EarlyWork.erase(EarlyWork.begin());
      EarlyWork.try_emplace(Issuer, Done);
    }
  }

  void markLatestOverlapped() {
    ThreadCalls *Thread = knownThread(LatestIssuer.Thread);
    HostCall *Call =
        Thread ? Thread->withSequence(LatestIssuer.Sequence) : nullptr;
    const auto Early = EarlyWork.find(LatestIssuer);
    DeviceWork *Copy = Call && Call->Work         ? &*Call->Work
                       : Early != EarlyWork.end() ? &Early->second
                                                  : nullptr;
    if (Copy && Copy->Start.Ns == Latest->Start.Ns)
      Copy->Overlaps = true;
  }

  /// Settles the oldest call. A call is visited once it and the next
  /// HostCall::Reach calls of its thread have settled.
  void settleOldest() {
    ThreadCalls &Thread = *Arrivals.front();
    Arrivals.pop_front();
    if (++Thread.Settled <= Thread.Visited + HostCall::Reach)
      return;
    Visitor.call(*Thread.numbered(Thread.Visited++));
    if (Thread.Visited - Thread.FirstHeld <= HostCall::Reach)
      return;
    Thread.Held.pop_front();
    ++Thread.FirstHeld;
    Thread.Held.front().Previous = nullptr;
  }

  ActivityVisitor &Visitor;
  const size_t Window;
  const uint64_t StoppedNs;
  const Count LastKernelNs;
  const std::vector<Span> Unrecorded;
  size_t NextUnrecorded = 0;
  KernelPhase Kernels;
  uint64_t NowNs = 0;
  /// The total busy time so far, and the time at which the last busy period
  /// ends.
  uint64_t BusyNs = 0;
  uint64_t WorkNs = 0;
  uint64_t BusyUntilNs = 0;

  std::map<uint32_t, ThreadCalls> Threads;
  /// The thread of each call that has not settled, oldest first.
  std::deque<ThreadCalls *> Arrivals;
  /// The ends of calls that the stream has not reached yet.
  std::priority_queue<CallEdge, std::vector<CallEdge>, std::greater<>> OpenEnds;
  /// The starts and ends of calls since the last work started.
  std::deque<CallEdge> AwaitingWork;
  std::map<CallId, DeviceWork> EarlyWork;
  /// The device operation that ends last, among those seen so far.
  std::optional<DeviceWork> Latest;
  CallId LatestIssuer{};
  llvm::DenseSet<const Subject *> SeenSubjects;
  std::set<llvm::StringRef> SeenNames;
  uint64_t LateWork = 0;
};

} // namespace

uint64_t visitActivity(const Trace &Events, size_t Process,
                       ActivityVisitor &Visitor, size_t Window) {
  ActivityStream Stream(Events, Process, Visitor, Window);
  Events.visit(Process, Stream);
  return Stream.finish();
}

} // namespace gpuinstr
