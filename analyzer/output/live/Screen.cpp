#include "output/Caveats.h"
#include "output/FigureText.h"
#include "output/live/Live.h"
#include "output/text/Table.h"

#include "llvm/Support/Path.h"

#include <chrono>

namespace gpuinstr {
namespace {

/// Shows a hang. Light mode and a pause do not note the time of every call.
std::string silenceText(const Profile &Run) {
  constexpr uint64_t ShortestNs = 1'000'000'000;
  uint64_t LatestNs = 0;
  for (const Process &Own : Run.Processes) {
    if (!Own.IsRunning)
      continue;
    if (Own.Mode == format::Mode::Light || Own.Recorded->Header.IsStopped)
      return "";
    LatestNs = std::max(LatestNs, Own.Recorded->LastActiveNs);
  }
  const uint64_t Ns =
      minus(std::chrono::steady_clock::now().time_since_epoch() /
                std::chrono::nanoseconds(1),
            LatestNs);
  return Ns < ShortestNs ? "" : ", no GPU call for " + durationText(Ns);
}

std::string stateText(const Profile &Run) {
  size_t Running = 0;
  size_t Stopped = 0;
  for (const Process &Own : Run.Processes) {
    Running += Own.IsRunning;
    Stopped += Own.IsRunning && Own.Recorded->Header.IsStopped;
  }
  if (!Running)
    return "ended";
  return countOf(Running, "process", "processes") + ", " +
         (!Stopped ? "recording" + silenceText(Run)
          : Stopped == Running
              ? "recording is stopped"
              : "recording is stopped in " + countText(Stopped));
}

std::string gpuText(const GpuState &Gpu) {
  const auto Whole = [](double Value) { return countText(wholeNumber(Value)); };
  std::string Text;
  if (Gpu.MultiprocessorHz)
    Text += Whole(*Gpu.MultiprocessorHz / 1e6) + " MHz, ";
  if (Gpu.MemoryHz)
    Text += "memory " + Whole(*Gpu.MemoryHz / 1e6) + " MHz, ";
  if (Gpu.Watts)
    Text += Whole(*Gpu.Watts) +
            (Gpu.LimitWatts ? " of " + Whole(*Gpu.LimitWatts) : "") + " W, ";
  if (Gpu.Celsius)
    Text += Whole(*Gpu.Celsius) + " C, ";
  if (!Gpu.IsPowerLimited)
    return Text + (Text.empty() ? "its clocks, power and throttling are unknown"
                                : "its throttling is unknown");
  return Text + (Gpu.IsHeatLimited == true ? "throttled by heat"
                 : *Gpu.IsPowerLimited     ? "throttled by its power limit"
                                           : "not throttled");
}

TableRow rowOf(const LinePace &Own, const Pace &All, const Labels &Words) {
  const Counted &Lately = Own.Lately;
  const Totals &Sum = Own.Line.Sum;
  const auto PerSecond = [&](uint64_t Amount) {
    return static_cast<double>(Amount) * 1e9 /
           std::max<double>(All.PeriodNs, 1);
  };
  return rowAbout(
      Own.Line.Of,
      {Sum.DeviceNs ? timeText(Lately.DeviceNs, Sum.DeviceIsEstimate) : NoValue,
       Sum.DeviceNs ? percentText(Lately.DeviceNs, All.DeviceNsLately)
                    : NoValue,
       Lately.Calls ? numberText(PerSecond(Lately.Calls)) : "0",
       Lately.DeviceCalls ? durationText(Lately.DeviceNs / Lately.DeviceCalls)
                          : NoValue,
       Sum.HostNs ? timeText(Lately.HostNs, Sum.HostIsEstimate) : NoValue,
       figureText(FigureId::DeviceNs, Own.Line), errorBarText(Sum)},
      Words);
}

} // namespace

void printScreen(const LiveReport &Content, size_t Top,
                 llvm::raw_ostream &Out) {
  const auto &[Run, Lately, Gpus] = Content;
  const Labels Words(Run);
  printWrapped(Out, "",
               llvm::sys::path::filename(Run.Processes.front().Program).str() +
                   ", " + durationText(Run.WallNs) + ", " + stateText(Run));
  for (const GpuState &Gpu : Gpus)
    printWrapped(Out, "", Words.device(Gpu.Of) + ": " + gpuText(Gpu));
  for (const Gap &Missing : Run.Gaps)
    printWrapped(Out, "Incomplete: ", Missing.Text + ".");
  TableSection Table{(Lately.IsFirst ? "In the first " : "In the last ") +
                         durationText(Lately.PeriodNs),
                     {{{"GPU time", "share", "calls/s", "mean", "host time",
                        "GPU so far", "error"},
                       "line",
                       "what"}}};
  Table.Rows[0].Expendable = {"GPU so far", "error", "mean", "host time"};
  for (const LinePace &Own : Lately.Lines)
    Table.Rows.push_back(rowOf(Own, Lately, Words));
  printSection(Out, std::move(Table), Top);
}

} // namespace gpuinstr
