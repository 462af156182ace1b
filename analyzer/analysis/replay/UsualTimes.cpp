#include "analysis/replay/UsualTimes.h"

namespace gpuinstr {
namespace {

void takeMedian(std::vector<uint64_t> &Values, int64_t &Into) {
  if (Values.empty())
    return;
  // The lower one of two, because a first launch is slow.
  const auto Middle =
      Values.begin() + static_cast<ptrdiff_t>((Values.size() - 1) / 2);
  std::nth_element(Values.begin(), Middle, Values.end());
  Into = static_cast<int64_t>(std::min(*Middle, SlackNs));
}

} // namespace

std::vector<UsualTimes> findUsualTimes(const Steps &Run) {
  struct Samples {
    std::vector<uint64_t> Calls, Latencies, Gaps, GraphGaps;
  };
  std::vector<Samples> ByProcess(Run.Processes.size());
  for (const Step &Own : Run.All) {
    if (!Own.IsWork || Own.IsCounted || Own.Previous == NoStep ||
        Own.Of->Kind != GPUINSTR_KIND_KERNEL)
      continue;
    Samples &Into = ByProcess[Run.processOf(Own)];
    const Step &Call = Run.All[Own.Previous];
    const bool IsNode = Call.Of->Kind == GPUINSTR_KIND_GRAPH;
    const uint64_t FreeNs =
        Own.Awaited == NoStep ? 0 : Run.All[Own.Awaited].EndNs;
    // A call that is far ahead of its work may have waited for room.
    if (!IsNode && Into.Calls.size() < 256)
      Into.Calls.push_back(Call.ns());
    if (FreeNs <= Call.StartNs)
      Into.Latencies.push_back(minus(Own.StartNs, Call.StartNs));
    else if (FreeNs > Call.EndNs + Call.ns())
      (IsNode ? Into.GraphGaps : Into.Gaps)
          .push_back(minus(Own.StartNs, FreeNs));
  }
  std::vector<UsualTimes> All(ByProcess.size());
  for (auto [Times, Own] : llvm::zip(All, ByProcess)) {
    takeMedian(Own.Calls, Times.LaunchCallNs);
    takeMedian(Own.Latencies, Times.LatencyNs);
    takeMedian(Own.Gaps, Times.GapNs);
    Times.GraphGapNs = std::min(Times.GraphGapNs, Times.GapNs);
    takeMedian(Own.GraphGaps, Times.GraphGapNs);
  }
  return All;
}

bool followsCounting(const Steps &Run, const Step &Call) {
  constexpr unsigned ColdCalls = 3;
  StepId Before = Call.Previous;
  for (unsigned Back = 0; Back < ColdCalls && Before != NoStep; ++Back) {
    if (Run.All[Before].IsCounted)
      return true;
    Before = Run.All[Before].Previous;
  }
  return false;
}

llvm::DenseMap<const Subject *, WarmTimes> findWarmTimes(const Steps &Run) {
  llvm::DenseMap<const Subject *, WarmTimes> Found;
  for (const Step &Own : Run.All) {
    if (Own.IsWork || Own.Previous == NoStep ||
        Run.Processes[Run.processOf(Own)].Collections.empty())
      continue;
    WarmTimes &Least = Found[Own.Of];
    Least.HostCodeNs = std::min<int64_t>(
        Least.HostCodeNs,
        static_cast<int64_t>(minus(Own.StartNs, Run.All[Own.Previous].EndNs)));
    Least.CallNs = std::min(Least.CallNs, static_cast<int64_t>(Own.ns()));
  }
  return Found;
}

PinnedRate pinnedRate(const Profile &Run, const Subject &Copy) {
  // The time of a smaller copy is mostly fixed overhead.
  constexpr uint64_t LargeBytes = 1 << 20;
  // PCIe 3 with 16 lanes is the slowest link in common use.
  constexpr double AssumedLink = 15.75;
  // The rest of a link's bandwidth goes on its packets' headers.
  constexpr double UsefulShare = 0.8;
  Totals Pinned;
  // OpenCL does not say whether memory is pinned.
  for (const auto &[Of, Sum] : Run.Rows)
    if (!Of.isOpenCL() && Of.crossesLink() && Of.OnDevice == Copy.OnDevice &&
        Of.Means.Direction == Copy.Means.Direction && !Sum.PageableBytes &&
        Sum.Timed && Sum.TimedBytes / Sum.Timed >= LargeBytes)
      Pinned.add(Sum);
  if (const std::optional<double> Rate = Pinned.bandwidth())
    return {*Rate, PinnedRate::Source::Measured};
  if (const uint64_t Link =
          Copy.OnDevice ? Copy.OnDevice->Limits.LinkBytesPerSecond : 0)
    return {UsefulShare * static_cast<double>(Link) / 1e9,
            PinnedRate::Source::Link};
  return {UsefulShare * AssumedLink, PinnedRate::Source::Assumed};
}

} // namespace gpuinstr
