// The figures of a row, at any level of grouping.
#ifndef GPUINSTR_ANALYZER_MODEL_TOTALS_H
#define GPUINSTR_ANALYZER_MODEL_TOTALS_H

#include "contract/RecordingLayout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>

namespace gpuinstr {

using Count = std::optional<uint64_t>;
using Extent = std::array<uint64_t, 3>;

struct Durations {
  Count Sum;
  Count Min;
  Count Max;

  void add(const Durations &More);
};

/// The most warps of a launch that a multiprocessor can hold at once.
struct Occupancy {
  enum class Limit : uint8_t {
    None,
    BlockSize,
    Blocks,
    Registers,
    SharedMemory
  };

  /// Of the most that it can hold of any launch.
  double Fraction;
  Limit LimitedBy;
  uint64_t BlocksPerUnit;
  /// How many times over the grid fills the device.
  double Waves;

  bool operator<(const Occupancy &Other) const {
    return std::tie(Fraction, LimitedBy, BlocksPerUnit, Waves) <
           std::tie(Other.Fraction, Other.LimitedBy, Other.BlocksPerUnit,
                    Other.Waves);
  }
};

/// How a kernel was launched.
struct Shape {
  /// In blocks or work-groups.
  std::optional<Extent> Grid;
  std::optional<Extent> Block;
  /// OpenCL's, in work-items.
  std::optional<Extent> GlobalSize;
  Count Registers;
  /// Static and dynamic together.
  Count SharedBytes;
  Count DynamicSharedBytes;
  Count LocalBytesPerThread;
  std::optional<Occupancy> Fit;

  static Shape from(const format::ShapeRecord &Record);
  auto key() const {
    return std::tie(Grid, Block, GlobalSize, Registers, SharedBytes,
                    DynamicSharedBytes, LocalBytesPerThread, Fit);
  }
  bool operator<(const Shape &Other) const { return key() < Other.key(); }
};

/// Rounded, and kept within what the type can hold.
uint64_t wholeNumber(double Value);
uint64_t volume(const Extent &Size);

struct LaunchTotals {
  uint64_t Count = 0;
  uint64_t DeviceNs = 0;
};

/// One counter's values, over the launches that it was collected from.
struct CounterValues {
  std::string Unit;
  uint64_t Samples = 0;
  double Sum = 0;
  double Min = 0;
  double Max = 0;

  void add(const CounterValues &More);
  double mean() const { return Sum / std::max<double>(Samples, 1); }
};

struct Location;

/// Hardware counters, by the names in Metrics.def and Metrics.h.
struct Counters {
  using Sums = std::map<std::string, double, std::less<>>;

  std::map<std::string, CounterValues, std::less<>> Whole;
  /// By line of device code.
  std::map<const Location *, Sums> Lines;

  void add(const Counters &More);
  /// For each launch.
  std::optional<double> mean(std::string_view Name) const;
  /// Likewise; 0 for a counter that the line lacks.
  double mean(const Sums &Line, std::string_view Name) const;
};

/// Device and managed memory, by what allocated it.
struct HeldMemory {
  /// When its device's use was at its highest, so rows add up to the peak.
  uint64_t BytesAtPeak = 0;
  uint64_t UnfreedBytes = 0;
  format::ManagedActivity Managed{};
};

struct Traffic {
  uint64_t Messages = 0;
  uint64_t Bytes = 0;

  void add(const Traffic &More) {
    Messages += More.Messages;
    Bytes += More.Bytes;
  }
};

/// A time over all ranks; one without the line has 0.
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

struct Totals {
  uint64_t Calls = 0;
  uint64_t Failed = 0;
  /// Calls that added a graph node. Its replays are in Calls, and these are
  /// not.
  uint64_t Captured = 0;
  uint64_t Timed = 0;
  /// Calls that should have a device time, and have none.
  uint64_t Untimed = 0;
  /// Launches that gave counters in place of times, on the host too.
  uint64_t Profiled = 0;
  std::optional<int64_t> LastError;
  Durations Host;
  /// Host time was shared out among names by their numbers of calls.
  bool HostIsEstimate = false;
  Durations Device;
  /// Device.Sum is scaled up from the timed calls, to this many more.
  uint64_t Inferred = 0;
  bool DeviceIsEstimate = false;
  Count Bytes;
  /// Bytes and device time of the same work, for a true bandwidth.
  uint64_t TimedBytes = 0;
  uint64_t TimedBytesNs = 0;
  /// The part of those with host memory that is not pinned.
  uint64_t PageableBytes = 0;
  uint64_t PageableNs = 0;
  /// From OpenCL commands' being queued to their start.
  Count QueuedNs;
  /// Device time by gpuinstr_kind.
  std::map<unsigned, uint64_t> DeviceNsByKind;
  /// Launches of each shape; the empty shape stands for those not kept.
  std::map<Shape, LaunchTotals> Launches;
  Counters Counted;

  std::optional<HeldMemory> Memory;

  /// The part of copies between devices that went through the host.
  uint64_t StagedBytes = 0;
  uint64_t StagedNs = 0;
  /// The part of Host that was in MPI or NCCL.
  Count MpiNs;
  /// By the peer's rank; -1 for peers that are not known.
  std::map<int64_t, Traffic> Sent;
  std::map<int64_t, Traffic> Received;
  bool HasHostBuffer = false;
  bool HasDeviceBuffer = false;

  /// These three come with grouping, in a run of several ranks.
  std::map<int64_t, RankTimes> ByRank;
  std::optional<Spread> DeviceSpread;
  std::optional<Spread> HostSpread;

  void add(const Totals &More);
  /// In GB/s, which is bytes per nanosecond.
  std::optional<double> bandwidth() const;
  /// Null with no launches.
  const Shape *commonestShape() const;
};

} // namespace gpuinstr

#endif
