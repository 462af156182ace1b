#include "output/Caveats.h"
#include "output/Fields.h"
#include "output/text/CounterText.h"
#include "profile/Callers.h"
#include "profile/Collectives.h"

#include "llvm/ADT/Sequence.h"

namespace gpuinstr {
namespace {

using llvm::json::OStream;

constexpr int JsonVersion = 1;

template <typename Range, typename Describe>
void writeObjects(OStream &Json, llvm::StringRef Name, const Range &Items,
                  Describe FieldsOf) {
  Json.attributeArray(Name, [&] {
    for (const auto &Item : Items)
      Json.object([&] { writeFields(Json, FieldsOf(Item)); });
  });
}

const char *nameOf(format::GapCause Cause) {
  switch (Cause) {
  case format::GapCause::UntimedWork:
    return "untimed-work";
  case format::GapCause::Limit:
    return "limit";
  case format::GapCause::UnseenWork:
    break;
  }
  return "unseen-work";
}

void writeCounters(OStream &Json, const Counters &Counted) {
  Json.attributeObject("counters", [&] {
    for (const auto &[Name, Values] : Counted.Whole)
      Json.attributeObject(validUtf8(Name), [&, &Own = Values] {
        writeFields(Json, {{"mean", Own.mean()},
                           {"min", Own.Min},
                           {"max", Own.Max},
                           {"samples", Own.Samples},
                           {"unit", textValue(Own.Unit)}});
      });
  });
  if (Counted.Lines.empty())
    return;
  writeObjects(Json, "device_lines", linesInOrder(Counted),
               [&](const Location *Place) {
                 const Counters::Sums &Line = Counted.Lines.at(Place);
                 llvm::json::Object Means;
                 for (const auto &[Name, Sum] : Line)
                   Means[validUtf8(Name)] = Counted.mean(Line, Name);
                 Fields List = fieldsOf(*Place);
                 List.emplace_back("counters", std::move(Means));
                 return List;
               });
}

void writeCounterSets(OStream &Json, const Totals &Sum) {
  const std::vector<CounterSet> Sets = joinAlike(Sum.Counted);
  const auto Write = [&](const CounterSet &Set) {
    const std::optional<Bound> Limit = boundOf(Set);
    Json.attribute("limiter", Limit ? textValue(Limit->name()) : nullptr);
    Json.attribute("counted_launch",
                   objectOf(fieldsOf(Set.Launch, {Topic::Launch}) +
                            Fields{{"device_ns", Set.HeldNs}}));
    Json.attribute("counter_source", Set.sourceName());
    Json.attribute("counters_are_estimates", Set.IsFromSomeBlocks);
    writeCounters(Json, Set);
  };
  Write(Sets.front());
  Json.attributeArray("other_counters", [&] {
    for (const CounterSet &Set : llvm::drop_begin(Sets))
      Json.object([&] { Write(Set); });
  });
}

void writeRow(OStream &Json, const Row &ReportRow, Grouping By) {
  writeFields(Json, fieldsOf(ReportRow));
  if (!ReportRow.Sum.Launches.empty())
    writeObjects(
        Json, "launches", ReportRow.Sum.Launches, [](const auto &Launch) {
          Fields List =
              fieldsOf(Launch.first, {Topic::Launch, Topic::Occupancy});
          List.emplace_back("count", Launch.second.Count);
          return List;
        });
  for (const auto &[Name, Side] : {std::pair{"sent", &ReportRow.Sum.Sent},
                                   {"received", &ReportRow.Sum.Received}})
    if (!Side->empty())
      writeObjects(Json, Name, *Side, [](const auto &Entry) {
        return Fields{{"peer", Entry.first < 0 ? Count() : Count(Entry.first)},
                      {"messages", Entry.second.Messages},
                      {"bytes", Entry.second.Bytes}};
      });
  if (showsCounters(ReportRow))
    writeCounterSets(Json, ReportRow.Sum);
  if (By == Grouping::Path && ReportRow.Of.From)
    writeObjects(Json, "path", ReportRow.Of.From->Path,
                 [](const Location &Place) { return fieldsOf(Place); });
}

void writeCallers(OStream &Json, const std::vector<CallerShare> &Callers) {
  if (!Callers.empty())
    writeObjects(Json, "callers", Callers, [](const CallerShare &Share) {
      return Fields{{"level", Share.Level}} +
             fieldsOf(Share.At ? *Share.At : Location()) + fieldsOf(Share.Own);
    });
}

void writeRows(OStream &Json, const Report &Content) {
  std::optional<CallerSplits> Splits;
  if (Content.By == Grouping::Line)
    Splits.emplace(Content.Run);
  Json.attributeArray("rows", [&] {
    for (const Row &ReportRow : Content.Rows)
      Json.object([&] {
        writeRow(Json, ReportRow, Content.By);
        if (Splits)
          writeCallers(Json, Splits->callersOf(ReportRow.Of));
      });
  });
  if (!Content.Tree)
    return;
  const FunctionTree Tree = buildTree(Content.Run, *Content.Tree);
  writeObjects(Json, "tree", llvm::seq<size_t>(1, Tree.Nodes.size()),
               [&](size_t Index) { return fieldsOf(Tree, Index); });
}

void writeProcesses(OStream &Json, const Report &Content) {
  writeObjects(
      Json, "processes", llvm::enumerate(Content.Run.Processes),
      [&](const auto &Entry) {
        llvm::json::Array Devices;
        for (const Device *On : Entry.value().Devices)
          Devices.push_back(On->Ordinal);
        return fieldsOf(Entry.value()) +
               Fields{{"devices", std::move(Devices)},
                      {"clock_shift_ns",
                       Content.Events
                           ? std::optional(
                                 Content.Events->clockShiftNs(Entry.index()))
                           : std::nullopt}};
      });
}

void writeJob(OStream &Json, const Profile &Run) {
  Json.attribute("missing_ranks", llvm::json::Array(Run.MissingRanks));
  writeObjects(Json, "rank_traffic", trafficBetweenRanks(Run),
               [](const auto &Entry) {
                 return Fields{{"from", Entry.first.first},
                               {"to", Entry.first.second},
                               {"messages", Entry.second.Messages},
                               {"bytes", Entry.second.Bytes}};
               });
  const CollectiveMatrix Collectives = trafficInCollectives(Run);
  writeObjects(Json, "collective_traffic", Collectives.Passed,
               [](const auto &Entry) {
                 return Fields{{"from", Entry.first.first},
                               {"to", Entry.first.second},
                               {"transfers", Entry.second.Messages},
                               {"bytes", Entry.second.Bytes}};
               });
  writeObjects(Json, "collectives_left_out", Collectives.CallsLeftOut,
               [](const auto &Entry) {
                 return Fields{{"calls", Entry.second},
                               {"reason", Entry.first}};
               });
  writeObjects(Json, "peer_copies", peerCopies(Run), [](const Row &ReportRow) {
    Fields List = fieldsOf(ReportRow);
    List.emplace_back("source_uuid", textValue(ReportRow.Of.Source->Uuid));
    List.emplace_back("destination_uuid",
                      textValue(ReportRow.Of.Destination->Uuid));
    return List;
  });
}

} // namespace

void printJson(const Report &Content, llvm::raw_ostream &Out) {
  const Profile &Run = Content.Run;
  OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("format_version", JsonVersion);
    Json.attribute("by", groupingName(Content.By));
    Json.attribute("filter", textValue(Run.Kept.Options));
    writeFields(Json, fieldsOf(Run));
    Json.attributeArray("notes", [&] {
      for (const std::string &Caveat :
           Content.withPathNotes(caveatsOf(Run, Content.Events)))
        Json.value(textValue(Caveat));
    });
    writeObjects(Json, "gaps", gapsOf(Run), [](const Gap &Missing) {
      return Fields{{"cause", nameOf(Missing.Cause)},
                    {"text", textValue(Missing.Text)}};
    });
    writeProcesses(Json, Content);
    writeObjects(Json, "devices", Run.Devices,
                 [&](const Device &Gpu) { return fieldsOf(Gpu, Run); });
    writeObjects(
        Json, "unfinished", Content.UnfinishedLines,
        [](const UnfinishedLine &Unfinished) { return fieldsOf(Unfinished); });
    writeJob(Json, Run);
    writeRows(Json, Content);
    if (Content.Path)
      writeObjects(Json, "critical_path", Content.Path->Shares,
                   [](const PathShare &Share) { return fieldsOf(Share); });
    EventFields Events;
    const auto WriteEvent = [&](const auto &Event) {
      Json.object([&] { writeFields(Json, Events.of(Event)); });
    };
    if (Content.ListsCalls)
      Json.attributeArray("calls",
                          [&] { Content.Events->forEachCall(WriteEvent); });
    if (Content.ListsWork)
      Json.attributeArray("events",
                          [&] { Content.Events->forEachWork(WriteEvent); });
  });
  Out << '\n';
}

} // namespace gpuinstr
