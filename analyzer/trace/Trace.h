// The events of a run, in order of time and on one clock. Building a Trace
// reads every event once, to find damage and to align the clocks; it is const
// from then on. It keeps no calls or work, but streams them from the files on
// request, leaving out what the profile's filter does. All its times are
// nanoseconds from the start of the run.
#ifndef GPUINSTR_ANALYZER_TRACE_TRACE_H
#define GPUINSTR_ANALYZER_TRACE_TRACE_H

#include "profile/Profile.h"
#include "trace/Drift.h"
#include "trace/Survey.h"

namespace gpuinstr {

struct Span {
  uint64_t StartNs;
  uint64_t EndNs;

  uint64_t ns() const { return minus(EndNs, StartNs); }
};

/// Identifies a call within its process.
struct CallId {
  /// A slot, which passes from a thread that has ended to a new one.
  uint32_t Thread;
  uint64_t Sequence;

  bool operator<(const CallId &Other) const {
    return std::tie(Thread, Sequence) < std::tie(Other.Thread, Other.Sequence);
  }
};

/// A call on the host, or a range. If its record was lost, Of has no origin.
struct TimedCall : Span {
  const Subject *Of;
  CallId Id;
  uint64_t Bytes;
  int64_t Status;
  /// The address that it allocated or freed, or 0.
  uint64_t Address;
  /// The handle of the event that it gave to the program, or 0.
  uint64_t ProducedEvent;
  /// For Subject::instanceName.
  format::RangeNameNumbers Numbers{};
};

/// A kernel, copy or fill. If its record was lost, Of has no origin.
struct TimedWork : Span {
  const Subject *Of;
  CallId IssuedBy;
  /// Null unless it is a kernel whose shape was kept.
  const Shape *Launch;
  uint64_t Bytes;
  bool IsPageable;
  /// The graph node that it is a replay of, or 0.
  uint64_t GraphNode;
};

class EventVisitor {
public:
  virtual ~EventVisitor() = default;

  virtual void call(const TimedCall &) {}
  virtual void work(const TimedWork &) {}
  /// Comes before the call that waits. See record::WaitEvent.
  virtual void wait(CallId /*Waiter*/, uint64_t /*Handle*/) {}
  /// Comes before the call that starts the collective.
  virtual void collective(CallId /*Starter*/, const record::CollectiveEvent &) {
  }
  virtual void graphEdge(uint64_t /*From*/, uint64_t /*To*/) {}
  /// A new thread has taken the slot over.
  virtual void threadStart(uint32_t /*Thread*/) {}
  /// The program was held up so that counters could be collected.
  virtual void collection(Span) {}
  /// Follows the collection in which the launch ran. The work ends with that,
  /// and its length is an estimate.
  virtual void countedLaunch(Span /*Collection*/, const TimedWork &) {}
  /// The program has read an OpenCL event's times, after this call.
  virtual void timerRead(CallId) {}
  virtual void memory(uint32_t /*Pool*/, uint64_t /*AtNs*/,
                      uint64_t /*LiveBytes*/) {}
};

struct MatchedMessages;

class Trace {
public:
  /// With BoundsMemory, it matches only as many messages as fit in a few
  /// hundred megabytes, and says so in a note.
  explicit Trace(const Profile &Run, bool BoundsMemory = false);
  Trace(const Trace &) = delete;

  const Profile &profile() const { return Run; }
  bool boundsMemory() const { return BoundsMemory; }
  /// What reading the events has found. The profile has notes of its own.
  const std::vector<std::string> &notes() const { return Notes.all(); }

  /// The start of the run, after the clocks have been aligned.
  uint64_t startUnixNs() const { return StartUnixNs; }
  /// How far the process's clock was moved.
  int64_t clockShiftNs(size_t Process) const { return Logs[Process].ShiftNs; }
  Span lifeOf(size_t Process) const;
  /// From this time on the process's log lacks events. Empty if it lacks none.
  Count eventsStoppedNs(size_t Process) const;
  /// The periods in which recording was stopped, or whose events a flight
  /// recorder has dropped, in order.
  std::vector<Span> unrecorded(size_t Process) const;
  /// When the earliest events that flight recorders have kept begin; otherwise
  /// 0.
  uint64_t keptFromNs() const;
  /// The start of its last kernel before that time.
  Count lastKernelNs(size_t Process) const;
  const std::map<uint32_t, SlotUsers> &threadsOf(size_t Process) const {
    return Logs[Process].Slots;
  }
  /// The profile's unfinished lines, oldest first on the aligned clock.
  std::vector<UnfinishedLine> unfinishedLines() const;

  /// Visits one process's events in order of start.
  void visit(size_t Process, EventVisitor &Visitor) const;
  /// These two go through all the processes together, in order of start.
  void forEachCall(llvm::function_ref<void(const TimedCall &)> Visit) const;
  void forEachWork(llvm::function_ref<void(const TimedWork &)> Visit) const;

  /// No message is received before it was sent.
  void forEachMessage(MessageVisitor Visit) const;
  void forEachMessageSentBy(size_t Process, MessageVisitor Visit) const;
  void forEachMessageReceivedBy(size_t Process, MessageVisitor Visit) const;

private:
  struct ProcessLog : Survey {
    /// When the process started by its own clock, from the profile's start.
    int64_t OwnStartNs = 0;
    int64_t ShiftNs = 0;
    /// Turns a time from the profile's start into one from the aligned start.
    int64_t CorrectionNs = 0;
  };
  class ProcessClock;

  MatchedMessages surveyAndMatch();
  /// Whether the profile's filter keeps a call, or the work that it issued.
  bool isKept(size_t Process, const Subject &Of, CallId Call) const;
  void alignClocks(const MatchedMessages &Matched);
  /// From the profile's start, by the process's own clock.
  uint64_t ownTime(size_t Process, uint64_t RecordedNs) const;
  template <typename Visitor>
  void mergeProcesses(Selection Wanted, Visitor Visit) const;
  template <typename Source>
  void alignMessages(MessageVisitor Visit, Source ForEach) const;

  const Profile &Run;
  const bool BoundsMemory;
  std::vector<ProcessLog> Logs;
  MessageStore Messages;
  Drift Corrections;
  uint64_t StartUnixNs;
  NoteList Notes;
};

/// Empty if some process has kept events.
std::string whyNoEvents(const Profile &Run);

} // namespace gpuinstr

#endif
