// The figures of a row, at any level of grouping.
#ifndef GPUINSTR_ANALYZER_MODEL_TOTALS_H
#define GPUINSTR_ANALYZER_MODEL_TOTALS_H

#include "gpuinstr/Recording.h"

#include <algorithm>
#include <map>
#include <optional>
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

  static Shape from(const format::ShapeRecord &Record);
  auto key() const {
    return std::tie(Grid, Block, GlobalSize, Registers, SharedBytes,
                    DynamicSharedBytes, LocalBytesPerThread);
  }
  bool operator<(const Shape &Other) const { return key() < Other.key(); }
};

/// Device and managed memory, by what allocated it.
struct HeldMemory {
  /// When its device's use was at its highest, so rows add up to the peak.
  uint64_t BytesAtPeak = 0;
  uint64_t UnfreedBytes = 0;
  format::ManagedActivity Managed{};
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
  /// Device time by gpuinstr_kind.
  std::map<unsigned, uint64_t> DeviceNsByKind;
  /// Launches of each shape; the empty shape stands for those not kept.
  std::map<Shape, uint64_t> Launches;

  std::optional<HeldMemory> Memory;

  void add(const Totals &More);
  /// In GB/s, which is bytes per nanosecond.
  std::optional<double> bandwidth() const;
};

} // namespace gpuinstr

#endif
