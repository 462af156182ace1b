#include "trace/Trace.h"

#include "recording/Progress.h"
#include "trace/Matcher.h"

#include <queue>

namespace gpuinstr {
namespace {

/// Damaged times stay within what every output format can hold.
constexpr uint64_t LatestNs = uint64_t{1} << 53;
/// How many events are held at once while they are put in order.
constexpr size_t MostHeldEvents = 2'000'000;

std::string millisecondsText(uint64_t Ns) {
  return std::to_string(Ns / 1'000'000) + "." +
         std::to_string(1000 + Ns / 1000 % 1000).substr(1) + " ms";
}

uint64_t countChunks(const Profile &Run) {
  uint64_t Chunks = 0;
  for (const Recording &Source : Run.Recordings)
    Chunks += Source.Chunks.size();
  return Chunks;
}

TimedCall timedCall(const Process &Owner, Span When,
                    const record::Event &Read) {
  if (const auto *Range = std::get_if<record::NumberedRangeEvent>(&Read.What))
    return {When,
            &Owner.CallSubjects.get(Range->Operation),
            {Read.Thread, Read.Sequence},
            0,
            0,
            0,
            0,
            Range->Numbers};
  const auto &Call = std::get<record::CallEvent>(Read.What);
  const Subject &Of = Owner.CallSubjects.get(Call.Operation);
  const bool GivesEvent =
      Of.Means.has(Trait::GivesEvent) && !Of.Means.has(Trait::WaitsAreUnknown);
  const bool HasAddress = !GivesEvent && (Of.Kind == GPUINSTR_KIND_ALLOC ||
                                          Of.Kind == GPUINSTR_KIND_FREE);
  return {When,
          &Of,
          {Read.Thread, Read.Sequence},
          Call.Bytes,
          Call.Status,
          HasAddress ? Call.Handle : 0,
          HasAddress ? 0 : Call.Handle};
}

TimedWork timedWork(const Process &Owner, Span When,
                    const record::Event &Read) {
  const auto &Work = std::get<record::WorkEvent>(Read.What);
  const auto Launch = Owner.Shapes.find(Work.Shape);
  return {When,
          &Owner.WorkSubjects.get(Work.Totals),
          {Read.Thread, Read.Sequence},
          Launch == Owner.Shapes.end() ? nullptr : &Launch->second,
          Work.Bytes,
          Owner.Recorded->WorkTotals.get(Work.Totals).IsPageable,
          Work.GraphNode};
}

void visitCollection(const Process &Owner, Span When, const record::Event &Read,
                     EventVisitor &Visitor) {
  Visitor.collection(When);
  const auto [Totals, ShapeId] = std::get<record::CollectionEvent>(Read.What);
  if (!Totals)
    return;
  record::Event Launch = Read;
  Launch.What = record::WorkEvent{Totals, ShapeId, 0, 0};
  const uint64_t Ns = std::min(Owner.CountedLaunchNs.get(Totals), When.ns());
  Visitor.countedLaunch(
      When, timedWork(Owner, {When.EndNs - Ns, When.EndNs}, Launch));
}

} // namespace

/// Puts one process's times on the run's clock. It is quickest for times that
/// come roughly in order.
class Trace::ProcessClock {
public:
  ProcessClock(const Trace &Whole, size_t Process)
      : Whole(&Whole), Process(Process) {}

  size_t process() const { return Process; }
  uint64_t fromOwnTime(uint64_t Ns) {
    const auto Shifted =
        static_cast<int64_t>(Ns) + Whole->Logs[Process].CorrectionNs;
    return std::min(Whole->Corrections.Steps[Process].apply(
                        std::max<int64_t>(Shifted, 0), Hint),
                    LatestNs);
  }
  uint64_t fromRecorded(uint64_t Ns) {
    return fromOwnTime(Whole->ownTime(Process, Ns));
  }
  Span spanOf(const record::Event &Read) {
    const uint64_t Start = Whole->ownTime(Process, Read.StartNs);
    return {fromOwnTime(Start),
            fromOwnTime(Start + std::min(Read.DurationNs, LatestNs))};
  }

private:
  const Trace *Whole;
  size_t Process;
  size_t Hint = 0;
};

Trace::Trace(const Profile &Run, bool BoundsMemory)
    : Run(Run), BoundsMemory(BoundsMemory), Logs(Run.Processes.size()),
      StartUnixNs(Run.StartUnixNs) {
  MatchedMessages Matched = surveyAndMatch();
  Messages = std::move(Matched.Messages);
  alignClocks(Matched);
  if (const uint64_t Unmatched =
          Matched.Unmatched + 2 * Corrections.Dropped.size();
      Unmatched && Run.Ranks == Run.whole().Ranks)
    Notes.add(std::to_string(Unmatched) +
              " sends or receives could not be matched with their other end, "
              "so they are not drawn, or judged by advice");
  if (whyNoEvents(Run).empty())
    for (const Process &Owner : Run.Processes)
      if (Owner.Mode != format::Mode::Trace)
        Notes.add("process " + std::to_string(Owner.Pid) +
                  " kept totals only, so it has no events");
}

uint64_t Trace::ownTime(size_t Process, uint64_t RecordedNs) const {
  const uint64_t StartNs = Run.Recordings[Process].Header.StartNs;
  const auto SinceStart = static_cast<int64_t>(
      std::min<uint64_t>(minus(RecordedNs, StartNs), FarthestNs));
  const auto BeforeStart = static_cast<int64_t>(
      std::min<uint64_t>(minus(StartNs, RecordedNs), FarthestNs));
  return std::clamp<int64_t>(
      Logs[Process].OwnStartNs + SinceStart - BeforeStart, 0, FarthestNs);
}

MatchedMessages Trace::surveyAndMatch() {
  constexpr uint64_t MostEndsOfProcess = 500'000;
  constexpr uint64_t MostEndsOfRun = 12'000'000;
  const uint64_t MostEnds =
      BoundsMemory ? std::min(MostEndsOfProcess, MostEndsOfRun / Logs.size())
                   : UINT64_MAX;
  Progress Meter("reading events", countChunks(Run));
  Matcher Pairs(Run);
  for (uint32_t Index = 0; Index < Logs.size(); ++Index) {
    const Process &Owner = Run.Processes[Index];
    const Recording &Source = *Owner.Recorded;
    ProcessLog &Log = Logs[Index];
    Log.OwnStartNs =
        std::min<uint64_t>(Owner.StartUnixNs - Run.StartUnixNs, FarthestNs);
    uint64_t Ends = 0;
    Pairs.beginProcess(Index);
    static_cast<Survey &>(Log) = surveyEvents(
        Owner, Meter,
        [&](const record::Event &Call, const record::MessageEvent &Passed) {
          if (!Owner.Rank || Source.Communicators.empty() || ++Ends > MostEnds)
            return;
          const uint64_t Start = ownTime(Index, Call.StartNs);
          Pairs.add({Start, Start + std::min(Call.DurationNs, LatestNs),
                     Call.Sequence, Call.Thread, Passed.Operation, Index},
                    Passed);
        });
    Pairs.endProcess(!Log.IsDamaged && Owner.Complete &&
                     Source.Damage.empty() && !Source.Header.EventsStoppedNs &&
                     !Source.keptFromNs() && Ends <= MostEnds);
    if (Log.IsDamaged)
      Notes.add("some events in " + Source.Place.label() +
                " are damaged, and are left out");
    if (Ends > MostEnds)
      Notes.add(
          "only the first " + std::to_string(MostEnds) +
          " messages of each rank were matched, to save memory; 'gpuinstr "
          "advise' and the exports match all of them");
  }
  return Pairs.finish();
}

void Trace::alignClocks(const MatchedMessages &Matched) {
  ClockBounds Bounds = Matched.FromCollectives;
  Bounds.add(Matched.FromMessages);
  const std::vector<int64_t> Shifts = findProcessShifts(Run, Bounds);
  // Without some of the processes, times still count from the run's start.
  int64_t EarliestNs =
      Logs.size() < Run.whole().Processes.size() ? 0 : INT64_MAX;
  int64_t LargestShift = 0;
  for (size_t Index = 0; Index < Logs.size(); ++Index) {
    Logs[Index].ShiftNs = std::clamp(Shifts[Index], -FarthestNs, FarthestNs);
    EarliestNs =
        std::min(EarliestNs, Logs[Index].OwnStartNs + Logs[Index].ShiftNs);
    LargestShift = std::max(LargestShift, std::abs(Logs[Index].ShiftNs));
  }
  StartUnixNs += EarliestNs;
  std::vector<int64_t> Moves;
  Moves.reserve(Logs.size());
  for (ProcessLog &Log : Logs)
    Moves.push_back(Log.CorrectionNs = Log.ShiftNs - EarliestNs);
  if (LargestShift)
    Notes.add("the ranks' clocks disagreed, and were moved by up to " +
              millisecondsText(LargestShift) +
              " so that no message arrives before it was sent");

  const bool SomeArriveEarly =
      llvm::any_of(Matched.FromMessages.LeastNs, [&](const auto &Bound) {
        return Moves[Bound.first.second] - Moves[Bound.first.first] <=
               Bound.second;
      });
  if (SomeArriveEarly)
    Corrections = findDrift(Messages, Moves);
  Corrections.Steps.resize(Logs.size());
  uint64_t LargestStep = 0;
  for (const ClockSteps &Steps : Corrections.Steps)
    LargestStep = std::max(LargestStep, Steps.totalNs());
  if (LargestStep > ClockToleranceNs)
    Notes.add(
        "the ranks' clocks drifted apart, so some were set forward on the way, "
        "which lengthens a rank's events by up to " +
        millisecondsText(LargestStep) + " in all");
}

Span Trace::lifeOf(size_t Process) const {
  ProcessClock Clock(*this, Process);
  const uint64_t StartNs = Logs[Process].OwnStartNs;
  const uint64_t Ns = std::min(Run.Processes[Process].WallNs, LatestNs);
  return {Clock.fromOwnTime(StartNs), Clock.fromOwnTime(StartNs + Ns)};
}

Count Trace::eventsStoppedNs(size_t Process) const {
  const uint64_t Ns = Run.Recordings[Process].Header.EventsStoppedNs;
  return Ns ? Count(ProcessClock(*this, Process).fromRecorded(Ns)) : Count();
}

std::vector<Span> Trace::unrecorded(size_t Process) const {
  const Recording &Source = Run.Recordings[Process];
  const uint64_t KeptFromNs = Source.keptFromNs();
  ProcessClock Clock(*this, Process);
  std::vector<Span> Periods;
  if (KeptFromNs)
    Periods.push_back(
        {lifeOf(Process).StartNs, Clock.fromRecorded(KeptFromNs)});
  for (const auto &[FromNs, ToNs] : Source.pauses())
    if (ToNs > KeptFromNs)
      Periods.push_back({Clock.fromRecorded(std::max(FromNs, KeptFromNs)),
                         Clock.fromRecorded(ToNs)});
  return Periods;
}

uint64_t Trace::keptFromNs() const {
  uint64_t EarliestNs = UINT64_MAX;
  for (const auto &[Process, Source] : llvm::enumerate(Run.Recordings)) {
    const uint64_t Ns = Source.keptFromNs();
    EarliestNs = std::min(
        EarliestNs, Ns ? ProcessClock(*this, Process).fromRecorded(Ns) : 0);
  }
  return EarliestNs;
}

Count Trace::lastKernelNs(size_t Process) const {
  const Count Ns = Logs[Process].LastKernelNs;
  return Ns ? Count(ProcessClock(*this, Process).fromRecorded(*Ns)) : Count();
}

std::vector<UnfinishedLine> Trace::unfinishedLines() const {
  std::vector<UnfinishedLine> Aligned = Run.UnfinishedLines;
  for (UnfinishedLine &Unfinished : Aligned) {
    const size_t Process = Unfinished.Of.In->Recorded - Run.Recordings.data();
    Unfinished.OldestNs =
        ProcessClock(*this, Process)
            .fromOwnTime(std::min<uint64_t>(Unfinished.OldestNs, FarthestNs));
  }
  llvm::stable_sort(Aligned,
                    [](const UnfinishedLine &A, const UnfinishedLine &B) {
                      return A.OldestNs < B.OldestNs;
                    });
  return Aligned;
}

bool Trace::isKept(size_t Process, const Subject &Of, CallId Call) const {
  return !Of.IsLeftOut &&
         (Run.Kept.Calls.empty() ||
          Run.Kept.Calls[Process].has(Call.Thread, Call.Sequence));
}

void Trace::visit(size_t Process, EventVisitor &Visitor) const {
  const auto &Owner = Run.Processes[Process];
  EventOrder Order(*Owner.Recorded, Logs[Process].Chunks,
                   Selection::AllButMessages, MostHeldEvents);
  ProcessClock Clock(*this, Process);
  Progress Meter("going through events", Order.chunksLeft());
  size_t ChunksLeft = Order.chunksLeft();
  while (const record::Event *Read = Order.next()) {
    if (Order.chunksLeft() != ChunksLeft)
      Meter.advance(std::exchange(ChunksLeft, Order.chunksLeft()) -
                    Order.chunksLeft());
    const Span When = Clock.spanOf(*Read);
    const auto &What = Read->What;
    if (Read->isCallOrRange()) {
      if (const TimedCall Made = timedCall(Owner, When, *Read);
          isKept(Process, *Made.Of, Made.Id))
        Visitor.call(Made);
    } else if (std::holds_alternative<record::WorkEvent>(What)) {
      if (const TimedWork Done = timedWork(Owner, When, *Read);
          isKept(Process, *Done.Of, Done.IssuedBy))
        Visitor.work(Done);
    } else if (When.StartNs > Run.Kept.ToNs)
      continue;
    else if (const auto *Wait = std::get_if<record::WaitEvent>(&What))
      Visitor.wait({Read->Thread, Read->Sequence}, Wait->Handle);
    else if (const auto *Joined = std::get_if<record::CollectiveEvent>(&What))
      Visitor.collective({Read->Thread, Read->Sequence}, *Joined);
    else if (const auto *Edge = std::get_if<record::GraphEdgeEvent>(&What))
      Visitor.graphEdge(Edge->From, Edge->To);
    else if (const auto *Level = std::get_if<record::MemoryEvent>(&What))
      Visitor.memory(Level->Pool, std::max(When.StartNs, Run.Kept.FromNs),
                     Level->LiveBytes);
    else if (std::holds_alternative<record::ThreadStartEvent>(What))
      Visitor.threadStart(Read->Thread);
    else if (std::holds_alternative<record::TimerReadEvent>(What))
      Visitor.timerRead({Read->Thread, Read->Sequence});
    else if (std::holds_alternative<record::CollectionEvent>(What) &&
             When.StartNs >= Run.Kept.FromNs)
      visitCollection(Owner, When, *Read, Visitor);
  }
}

template <typename Visitor>
void Trace::mergeProcesses(Selection Wanted, Visitor Visit) const {
  struct Cursor {
    EventOrder Order;
    ProcessClock Clock;
    const record::Event *Read = nullptr;
    Span When = {};
  };
  std::deque<Cursor> Cursors;
  // The start of a process's next event, and the process.
  using Turn = std::pair<uint64_t, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> Turns;
  const auto Advance = [&](size_t Process) {
    Cursor &Own = Cursors[Process];
    Own.Read = Own.Order.next();
    if (!Own.Read)
      return;
    Own.When = Own.Clock.spanOf(*Own.Read);
    Turns.push({Own.When.StartNs, Process});
  };
  for (size_t Process = 0; Process < Logs.size(); ++Process) {
    Cursors.push_back({{Run.Recordings[Process], Logs[Process].Chunks, Wanted,
                        MostHeldEvents / Logs.size()},
                       {*this, Process}});
    Advance(Process);
  }
  while (!Turns.empty()) {
    const size_t Process = Turns.top().second;
    Turns.pop();
    Visit(Process, Cursors[Process].When, *Cursors[Process].Read);
    Advance(Process);
  }
}

void Trace::forEachCall(
    llvm::function_ref<void(const TimedCall &)> Visit) const {
  mergeProcesses(Selection::Calls, [&](size_t Process, Span When,
                                       const record::Event &Read) {
    if (const TimedCall Made = timedCall(Run.Processes[Process], When, Read);
        isKept(Process, *Made.Of, Made.Id))
      Visit(Made);
  });
}

void Trace::forEachWork(
    llvm::function_ref<void(const TimedWork &)> Visit) const {
  mergeProcesses(Selection::Work, [&](size_t Process, Span When,
                                      const record::Event &Read) {
    if (const TimedWork Done = timedWork(Run.Processes[Process], When, Read);
        isKept(Process, *Done.Of, Done.IssuedBy))
      Visit(Done);
  });
}

template <typename Source>
void Trace::alignMessages(MessageVisitor Visit, Source ForEach) const {
  const auto Align = [&](MessageEnd &End, ProcessClock &Clock) {
    if (Clock.process() != End.ProcessIndex)
      Clock = {*this, End.ProcessIndex};
    End.StartNs = Clock.fromOwnTime(End.StartNs);
    End.EndNs = Clock.fromOwnTime(End.EndNs);
  };
  const auto IsKept = [&](const MessageEnd &End) {
    return isKept(
        End.ProcessIndex,
        Run.Processes[End.ProcessIndex].CallSubjects.get(End.Operation),
        {End.Thread, End.Sequence});
  };
  ProcessClock Sender(*this, 0);
  ProcessClock Receiver(*this, 0);
  const std::vector<uint64_t> &Dropped = Corrections.Dropped;
  ForEach([&](Message Passed) {
    const auto Later = llvm::lower_bound(Dropped, Passed.Index);
    if (Later != Dropped.end() && *Later == Passed.Index)
      return;
    if (Run.Unfiltered && !(IsKept(Passed.Send) && IsKept(Passed.Receive)))
      return;
    Passed.Index -= Later - Dropped.begin();
    Align(Passed.Send, Sender);
    Align(Passed.Receive, Receiver);
    Visit(Passed);
  });
}

void Trace::forEachMessage(MessageVisitor Visit) const {
  alignMessages(Visit, [&](MessageVisitor Align) { Messages.forEach(Align); });
}

void Trace::forEachMessageSentBy(size_t Process, MessageVisitor Visit) const {
  alignMessages(Visit, [&](MessageVisitor Align) {
    Messages.forEachSentBy(Process, Align);
  });
}

void Trace::forEachMessageReceivedBy(size_t Process,
                                     MessageVisitor Visit) const {
  alignMessages(Visit, [&](MessageVisitor Align) {
    Messages.forEachReceivedBy(Process, Align);
  });
}

std::string whyNoEvents(const Profile &Run) {
  if (llvm::any_of(Run.Processes, [](const Process &Owner) {
        return Owner.Mode == format::Mode::Trace;
      }))
    return "";
  return "this run kept totals only; run it with GPUINSTR_MODE=trace for "
         "events";
}

} // namespace gpuinstr
