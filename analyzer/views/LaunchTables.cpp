#include "views/LaunchTables.h"

#include "model/Occupancy.h"
#include "views/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

namespace gpuinstr {
namespace {

std::string millisecondsText(int64_t Ns) {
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

} // namespace

/// Where OpenCL chose the work-groups, the global size is all that is known.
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

void printCalls(const std::vector<TimedCall> &Calls, const Labels &Words,
                llvm::raw_ostream &Out) {
  if (Calls.empty())
    return;
  Out << "\nCalls in order\n";
  printTable(Out, Calls.size() + 1, [&](size_t Index) -> TableRow {
    if (Index == 0)
      return {
          {"start (ms)", "time", "thread", "bytes", "error"}, "line", "call"};
    const auto &[Of, StartNs, DurationNs, Bytes, Status, Thread] =
        Calls[Index - 1];
    const bool HasOwnName = !Of->Name.empty() && Of->Name != Of->Api;
    return {{millisecondsText(StartNs), durationText(DurationNs),
             countText(Thread), Bytes ? bytesText(Bytes) : NoValue,
             Status ? std::to_string(Status) : NoValue},
            Words.place(*Of),
            Of->Api + (HasOwnName ? " " + Of->Name : "")};
  });
}

void printTimeline(const std::vector<TimedWork> &Timeline, const Labels &Words,
                   llvm::raw_ostream &Out) {
  if (Timeline.empty())
    return;
  Out << "\nGPU operations in order\n";
  printTable(Out, Timeline.size() + 1, [&](size_t Index) -> TableRow {
    if (Index == 0)
      return {{"start (ms)", "time", "stream", "grid", "block", "regs",
               "shared", "bytes"},
              "line",
              "what"};
    const TimedWork &Next = Timeline[Index - 1];
    std::vector<std::string> Figures = {millisecondsText(Next.StartNs),
                                        durationText(Next.DurationNs),
                                        streamText(*Next.Of)};
    llvm::append_range(Figures, shapeFigures(Shape::from(*Next.Launch)));
    Figures.push_back(Next.Bytes ? bytesText(Next.Bytes) : NoValue);
    return rowOf(*Next.Of, std::move(Figures), Words);
  });
}

std::vector<TableRow> suspectTable(const Profile &Run, const Labels &Words) {
  std::vector<TableRow> Rows = {
      {{"oldest (ms)", "launches", "process", "stream"}, "line", "what"}};
  for (const auto &[Of, Launches, OldestNs] : Run.Suspects)
    Rows.push_back(rowOf(
        Of,
        {millisecondsText(static_cast<int64_t>(OldestNs)), countText(Launches),
         Run.Processes.size() > 1 ? std::to_string(Of.In->Pid) : NoValue,
         streamText(Of)},
        Words));
  return Rows;
}

} // namespace gpuinstr
