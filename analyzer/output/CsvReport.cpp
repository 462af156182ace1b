#include "contract/Metrics.h"
#include "output/Fields.h"
#include "output/Report.h"
#include "output/Text.h"
#include "output/text/CounterText.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

void writeText(llvm::raw_ostream &Out, llvm::StringRef Given) {
  std::string Text = printable(Given);
  // A spreadsheet would run text that starts with one of these characters as a
  // formula.
  if (llvm::StringRef(Text).ltrim().find_first_of("=+-@") == 0)
    Text.insert(0, "'");
  // Some spreadsheets split at semicolons too.
  if (Text.find_first_of(",;\"") == std::string::npos) {
    Out << Text;
    return;
  }
  Out << '"';
  for (const char C : Text)
    Out << (C == '"' ? "\"" : "") << C;
  Out << '"';
}

void writeValue(llvm::raw_ostream &Out, const llvm::json::Value &Value) {
  if (const auto Text = Value.getAsString()) {
    writeText(Out, *Text);
  } else if (const llvm::json::Array *Extent = Value.getAsArray()) {
    llvm::interleave(*Extent, Out, "x");
  } else if (!Value.getAsNull()) {
    Out << Value;
  }
}

void writeLine(llvm::raw_ostream &Out, const Fields &List, bool Titles) {
  llvm::interleave(
      List, Out,
      [&](const auto &Field) {
        if (Titles)
          writeText(Out, Field.first);
        else
          writeValue(Out, Field.second);
      },
      ",");
  Out << '\n';
}

llvm::json::Value pathText(const Row &ReportRow) {
  std::vector<std::string> Places;
  if (ReportRow.Of.From)
    for (const Location &Place : ReportRow.Of.From->Path)
      Places.push_back(Place.Line
                           ? Place.File + ":" + std::to_string(Place.Line)
                           : Place.Module);
  return textValue(llvm::join(Places, " > "));
}

} // namespace

void printCsv(const Report &Content, llvm::raw_ostream &Out) {
  const Subject Nothing;
  EventFields Events;
  const auto WriteEvent = [&](const auto &Event) {
    writeLine(Out, Events.of(Event), false);
  };
  if (Content.ListsCalls) {
    writeLine(Out, Events.of(TimedCall{{}, &Nothing, {}, 0, 0, 0, 0}), true);
    return Content.Events->forEachCall(WriteEvent);
  }
  if (Content.ListsWork) {
    writeLine(Out, Events.of(TimedWork{{}, &Nothing, {}, nullptr, 0, false, 0}),
              true);
    return Content.Events->forEachWork(WriteEvent);
  }
  if (Content.Path) {
    writeLine(Out,
              fieldsOf(PathShare{PathShare::Kind::Unknown, nullptr, nullptr}),
              true);
    for (const PathShare &Share : Content.Path->Shares)
      writeLine(Out, fieldsOf(Share), false);
    return;
  }
  if (Content.Tree) {
    const FunctionTree Tree = buildTree(Content.Run, *Content.Tree);
    for (size_t Index = 0; Index < Tree.Nodes.size(); ++Index)
      writeLine(Out, fieldsOf(Tree, Index), Index == 0);
    return;
  }
  const Counters Columns = Content.Run.Overall.allCounters();
  const auto WithCounters = [&](const Row &ReportRow) {
    Fields List = fieldsOf(ReportRow);
    // The figures that the first release lacked go last, so that scripts still
    // find the path and the counters in the same columns.
    const size_t Figures = List.size();
    const auto FirstAdded =
        &figure(FigureId::DeviceCalls) - rowFigures().data();
    if (Content.By == Grouping::Path)
      List.emplace_back("path", pathText(ReportRow));
    const CounterSet Own =
        showsCounters(ReportRow) ? ReportRow.Sum.mainCounters() : CounterSet();
    for (const auto &[Name, Values] : Columns.Whole)
      List.emplace_back(Name, Own.mean(Name));
    std::rotate(List.begin() + FirstAdded, List.begin() + Figures, List.end());
    if (Columns.mean(metrics::inside::PtxInstructions)) {
      List.emplace_back("counter_source", Own.Whole.empty()
                                              ? nullptr
                                              : textValue(Own.sourceName()));
      List.emplace_back("counters_are_estimates",
                        Own.Whole.empty()
                            ? nullptr
                            : llvm::json::Value(Own.IsFromSomeBlocks));
    }
    return List;
  };
  writeLine(Out, WithCounters({}), true);
  for (const Row &ReportRow : Content.Rows)
    writeLine(Out, WithCounters(ReportRow), false);
}

} // namespace gpuinstr
