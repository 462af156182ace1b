// A database of the totals and the events. docs/exports.md has its schema,
// which scripts rely on: add to it, and never rename anything.
#include "output/Fields.h"
#include "output/export/Database.h"
#include "output/export/Exports.h"
#include "output/text/CounterText.h"
#include "trace/Tracks.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {
namespace {

constexpr const char *Schema = R"(
PRAGMA user_version = 1;
CREATE TABLE notes (text TEXT);
CREATE TABLE counters (total INTEGER REFERENCES totals, name TEXT, unit TEXT,
  samples INTEGER, mean REAL, min REAL, max REAL, source TEXT,
  is_estimate INTEGER);
CREATE TABLE line_counters (total INTEGER REFERENCES totals, source TEXT,
  line INTEGER, name TEXT, mean REAL);
CREATE TABLE tracks (id INTEGER PRIMARY KEY,
  process INTEGER REFERENCES processes, name TEXT, lane INTEGER);
CREATE TABLE calls (operation INTEGER REFERENCES operations,
  track INTEGER REFERENCES tracks, start_ns INTEGER, host_ns INTEGER,
  bytes INTEGER, status INTEGER, link INTEGER);
CREATE TABLE work (operation INTEGER REFERENCES operations,
  track INTEGER REFERENCES tracks, start_ns INTEGER, device_ns INTEGER,
  bytes INTEGER, shape INTEGER REFERENCES shapes, link INTEGER);
CREATE TABLE memory (track INTEGER REFERENCES tracks, at_ns INTEGER,
  bytes INTEGER);
CREATE TABLE traffic (total INTEGER REFERENCES totals, is_sent INTEGER,
  peer INTEGER, messages INTEGER, bytes INTEGER);
CREATE TABLE messages (from_rank INTEGER, to_rank INTEGER, tag INTEGER,
  bytes INTEGER, sent_ns INTEGER, received_ns INTEGER, waited_ns INTEGER,
  send_operation INTEGER REFERENCES operations,
  receive_operation INTEGER REFERENCES operations);
CREATE TABLE waits (call INTEGER, awaited_call INTEGER);
CREATE TABLE graph_work (work INTEGER, node INTEGER);
CREATE TABLE graph_edges (process INTEGER REFERENCES processes, graph INTEGER,
  from_node INTEGER, to_node INTEGER);
CREATE VIEW lines AS SELECT source, min(file) AS file, line, kind, api, name,
  sum(calls) AS calls, sum(failed) AS failed, sum(host_ns) AS host_ns,
  sum(timed) AS timed, sum(device_ns) AS device_ns, sum(bytes) AS bytes
  FROM totals GROUP BY source, line, kind, api, name,
  CASE WHEN line IS NULL THEN ifnull(module, '') || ':' || ifnull(function, '') END
)";

std::optional<int64_t> nullIfZero(uint64_t Value) {
  return Value ? std::optional<int64_t>(Value) : std::nullopt;
}

/// The columns of the operations table that are not among a report row's
/// fields.
Fields meaningFields(const Subject &Of) {
  const Meaning &Means = Of.Means;
  return {{"blocks", Means.has(Trait::MayBlock)
                         ? std::nullopt
                         : std::optional(Means.has(Trait::Blocks))},
          {"waits_recorded", !Means.has(Trait::WaitsAreUnknown)}};
}

class SqliteWriter final : public TrackVisitor {
public:
  SqliteWriter(const Trace &Events, Database &Out)
      : Events(Events), Run(Events.profile()), Out(Out) {
    Out.execute(Schema);
    Out.create("run", fieldsOf(Run));
    Out.create("processes",
               Fields{{"id", 0}} + fieldsOf(Process()) +
                   Fields{{"clock_shift_ns", 0}},
               true);
    Out.create("devices", fieldsOf(Device(), Run));
    Out.create("unfinished", fieldsOf(UnfinishedLine{}));
    Out.create("frames",
               Fields{{"path", 0}, {"depth", 0}} + fieldsOf(Location()));
    Out.create("totals", keysOf(0, {}) + fieldsOf(Row()), true);
    Out.create("operations",
               keysOf(0, {}) + fieldsOf(Subject()) + meaningFields({}), true);
    Out.create("shapes", Fields{{"id", 0}} + fieldsOf(Shape()), true);
  }

  void addTotals() {
    Out.insert("run", fieldsOf(Run));
    for (const auto &[Index, Owner] : llvm::enumerate(Run.Processes)) {
      Processes[&Owner] = Index;
      Out.insert("processes",
                 Fields{{"id", Index}} + fieldsOf(Owner) +
                     Fields{{"clock_shift_ns", Events.clockShiftNs(Index)}});
    }
    for (const Device &Gpu : Run.Devices)
      Out.insert("devices", fieldsOf(Gpu, Run));
    for (const UnfinishedLine &Unfinished : Events.unfinishedLines())
      Out.insert("unfinished", fieldsOf(Unfinished));
    for (size_t I = 0; I < Run.Rows.size(); ++I) {
      Out.insert("totals",
                 keysOf(I + 1, Run.Rows[I].Of) + fieldsOf(Run.Rows[I]));
      addCounters(I + 1, Run.Rows[I].Sum.mainCounters());
      for (const bool IsSent : {true, false})
        for (const auto &[Peer, Part] :
             IsSent ? Run.Rows[I].Sum.Sent : Run.Rows[I].Sum.Received)
          Out.insertNumbers("traffic",
                            {I + 1, IsSent,
                             Peer < 0 ? std::nullopt : std::optional(Peer),
                             Part.Messages, Part.Bytes});
    }
  }

  /// Call this after walkTracks, which assigns the operations' ids.
  void addMessages() {
    const auto Operation = [&](const MessageEnd &End) {
      return nullIfZero(Operations.lookup(
          &Run.Processes[End.ProcessIndex].CallSubjects.get(End.Operation)));
    };
    Events.forEachMessage([&](const Message &Passed) {
      const auto &[Send, Receive, Bytes, Tag, Index] = Passed;
      Out.insertNumbers("messages", {Run.Processes[Send.ProcessIndex].Rank,
                                     Run.Processes[Receive.ProcessIndex].Rank,
                                     Tag, Bytes, Send.StartNs, Receive.EndNs,
                                     minus(Send.StartNs, Receive.StartNs),
                                     Operation(Send), Operation(Receive)});
    });
  }

  void addTrack(const Track &New) override {
    Out.insert("tracks", {{"id", New.Id},
                          {"process", New.ProcessIndex},
                          {"name", New.Name},
                          {"lane", New.Lane}});
  }

  void begin(const Slice &Interval) override {
    const auto [Operation, IsNew] =
        Operations.try_emplace(Interval.Of, Operations.size() + 1);
    if (IsNew)
      Out.insert("operations", keysOf(Operation->second, *Interval.Of) +
                                   fieldsOf(*Interval.Of) +
                                   meaningFields(*Interval.Of));
    Out.insertNumbers(
        Interval.isWork() ? "work" : "calls",
        {Operation->second, Interval.On->Id, Interval.StartNs,
         Interval.EndNs - Interval.StartNs, nullIfZero(Interval.Bytes),
         Interval.isWork() ? shapeOf(Interval.Launch) : Interval.Status,
         nullIfZero(Interval.Link)});
    // A slice's number is its rowid, because each slice adds one row.
    for (const uint64_t Giver : Interval.Awaited)
      Out.insertNumbers("waits", {Interval.Number, nullIfZero(Giver)});
    if (Interval.GraphNode)
      Out.insertNumbers("graph_work", {Interval.Number, Interval.GraphNode});
  }

  bool wantsWaits() const override { return true; }

  void addGraphEdge(size_t Process, uint64_t From, uint64_t To) override {
    Out.insertNumbers("graph_edges", {Process, To >> 32, nullIfZero(From),
                                      nullIfZero(From ? To : 0)});
  }

  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override {
    Out.insertNumbers("memory", {Pool.Id, AtNs, Bytes});
  }

private:
  using Ids = llvm::DenseMap<const void *, int64_t>;

  Fields keysOf(int64_t Id, const Subject &Of) {
    return {{"id", Id},
            {"process",
             Of.In ? std::optional(Processes.lookup(Of.In)) : std::nullopt},
            {"path", pathOf(Of.From)}};
  }

  std::optional<int64_t> pathOf(const Origin *From) {
    if (!From)
      return std::nullopt;
    const auto [Known, IsNew] = Paths.try_emplace(From, Paths.size() + 1);
    for (size_t I = 0; IsNew && I < From->Path.size(); ++I)
      Out.insert("frames", Fields{{"path", Known->second}, {"depth", I}} +
                               fieldsOf(From->Path[I]));
    return Known->second;
  }

  std::optional<int64_t> shapeOf(const Shape *Launch) {
    if (!Launch)
      return std::nullopt;
    const auto [Known, IsNew] = Shapes.try_emplace(Launch, Shapes.size() + 1);
    if (IsNew)
      Out.insert("shapes", Fields{{"id", Known->second}} + fieldsOf(*Launch));
    return Known->second;
  }

  void addCounters(size_t Total, const CounterSet &Counted) {
    for (const auto &[Name, Values] : Counted.Whole)
      Out.insert("counters", {{"total", Total},
                              {"name", textValue(Name)},
                              {"unit", textValue(Values.Unit)},
                              {"samples", Values.Samples},
                              {"mean", Values.mean()},
                              {"min", Values.Min},
                              {"max", Values.Max},
                              {"source", Counted.sourceName()},
                              {"is_estimate", Counted.IsFromSomeBlocks}});
    for (const Location *Place : linesInOrder(Counted))
      for (const auto &[Name, Sum] : Counted.Lines.at(Place))
        Out.insert("line_counters",
                   {{"total", Total},
                    {"source", textValue(Place->Source)},
                    {"line", Place->Line},
                    {"name", textValue(Name)},
                    {"mean", Counted.mean(Counted.Lines.at(Place), Name)}});
  }

  const Trace &Events;
  const Profile &Run;
  Database &Out;
  Ids Processes;
  Ids Operations;
  Ids Paths;
  Ids Shapes;
};

} // namespace

llvm::Error writeSqlite(const ExportInput &Input, const std::string &File) {
  Database Out(File);
  SqliteWriter Writer(*Input.Events, Out);
  Writer.addTotals();
  walkTracks(*Input.Events, Writer);
  Writer.addMessages();
  for (const std::string &Caveat : Input.Notes)
    Out.insert("notes", {{"text", textValue(Caveat)}});
  return Out.finish();
}

} // namespace gpuinstr
