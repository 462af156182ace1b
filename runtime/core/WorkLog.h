// Records device work as it finishes: totals, events and busy time.
#ifndef GPUINSTR_RUNTIME_CORE_WORKLOG_H
#define GPUINSTR_RUNTIME_CORE_WORKLOG_H

#include "core/BusyTime.h"
#include "core/Catalog.h"
#include "core/EventWriter.h"

#include <optional>

namespace gpuinstr {

/// Joins finished work to the call that issued it.
struct CallId {
  uint32_t Operation = 0;
  uint32_t Thread = 0;
  uint64_t Sequence = 0;
};

struct Work {
  CallId Call;
  uint16_t Kind = 0;
  uint32_t Name = 0;
  /// Of a copy that has a Name.
  uint8_t Direction = GPUINSTR_DIRECTION_NONE;
  uint32_t Stream = 0;
  format::DeviceRecord *Device = nullptr;
  /// With CountsAsCall: the range of the call that launched the graph.
  uint32_t Range = 0;
  uint16_t Flags = 0;
  /// A further piece of a call that is already counted as timed.
  bool Continues = false;
  bool Timed = false;
  /// How many calls it stands for.
  uint32_t Weight = 1;
  /// Set if a burst sampled it: the operation that was sampled, the burst's
  /// group, and whether that call has had other work already.
  uint32_t Issuer = 0;
  uint8_t Group = 0;
  bool FollowsOtherWork = false;
  /// As in format::SamplesRecord.
  uint16_t TimerDoubtNs = 0;
  /// On the device's clock.
  uint64_t StartNs = 0;
  uint64_t EndNs = 0;
  /// Added to a device time, gives the host's.
  uint64_t ClockOffsetNs = 0;
  uint64_t QueuedNs = 0;
  uint64_t Bytes = 0;
  format::Route Between{};
  /// CUPTI's id of the graph node that it is a replay of, or 0.
  uint64_t GraphNode = 0;
  std::optional<format::ShapeRecord> Shape;
};

class WorkLog {
public:
  WorkLog(RecordingFile &File, Catalog &Names)
      : File(File), Names(Names), Writer(File),
        Events(
            File, 0,
            File.header().Losses[static_cast<size_t>(format::Loss::Events)]) {}

  void add(const std::vector<Work> &Batch);
  /// The program was held up, to collect counters. Counted is the launch that
  /// gave them in place of its time, if there is one.
  void addCollection(uint64_t StartNs, uint64_t EndNs,
                     const std::optional<Work> &Counted);
  /// 0 if there is no room for the shape.
  uint32_t defineShape(const Work &Launch);
  const std::atomic<uint64_t> &collectionNs() const { return CollectionNs; }

private:
  struct DeviceLoad {
    BusyTime Busy;
    std::vector<BusyTime::Interval> Batch;
  };

  void addOne(const Work &Done);
  void addSample(const Work &Done, const format::WorkTotalsRecord &Sum);
  uint32_t shapeId(const Work &Done);
  format::WorkTotalsRecord *totalsFor(const Work &Done, uint32_t Shape);

  RecordingFile &File;
  Catalog &Names;
  std::atomic<uint64_t> CollectionNs{0};
  std::mutex Lock;
  RecordWriter Writer;
  EventWriter Events;
  std::unordered_map<uint64_t, uint32_t> Shapes;
  std::unordered_map<uint64_t, format::WorkTotalsRecord *> Totals;
  std::unordered_map<uint32_t, format::SamplesRecord *> SamplesByTotals;
  std::unordered_map<uint32_t, uint32_t> TotalsPerOperation;
  std::unordered_map<format::DeviceRecord *, DeviceLoad> Devices;
};

} // namespace gpuinstr

#endif
