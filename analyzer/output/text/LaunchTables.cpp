#include "output/text/LaunchTables.h"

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

std::string streamText(const Subject &Of) {
  return Of.OnStream ? countText(Of.OnStream->Id) : NoValue;
}

TableRow rowOf(const Subject &Of, std::vector<std::string> Figures,
               const Labels &Words) {
  return {std::move(Figures), Words.place(Of), Labels::what(Of),
          Of.Kind == GPUINSTR_KIND_KERNEL};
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

/// If the OpenCL runtime chose the work-group size, only the global size is
/// known, and it is shown in place of the grid.
std::vector<std::string> shapeFigures(const Shape &Launch) {
  return {Launch.Grid || !Launch.GlobalSize
              ? extentText(Launch.Grid)
              : extentText(Launch.GlobalSize) + " items",
          extentText(Launch.Block), countText(Launch.Registers),
          bytesText(Launch.SharedBytes)};
}

std::vector<std::string> resourceFigures(const Shape &Launch) {
  const std::string Local = Launch.LocalBytesPerThread > 0U
                                ? bytesText(Launch.LocalBytesPerThread)
                                : NoValue;
  if (!Launch.Fit)
    return {NoValue, NoValue, NoValue, Local};
  const std::string Limit = limitName(Launch.Fit->LimitedBy);
  return {shareText(Launch.Fit->Fraction), Limit.empty() ? NoValue : Limit,
          numberText(Launch.Fit->Waves), Local};
}

void printCalls(const Trace &Events, const Labels &Words,
                llvm::raw_ostream &Out) {
  printListing(
      "Calls in order",
      {{"start (ms)", "time", "thread", "bytes", "error"}, "line", "call"}, Out,
      [&](RowVisitor Visit) {
        Events.forEachCall([&](const TimedCall &Made) {
          const Subject &Of = *Made.Of;
          const bool HasOwnName = !Of.Name.empty() && Of.Name != Of.Api;
          Visit({{millisecondsText(Made.StartNs), durationText(Made.ns()),
                  countText(Made.Id.Thread),
                  Made.Bytes ? bytesText(Made.Bytes) : NoValue,
                  Made.Status ? std::to_string(Made.Status) : NoValue},
                 Words.place(Of),
                 Of.Api +
                     (HasOwnName ? " " + Of.instanceName(Made.Numbers) : "")});
        });
      });
}

void printDeviceWork(const Trace &Events, const Labels &Words,
                     llvm::raw_ostream &Out) {
  printListing(
      "GPU operations in order",
      {{"start (ms)", "time", "stream", "grid", "block", "regs", "shared",
        "bytes"},
       "line",
       "what"},
      Out, [&](RowVisitor Visit) {
        Events.forEachWork([&](const TimedWork &Done) {
          std::vector<std::string> Figures = {millisecondsText(Done.StartNs),
                                              durationText(Done.ns()),
                                              streamText(*Done.Of)};
          llvm::append_range(
              Figures, shapeFigures(Done.Launch ? *Done.Launch : Shape()));
          Figures.push_back(Done.Bytes ? bytesText(Done.Bytes) : NoValue);
          Visit(rowOf(*Done.Of, std::move(Figures), Words));
        });
      });
}

std::vector<TableRow> unfinishedTable(const Report &Content,
                                      const Labels &Words) {
  std::vector<TableRow> Rows = {
      {{"oldest (ms)", "launches", "process", "stream"}, "line", "what"}};
  for (const auto &[Of, Launches, OldestNs] : Content.UnfinishedLines)
    Rows.push_back(
        rowOf(Of,
              {millisecondsText(OldestNs), countText(Launches),
               Content.Run.Processes.size() > 1 ? std::to_string(Of.In->Pid)
                                                : NoValue,
               streamText(Of)},
              Words));
  return Rows;
}

} // namespace gpuinstr
