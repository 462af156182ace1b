// The sums behind a row's figures, at any level of grouping.
#ifndef GPUINSTR_ANALYZER_PROFILE_TOTALS_H
#define GPUINSTR_ANALYZER_PROFILE_TOTALS_H

#include "profile/Counters.h"
#include "profile/Subject.h"

namespace gpuinstr {

/// Rounds to the nearest whole number, clamped to between 0 and 10^18.
uint64_t wholeNumber(double Value);

struct LaunchTotals {
  uint64_t Count = 0;
  uint64_t DeviceNs = 0;
};

struct Traffic {
  uint64_t Messages = 0;
  uint64_t Bytes = 0;

  void add(const Traffic &More) {
    Messages += More.Messages;
    Bytes += More.Bytes;
  }
};

/// How a time is spread over the ranks. A rank that lacks the row counts as 0.
struct Spread {
  uint64_t MinNs;
  uint64_t MeanNs;
  uint64_t MaxNs;
  int64_t SlowestRank;
};

struct RankTimes {
  uint64_t DeviceNs = 0;
  uint64_t HostNs = 0;
};

/// How far off an estimate of light mode may be. It adds up as the estimates
/// do.
struct Uncertainty {
  /// What each group of samples has added to the estimate, or taken from it,
  /// scaled so that the root of the sum of squares bounds 95% of the errors.
  format::SampleGroups GroupNs{};
  /// A bound on the errors that the groups cannot show.
  double OtherNs = 0;
  /// The first release recorded no groups.
  bool IsUnknown = false;

  void add(const Uncertainty &More);
  Count ns() const;
};

struct Totals {
  // Calls, HostNs, DeviceNs, Bytes and the other stored figures.
#define STORED(Member, Type, ...) Type Member = {};
#define DERIVED(...)
#define DESCRIBES(...)
#include "profile/Figures.def"

  /// The number of calls whose estimated time DeviceNs includes: those that
  /// gave counters, or that light mode did not sample.
  uint64_t Inferred = 0;
  /// Light mode timed only samples.
  bool IsSampled = false;
  Uncertainty Doubt;
  /// The bytes and device time of the copies for which both are known, so that
  /// their ratio is a true bandwidth.
  uint64_t TimedBytes = 0;
  uint64_t TimedBytesNs = 0;
  /// The device time of PageableBytes, and of StagedBytes.
  uint64_t PageableNs = 0;
  uint64_t StagedNs = 0;
  /// Device time by gpuinstr_kind.
  std::map<unsigned, uint64_t> DeviceNsByKind;
  /// The number of device times in each bucket that has any; see
  /// format::HistogramBuckets.
  std::map<unsigned, uint64_t> DeviceHistogram;
  /// Each call's time. These are empty unless the events have been counted.
  Durations DeviceTimes;
  Durations HostTimes;
  /// The empty shape stands for the launches whose shapes were not kept.
  std::map<Shape, LaunchTotals> Launches;
  CounterSets Counted;
  /// Traffic keyed by the peer's rank, which is -1 if it is unknown.
  std::map<int64_t, Traffic> Sent;
  std::map<int64_t, Traffic> Received;
  bool HasHostBuffer = false;
  bool HasDeviceBuffer = false;

  /// groupRows fills in these three, for a run with several ranks.
  std::map<int64_t, RankTimes> ByRank;
  std::optional<Spread> DeviceSpread;
  std::optional<Spread> HostSpread;

  void add(const Totals &More);
  /// Clears the figures that have the option OfOwnCalls.
  void clearOwnCalls();

  /// Whether DeviceTimes, or HostTimes, covers all the calls.
  bool knowsEachDeviceTime() const {
    return Timed && DeviceTimes.count() == Timed;
  }
  bool knowsEachHostTime() const { return Calls && HostTimes.count() == Calls; }
  /// In GB/s, which is bytes per nanosecond.
  std::optional<double> bandwidth() const;
  /// The number of calls whose time DeviceNs includes.
  uint64_t deviceCalls() const { return Timed + Inferred; }
  /// Launches that gave counters have no host time. Multiply a host time by
  /// this factor to estimate it with those launches included.
  double scaleForProfiled() const;
  /// The counters of the launches that hold the most time; empty without any.
  CounterSet mainCounters() const;
  /// Estimates a counter's sum over all launches, each size from its own
  /// counters. A size that has none adds nothing.
  double counterTotal(std::string_view Name) const;
  /// All sets' counters in one, for their names and extremes.
  Counters allCounters() const;
  /// Whether at most 1% of the device work lacks a time. Lost counts calls and
  /// work that are in no total.
  bool hasEnoughDeviceTimes(uint64_t Lost) const;
  /// The shape that took the most time, with its totals; null without launches.
  const std::pair<const Shape, LaunchTotals> *mainShape() const;
};

/// The few totals that the nodes of a tree need.
struct Cost {
  uint64_t Calls = 0;
  uint64_t DeviceNs = 0;
  uint64_t HostNs = 0;
  bool DeviceIsEstimate = false;
  bool HostIsEstimate = false;

  void add(const Totals &Sum) {
    add(Cost{Sum.Calls, Sum.DeviceNs.value_or(0), Sum.HostNs.value_or(0),
             Sum.DeviceIsEstimate, Sum.HostIsEstimate});
  }
  void add(const Cost &More);
  auto order() const { return std::pair(DeviceNs, HostNs); }
};

struct Row {
  Subject Of;
  Totals Sum;
};

} // namespace gpuinstr

#endif
