#include "output/text/LaunchTables.h"

#include "output/FigureText.h"
#include "output/Text.h"
#include "profile/Shape.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

namespace gpuinstr {
namespace {

std::string millisecondsText(uint64_t Ns) {
  std::string Text;
  llvm::raw_string_ostream(Text)
      << llvm::format("%.3f", static_cast<double>(Ns) / 1e6);
  return Text;
}

// CUDA and OpenCL each have their own columns, and a table leaves out those
// that are empty.
using Cells = std::vector<std::string>;
Cells operator+(Cells First, const Cells &Second) {
  llvm::append_range(First, Second);
  return First;
}

Cells streamTitles() { return {"stream", "queue"}; }
Cells streamCells(const Subject &Of) {
  const std::string Id = Of.OnStream ? countText(Of.OnStream->Id) : NoValue;
  return {Of.isOpenCL() ? NoValue : Id, Of.isOpenCL() ? Id : NoValue};
}

std::string nonzeroBytes(Count Bytes) {
  return Bytes > 0U ? bytesText(Bytes) : NoValue;
}

Cells shapeTitles() {
  return {"grid",        "block",      "regs",         "shared",
          "global size", "work-group", "local memory", "private memory"};
}
Cells shapeCells(const Shape &Launch) {
  const Cells None(4, NoValue);
  if (Launch.GlobalSize)
    return None + Cells{extentText(Launch.GlobalSize), extentText(Launch.Block),
                        nonzeroBytes(Launch.SharedBytes),
                        nonzeroBytes(Launch.LocalBytesPerThread)};
  return Cells{extentText(Launch.Grid), extentText(Launch.Block),
               countText(Launch.Registers), bytesText(Launch.SharedBytes)} +
         None;
}

TableRow kernelRow(const Subject &Of, Cells Figures, const Report &Content,
                   const Labels &Words) {
  TableRow Result = rowAbout(Of, std::move(Figures), Words);
  if (Content.By != Grouping::Line)
    Result.Place.clear();
  return Result;
}

TableRow kernelTitles(Cells Figures, const Report &Content) {
  return {std::move(Figures), Content.By == Grouping::Line ? "line" : "",
          "what"};
}

/// Prints nothing if there is no row.
void printListing(const char *Heading, const TableRow &Titles,
                  llvm::raw_ostream &Out,
                  llvm::function_ref<void(RowVisitor)> ForEachRow) {
  TableLayout Layout(Titles);
  bool HasRows = false;
  ForEachRow([&](const TableRow &Row) {
    HasRows = true;
    Layout.measure(Row);
  });
  if (!HasRows)
    return;
  Out << '\n' << Heading << '\n';
  Layout.print(Out, ForEachRow);
}

} // namespace

TableSection launchTable(const Report &Content, const Labels &Words) {
  const auto Columns =
      llvm::make_filter_range(rowFigures(), [](const Figure &Which) {
        return Which.has(option::InLaunchTable);
      });
  Cells Titles;
  for (const Figure &Which : Columns)
    Titles.emplace_back(Which.Title);
  TableSection Table{
      "Kernel launches",
      {kernelTitles(Titles + Cells{"shapes"} + shapeTitles(), Content)}};
  Table.Rows[0].Expendable = {"min", "max", "private memory"};
  for (const Row &Kernel : Content.Rows) {
    const auto &[Of, Sum] = Kernel;
    if (Sum.Launches.empty())
      continue;
    Cells Figures;
    for (const Figure &Which : Columns)
      Figures.push_back(Sum.Timed > 1 ? figureText(Which, Kernel) : NoValue);
    Figures.push_back(Sum.Launches.size() == 1 ? NoValue
                      : Sum.Launches.count({})
                          ? "many"
                          : countText(Sum.Launches.size()));
    if (Sum.Launches.size() > 1)
      Table.Title = "Kernel launches, each with the shape that took most time";
    Table.Rows.push_back(kernelRow(
        Of, Figures + shapeCells(Sum.mainShape()->first), Content, Words));
  }
  return Table;
}

TableSection occupancyTable(const Report &Content, const Labels &Words) {
  TableSection Table{
      "Each thread's local memory",
      {kernelTitles({"occupancy", "limited by", "waves", "local"}, Content)}};
  for (const auto &[Of, Sum] : Content.Rows) {
    if (Sum.Launches.empty() || Of.isOpenCL())
      continue;
    const Shape &Launch = Sum.mainShape()->first;
    Cells Figures(3, NoValue);
    if (const std::optional<Occupancy> &Fit = Launch.Fit) {
      const std::string Limit = limitName(Fit->LimitedBy);
      Figures = {shareText(Fit->Fraction), Limit.empty() ? NoValue : Limit,
                 numberText(Fit->Waves)};
      Table.Title = "Theoretical occupancy, and each thread's local memory";
    }
    Figures.push_back(nonzeroBytes(Launch.LocalBytesPerThread));
    if (Launch.Fit || Launch.LocalBytesPerThread > 0U)
      Table.Rows.push_back(kernelRow(Of, std::move(Figures), Content, Words));
  }
  return Table;
}

void printCalls(const Trace &Events, const Labels &Words,
                llvm::raw_ostream &Out) {
  const size_t LongestName = widthOf(Out) / 4;
  printListing(
      "Calls in order",
      {{"start (ms)", "time", "thread", "bytes"}, "line", "call"}, Out,
      [&](RowVisitor Visit) {
        Events.forEachCall([&](const TimedCall &Made) {
          const Subject &Of = *Made.Of;
          const bool HasOwnName = !Of.Name.empty() && Of.Name != Of.Api;
          const std::string Name = Words.titlesLike(Of)
                                       ? Words.title(Of, LongestName)
                                       : Of.instanceName(Made.Numbers);
          Visit({{millisecondsText(Made.StartNs), durationText(Made.ns()),
                  countText(Made.Id.Thread), nonzeroBytes(Made.Bytes)},
                 Words.place(Of),
                 Of.Api + (HasOwnName ? " " + Name : ""),
                 nullptr,
                 Made.Status ? ": " + errorText(Made.Status, Of.Api) : ""});
        });
      });
}

void printDeviceWork(const Trace &Events, const Labels &Words,
                     llvm::raw_ostream &Out) {
  printListing(
      "GPU operations in order",
      {Cells{"start (ms)", "time"} + streamTitles() + shapeTitles() +
           Cells{"bytes"},
       "line", "what"},
      Out, [&](RowVisitor Visit) {
        // A run has millions of events, but few subjects and shapes.
        const Subject *LastOf = nullptr;
        const Shape *LastLaunch = nullptr;
        TableRow Row;
        Events.forEachWork([&](const TimedWork &Done) {
          if (Done.Of != LastOf || Done.Launch != LastLaunch)
            Row = rowAbout(
                *Done.Of,
                Cells(2) + streamCells(*Done.Of) +
                    shapeCells(Done.Launch ? *Done.Launch : Shape()) + Cells(1),
                Words);
          std::tie(LastOf, LastLaunch) = std::pair(Done.Of, Done.Launch);
          Row.Figures[0] = millisecondsText(Done.StartNs);
          Row.Figures[1] = durationText(Done.ns());
          Row.Figures.back() = nonzeroBytes(Done.Bytes);
          Visit(Row);
        });
      });
}

std::vector<TableRow> unfinishedTable(const Report &Content,
                                      const Labels &Words) {
  std::vector<TableRow> Rows = {
      {Cells{"oldest (ms)", "launches", "process"} + streamTitles(), "line",
       "what"}};
  for (const auto &[Of, Launches, OldestNs] : Content.UnfinishedLines)
    Rows.push_back(rowAbout(
        Of,
        Cells{millisecondsText(OldestNs), countText(Launches),
              Content.Run.Processes.size() > 1 ? std::to_string(Of.In->Pid)
                                               : NoValue} +
            streamCells(Of),
        Words));
  return Rows;
}

} // namespace gpuinstr
