#include "output/WhatIfReport.h"

#include "output/Caveats.h"
#include "output/Fields.h"
#include "output/Text.h"
#include "output/text/Table.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

std::string changeText(const Supposition &Own) {
  const std::string Lines = llvm::join(Own.Lines, " and ");
  const std::string Factor =
      (Own.Factor == static_cast<double>(wholeNumber(Own.Factor))
           ? countText(wholeNumber(Own.Factor))
           : numberText(Own.Factor));
  switch (Own.Is) {
  case Change::Kind::Faster:
    return Lines + " " + Factor + " times as fast";
  case Change::Kind::FasterHostCode:
    return "the host code after " + Lines + " " + Factor + " times as fast";
  case Change::Kind::Pinned:
    return "the copies at " + Lines + " pinned";
  case Change::Kind::Overlapped:
    return "the copies at " + Lines + " overlapped, in " + Factor + " pieces";
  case Change::Kind::AsGraph:
    return Lines + " as a graph";
  default:
    return Lines + " gone";
  }
}

std::string savingText(uint64_t BeforeNs, uint64_t AfterNs) {
  return AfterNs > BeforeNs ? "-" + durationText(AfterNs - BeforeNs)
                            : durationText(BeforeNs - AfterNs);
}

std::vector<std::string> replayNotes(const WhatIf &Result,
                                     const Trace &Events) {
  const Profile &Run = Events.profile();
  std::vector<std::string> Notes;
  if (Run.Overall.Profiled)
    Notes.emplace_back("the replay leaves out the time that went on counters");
  if (Run.isBlind() || Run.LostEvents ||
      llvm::any_of(Run.Processes, [](const Process &Own) {
        return Own.Mode != format::Mode::Trace;
      }))
    Notes.emplace_back(
        "some events are missing, and the replay takes their time as fixed; "
        "record with GPUINSTR_MODE=trace, and a large enough "
        "GPUINSTR_TRACE_LIMIT");
  if (llvm::any_of(Run.Recordings, [](const Recording &Own) {
        return Own.keptFromNs() || !Own.Pauses.empty();
      }))
    Notes.emplace_back(
        "the change is replayed only where there are events, and "
        "the rest of the run is taken to stay as it was");
  if (llvm::any_of(Run.Rows, [](const Row &Own) {
        return Own.Of.Means.has(Trait::WaitsAreUnknown);
      }))
    Notes.emplace_back(
        "the events that some calls waited for are unknown, so "
        "the replay guesses them; rebuild the program and record "
        "it again");
  if (llvm::any_of(Result.Changes, [](const Supposition &Own) {
        return Own.Is == Change::Kind::AsGraph;
      }))
    Notes.emplace_back(
        "a graph, or an OpenCL command buffer, also drops the waits and the "
        "host "
        "code between its calls; that is right only if they are not needed");
  for (const Supposition &Own : Result.Changes)
    if (Own.WallNs >= Result.UnchangedNs && Own.Factor >= 1)
      Notes.push_back("nothing is saved with " + changeText(Own) +
                      "; 'gpuinstr report --critical-path' shows what the run "
                      "waits for");
  llvm::append_range(Notes, caveatsOf(Run, &Events));
  return Notes;
}

} // namespace

void printWhatIfText(const WhatIf &Result, const Trace &Events,
                     llvm::raw_ostream &Out) {
  const uint64_t BeforeNs = Result.UnchangedNs;
  std::vector<TableRow> Rows = {
      {{"wall time", "saves", "speedup", "changed"}, "", "if"},
      {{durationText(Result.RecordedNs), "", "", ""}, "", "as recorded"},
      {{durationText(BeforeNs), "", "", ""}, "", "replayed with no change"}};
  const auto Add = [&](uint64_t Ns, Count Changed, const std::string &What) {
    Rows.push_back(
        {{durationText(Ns), savingText(BeforeNs, Ns),
          numberText(static_cast<double>(BeforeNs) / std::max<double>(Ns, 1)) +
              "x",
          Changed ? countText(Changed) : ""},
         "",
         What});
  };
  for (const Supposition &Own : Result.Changes)
    Add(Own.WallNs, Own.Changed, changeText(Own));
  if (Result.Changes.size() > 1)
    Add(Result.PredictedNs, {}, "all of these");
  printTable(Out, Rows);
  const std::vector<std::string> Notes = replayNotes(Result, Events);
  if (!Notes.empty())
    Out << '\n';
  for (const std::string &Note : Notes)
    printWrapped(Out, "Note: ", Note + ".");
}

void printWhatIfJson(const WhatIf &Result, const Trace &Events,
                     llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    writeFields(Json, {{"format_version", 1},
                       {"recorded_wall_ns", Result.RecordedNs},
                       {"replayed_wall_ns", Result.UnchangedNs},
                       {"predicted_wall_ns", Result.PredictedNs}});
    Json.attributeArray("changes", [&] {
      for (const Supposition &Own : Result.Changes)
        Json.value(objectOf({{"change", textValue(changeText(Own))},
                             {"changed", Own.Changed},
                             {"predicted_wall_ns", Own.WallNs}}));
    });
    Json.attributeArray("notes", [&] {
      for (const std::string &Note : replayNotes(Result, Events))
        Json.value(textValue(Note));
    });
  });
  Out << '\n';
}

} // namespace gpuinstr
