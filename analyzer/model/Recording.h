// One process's recording, as its file holds it. The file may be cut, damaged,
// or still growing: what is whole is kept, and Damage says what is not.
#ifndef GPUINSTR_ANALYZER_MODEL_RECORDING_H
#define GPUINSTR_ANALYZER_MODEL_RECORDING_H

#include "contract/RecordingLayout.h"
#include "model/Stored.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <optional>

namespace gpuinstr {

/// Figures from a file that is damaged, or still changing, need not agree.
inline uint64_t minus(uint64_t A, uint64_t B) { return A - std::min(A, B); }

template <typename Value> class ById : public std::map<uint32_t, Value> {
public:
  /// An id that is 0, or whose record is lost, gives an empty value.
  const Value &get(uint64_t Id) const {
    static const Value Empty{};
    const auto Found =
        Id > UINT32_MAX ? this->end() : this->find(static_cast<uint32_t>(Id));
    return Found == this->end() ? Empty : Found->second;
  }
};

struct Site {
  std::string Api;
  /// As the compiler was given it; empty for a call that had no probe.
  std::string File;
  std::string Directory;
  unsigned Line = 0;
  std::string Function;
  /// Set in a system or toolkit header.
  std::optional<std::string> LibraryFolder;
  std::string AddressTaken;
  bool IsTailCall = false;
  /// Of File as it was compiled; hex digits.
  std::string SourceHash;
};

/// Where a clock that drifts has to be set forward.
struct ClockSteps {
  struct Step {
    uint64_t AtNs;
    /// With all the steps before it.
    uint64_t AddedNs;
  };
  /// In order.
  std::vector<Step> List;

  uint64_t apply(uint64_t Ns) const {
    const auto After = llvm::partition_point(
        List, [&](const Step &S) { return S.AtNs <= Ns; });
    return After == List.begin() ? Ns : Ns + std::prev(After)->AddedNs;
  }
};

struct Recording {
  /// The used part of its body.
  struct Chunk {
    uint64_t Offset;
    uint32_t Size;
    uint32_t Thread;
    uint32_t Kind;

    bool holdsEvents() const {
      return Kind == static_cast<uint32_t>(format::ChunkKind::Events);
    }
  };

  Stored Place;
  format::FileHeader Header{};
  ById<std::string> Strings;
  ById<Site> Sites;
  ById<std::vector<uint64_t>> Paths;
  ById<format::ModuleRecord> Modules;
  ById<format::DeviceRecord> Devices;
  ById<format::StreamRecord> Streams;
  ById<format::OperationRecord> Operations;
  ById<format::ShapeRecord> Shapes;
  ById<format::WorkTotalsRecord> WorkTotals;
  ById<format::RangeRecord> Ranges;
  ById<format::MemoryPoolRecord> MemoryPools;
  ById<format::MemoryRecord> Memory;
  ById<format::ContextRecord> Contexts;
  ById<format::DeviceLimitsRecord> DeviceLimits;
  ById<format::KernelRecord> Kernels;
  ById<format::CollectionRecord> Collections;
  ById<format::CounterRecord> Counters;
  ById<format::DeviceSourceRecord> DeviceSources;
  ById<format::DeviceLineRecord> DeviceLines;
  ById<format::JobRecord> Jobs;
  ById<format::CommunicatorRecord> Communicators;
  std::vector<format::TrafficRecord> Traffic;
  std::vector<format::CallTotalsRecord> CallTotals;
  std::vector<format::PendingRecord> Pending;
  std::vector<std::string> Notes;
  uint64_t LastActiveNs = 0;
  uint64_t IgnoredCalls = 0;
  uint64_t RecordBytes = 0;
  /// Events are read only on demand, and then go through Steps.
  std::vector<Chunk> Chunks;
  ClockSteps Steps;
  /// The first fault found, or empty.
  std::string Damage;

  bool isIn(format::Mode Mode) const {
    return Header.Mode == static_cast<uint32_t>(Mode);
  }
  uint64_t loss(format::Loss What) const {
    return Header.Losses[static_cast<size_t>(What)];
  }
};

llvm::Expected<format::FileHeader> readHeader(const Stored &Place);
llvm::Expected<Recording> readRecording(const Stored &Place);

/// Equal for copies of one recording. It orders by rank, and then by start.
using ProcessIdentity =
    std::tuple<int64_t, uint64_t, uint64_t, std::string, std::string>;
ProcessIdentity identityOf(const format::FileHeader &Header);
/// Greater for the better of two such copies.
using Wholeness = std::tuple<bool, uint64_t, uint64_t>;
Wholeness wholenessOf(const Recording &Source);

struct Event {
  format::EventKind Kind;
  /// Of the chunk that holds it.
  uint32_t Thread;
  uint64_t StartNs;
  uint64_t Sequence;
  /// Indexed by format::CallField or format::WorkField.
  std::array<uint64_t, format::CallFieldCount> Fields;
};

/// In the file's order, which is not the order of time.
llvm::Error forEachEvent(const Recording &Source,
                         llvm::function_ref<void(const Event &)> Visit);
/// By start, and then longest first. It holds only the chunks that overlap in
/// time. Survey sees every event before Visit sees any.
llvm::Error forEachEventInOrder(const Recording &Source,
                                llvm::function_ref<void(const Event &)> Survey,
                                llvm::function_ref<void(const Event &)> Visit);

} // namespace gpuinstr

#endif
