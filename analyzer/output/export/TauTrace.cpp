// TAU's trace and event files, in the merged form that tau_treemerge.pl leaves
// and that tau2slog2 reads.
#include "output/SliceFacts.h"
#include "output/export/Exports.h"
#include "output/export/TauNames.h"
#include "output/export/TauRecords.h"
#include "symbols/Names.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

using tau::Record;

/// The events whose numbers TAU fixes. The run's own events come after them.
enum FixedEvent : int32_t {
  RemoteThread = 7004,
  Init = 60000,
  Close = 60003,
  WallClock = 60005,
  Send = 60007,
  Receive = 60008,
  FirstOwnEvent = 100000,
};

/// Readers find a trace's byte order from this parameter of its first record.
constexpr int64_t InitParameter = 3;
/// A record has 16 bits for its node, and 16 for its thread.
constexpr size_t MostNodesOrThreads = size_t{UINT16_MAX} + 1;

/// The contents of the event file, which gives each event's number a meaning.
class Definitions {
public:
  /// Each Copy is a separate event, though it has the same name.
  int32_t timer(const Slice &Interval, unsigned Copy) {
    int32_t &Id = Timers[{Interval.Of, Interval.isWork(), Copy}];
    if (!Id)
      Id = define(
          tau::groupsOf(*Interval.Of, Interval.isWork()).split('|').first,
          tau::timerName(nameOf(Interval), Interval.Of->From->Where),
          "EntryExit", Copy);
    return Id;
  }

  int32_t userEvent(const std::string &Name) {
    return define("TAUEVENT", Name, "TriggerValue", 0);
  }

  /// Returns 0 if the operation has no user event for its size.
  int32_t sizeEvent(const Subject &Of) {
    const auto [Known, IsNew] = SizeEvents.try_emplace(&Of);
    if (IsNew)
      if (const std::string Name = tau::sizeEventOf(Of); !Name.empty())
        Known->second = userEvent(Name);
    return Known->second;
  }

  void write(const std::vector<std::string> &Comments,
             llvm::raw_ostream &Out) const {
    const std::map<FixedEvent, const char *> Fixed = {
        {RemoteThread, "TAUEVENT 1 \"RemoteMessageThreadID\" TriggerValue"},
        {Init, "TRACER 0 \"EV_INIT\" none"},
        {Close, "TRACER 0 \"FLUSH_CLOSE\" none"},
        {WallClock, "TRACER 0 \"WALL_CLOCK\" none"},
        {Send, "TAU_MESSAGE -7 \"MESSAGE_SEND\" par"},
        {Receive, "TAU_MESSAGE -8 \"MESSAGE_RECV\" par"}};
    Out << Fixed.size() + Own.size() << " dynamic_trace_events\n# " << Signature
        << '\n';
    for (const std::string &Comment : Comments)
      Out << "# " << truncated(printable(Comment), 4000) << '\n';
    // tau_merge takes the last comment for the heading.
    Out << "# FunctionId Group Tag \"Name Type\" Parameters\n";
    for (const auto &[Event, Id] : Own)
      Out << Id << ' ' << Event.first << '\n';
    for (const auto &[Id, Text] : Fixed)
      Out << static_cast<int32_t>(Id) << ' ' << Text << '\n';
  }

private:
  int32_t define(llvm::StringRef Group, const std::string &Name,
                 const char *Kind, unsigned Copy) {
    return Own
        .try_emplace({Group.str() + " 0 \"" + Name + "\" " + Kind, Copy},
                     FirstOwnEvent + Own.size())
        .first->second;
  }

  /// Numbers by the rest of the event's line, and by its Copy.
  std::map<std::pair<std::string, unsigned>, int32_t> Own;
  llvm::DenseMap<std::tuple<const Subject *, unsigned, unsigned>, int32_t>
      Timers;
  llvm::DenseMap<const Subject *, int32_t> SizeEvents;
};

/// Each process is a node, and each of its tracks with slices is a thread.
class TraceWriter final : public TrackVisitor {
public:
  explicit TraceWriter(const Trace &Events)
      : Events(Events), Words(Events.profile()),
        RecordsOfNodes(Events.profile().Processes.size()),
        ThreadsOfNodes(RecordsOfNodes.size(), 1) {
    for (const Row &ReportRow : Events.profile().Rows)
      if (ReportRow.Sum.DeviceNs)
        WithTimedWork.insert(ReportRow.Of.From);
  }

  void writeUnmerged(llvm::raw_ostream &Out) {
    Unmerged = &Out;
    walkTracks(Events, *this);
  }

  bool fitsRecords() const {
    return ThreadsOfNodes.size() <= MostNodesOrThreads &&
           llvm::all_of(ThreadsOfNodes, [](size_t Threads) {
             return Threads <= MostNodesOrThreads;
           });
  }

  /// Returns false if the unmerged records cannot be read back.
  bool writeMerged(const std::string &UnmergedPath,
                   llvm::raw_ostream &Out) const {
    const uint64_t StartUs = Events.startUnixNs() / 1000;
    uint64_t LastUs = StartUs;
    markAllThreads(Init, InitParameter, StartUs, Out);
    const bool IsWhole =
        tau::mergeRecords(UnmergedPath, RecordsOfNodes, [&](Record One) {
          LastUs = One.Time = StartUs + One.Time / 1000;
          if (One.Event == RemoteThread)
            One.Parameter = ThreadsOfEnds[One.Parameter];
          // The converter assumes that a message's other end is on thread 0.
          if (One.Event != RemoteThread || One.Parameter)
            tau::write(One, Out);
        });
    // TAU's Java reader stops at the first thread that is closed, so all
    // threads stay open to the end.
    markAllThreads(Close, 0, LastUs, Out);
    return IsWhole;
  }

  void writeDefinitions(const std::vector<std::string> &Notes,
                        llvm::raw_ostream &Out) const {
    std::vector<std::string> Comments = ThreadNames;
    for (const std::string &Note : Notes)
      Comments.push_back("note: " + Note);
    Defined.write(Comments, Out);
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> Notes;
    if (HasLargeMessages)
      Notes.emplace_back(
          "TAU's arrows cannot hold sizes of 32 MiB or more, so they show " +
          std::to_string(tau::LargestMessageSize) +
          " bytes for those; the 'Message size' events have the true sizes");
    if (HasLargeTags)
      Notes.emplace_back("TAU's arrows keep only the low 16 bits of a tag");
    return Notes;
  }

  void addTrack(const Track &New) override {
    Threads.resize(New.Id + 1);
    if (New.Is == Track::Role::Memory)
      return;
    // TAU's tools take thread 0 for the host's.
    const bool IsFirstOnHost = New.Is == Track::Role::Thread &&
                               NodesWithHost.insert(New.ProcessIndex).second;
    Threads.back().Number =
        IsFirstOnHost ? 0 : ThreadsOfNodes[New.ProcessIndex]++;
    ThreadNames.push_back(
        "node " + std::to_string(New.ProcessIndex) + " thread " +
        std::to_string(Threads.back().Number) + ": " + nameOf(New, Words) +
        (New.Lane ? ", lane " + std::to_string(New.Lane + 1) : "") + " (" +
        Words.process(Events.profile().Processes[New.ProcessIndex]) + ")");
  }

  void begin(const Slice &Interval) override {
    Thread &On = Threads[Interval.On->Id];
    On.Open.push_back(distinctTimer(Interval, On));
    add(*Interval.On, Interval.StartNs, On.Open.back(), 1);
    addSize(Interval);
    addMessages(Interval, true);
  }

  void end(const Slice &Done) override {
    addMessages(Done, false);
    add(*Done.On, Done.EndNs, Threads[Done.On->Id].Open.pop_back_val(), -1);
  }

  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override {
    trigger(Pool, AtNs, Defined.userEvent(Pool.Name + " (bytes)"), Bytes);
  }

private:
  struct Thread {
    uint16_t Number = 0;
    /// The timers that have been entered and not left.
    llvm::SmallVector<int32_t> Open;
    uint64_t LastStartUs = 0;
    /// The timers entered in that microsecond, each with the one that it ends
    /// in.
    llvm::SmallVector<std::pair<int32_t, uint64_t>> StartedTogether;
  };

  /// The converter drops a state that has the timer, the start and the end of
  /// another, as calls within one microsecond do. Each repeat therefore gets a
  /// copy of the timer.
  int32_t distinctTimer(const Slice &Interval, Thread &On) {
    // Only a damaged recording has this many, and the limit bounds its copies.
    constexpr size_t MostTogether = 256;
    const uint64_t StartUs = Interval.StartNs / 1000;
    if (std::exchange(On.LastStartUs, StartUs) != StartUs ||
        On.StartedTogether.size() == MostTogether)
      On.StartedTogether.clear();
    const std::pair Entered(Defined.timer(Interval, 0), Interval.EndNs / 1000);
    const unsigned Repeats = llvm::count(On.StartedTogether, Entered);
    On.StartedTogether.push_back(Entered);
    return Repeats ? Defined.timer(Interval, Repeats) : Entered.first;
  }

  void add(const Track &On, uint64_t Ns, int32_t Event, int64_t Parameter) {
    ++RecordsOfNodes[On.ProcessIndex];
    tau::write({Event, static_cast<uint16_t>(On.ProcessIndex),
                Threads[On.Id].Number, Parameter, Ns},
               *Unmerged);
  }

  /// Readers expect a user event's value between two zeros.
  void trigger(const Track &On, uint64_t Ns, int32_t Event, uint64_t Value) {
    for (const uint64_t Step : {uint64_t{0}, Value, uint64_t{0}})
      add(On, Ns, Event, static_cast<int64_t>(Step));
  }

  void addSize(const Slice &Interval) {
    // A timed copy's size goes with its work, so that it is not counted twice.
    const bool IsOnDevice = Interval.Of->Kind == GPUINSTR_KIND_COPY &&
                            WithTimedWork.contains(Interval.Of->From);
    if (!Interval.Bytes || Interval.Status || Interval.isWork() != IsOnDevice)
      return;
    if (const int32_t Event = Defined.sizeEvent(*Interval.Of))
      trigger(*Interval.On, Interval.StartNs, Event, Interval.Bytes);
  }

  void addMessages(const Slice &Call, bool AreSent) {
    const uint64_t Ns = AreSent ? Call.StartNs : Call.EndNs;
    for (const MessageEndpoint &End : Call.Messages) {
      if (End.IsSend != AreSent)
        continue;
      const Message &Whole = End.Whole;
      HasLargeMessages |= Whole.Bytes > tau::LargestMessageSize;
      HasLargeTags |= Whole.Tag > tau::LargestMessageTag;
      trigger(*Call.On, Ns, Defined.userEvent(tau::messageEvent(AreSent)),
              Whole.Bytes);
      // The other end's process may not have been walked yet, so the record
      // holds an index into ThreadsOfEnds until the merge.
      const uint64_t OwnEnd = 2 * Whole.Index + (AreSent ? 0 : 1);
      ThreadsOfEnds.resize(std::max(ThreadsOfEnds.size(), (OwnEnd | 1) + 1));
      ThreadsOfEnds[OwnEnd] = Threads[Call.On->Id].Number;
      add(*Call.On, Ns, RemoteThread, static_cast<int64_t>(OwnEnd ^ 1));
      add(*Call.On, Ns, AreSent ? Send : Receive,
          tau::packMessage(End.other().ProcessIndex, Whole.Tag, Whole.Bytes));
    }
  }

  /// As in TAU, the time of day follows a thread's first and last record.
  void markAllThreads(FixedEvent Mark, int64_t Parameter, uint64_t Us,
                      llvm::raw_ostream &Out) const {
    for (const auto &[Node, Count] : llvm::enumerate(ThreadsOfNodes))
      for (size_t Number = 0; Number < Count; ++Number) {
        Record One{Mark, static_cast<uint16_t>(Node),
                   static_cast<uint16_t>(Number), Parameter, Us};
        tau::write(One, Out);
        One.Event = WallClock;
        One.Parameter = static_cast<int64_t>(Us / 1'000'000);
        tau::write(One, Out);
      }
  }

  const Trace &Events;
  const Labels Words;
  llvm::raw_ostream *Unmerged = nullptr;
  Definitions Defined;
  std::vector<uint64_t> RecordsOfNodes;
  std::vector<size_t> ThreadsOfNodes;
  std::set<size_t> NodesWithHost;
  llvm::DenseSet<const Origin *> WithTimedWork;
  /// By Track::Id. A memory pool's track has the number of the host's thread.
  std::vector<Thread> Threads;
  std::vector<std::string> ThreadNames;
  /// For each message, the thread of its send and then that of its receive.
  std::vector<uint16_t> ThreadsOfEnds;
  bool HasLargeMessages = false;
  bool HasLargeTags = false;
};

} // namespace

llvm::Error writeTauTrace(const ExportInput &Input, const std::string &Folder) {
  const std::string Unmerged = Folder + "/unmerged";
  TraceWriter Writer(*Input.Events);
  if (llvm::Error Failure = writeFile(
          Unmerged, [&](llvm::raw_ostream &Out) { Writer.writeUnmerged(Out); }))
    return Failure;
  if (!Writer.fitsRecords())
    return llvm::createStringError("a TAU trace holds at most 65536 processes, "
                                   "and as many tracks for each");
  bool IsWhole = false;
  if (llvm::Error Failure =
          writeFile(Folder + "/tau.trc", [&](llvm::raw_ostream &Out) {
            IsWhole = Writer.writeMerged(Unmerged, Out);
          }))
    return Failure;
  if (!IsWhole)
    return llvm::createStringError("a temporary file could not be read back");
  if (const std::error_code Failure = llvm::sys::fs::remove(Unmerged))
    return llvm::errorCodeToError(Failure);
  llvm::for_each(Writer.notes(), Input.AddNote);
  return writeFile(Folder + "/tau.edf", [&](llvm::raw_ostream &Out) {
    Writer.writeDefinitions(Input.Notes, Out);
  });
}

} // namespace gpuinstr
