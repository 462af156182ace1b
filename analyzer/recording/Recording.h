// One process's recording. Its file may be cut, damaged or still growing: the
// parts that are whole are kept, and Damage describes the rest.
#ifndef GPUINSTR_ANALYZER_RECORDING_RECORDING_H
#define GPUINSTR_ANALYZER_RECORDING_RECORDING_H

#include "recording/Records.h"
#include "recording/Stored.h"

#include <map>
#include <memory>

namespace gpuinstr {

/// Subtracts, but not below 0. The figures in a file that is damaged, or still
/// changing, need not agree with each other.
inline uint64_t minus(uint64_t A, uint64_t B) { return A - std::min(A, B); }

template <typename Value> class ById : public std::map<uint32_t, Value> {
public:
  /// An id that is 0, or whose record is lost, gives an empty value.
  const Value &get(uint32_t Id) const {
    static const Value Empty{};
    const auto Found = this->find(Id);
    return Found == this->end() ? Empty : Found->second;
  }
};

struct Recording {
  /// Where one chunk's contents lie in the file. Events are read from there
  /// when they are needed; see Events.h.
  struct Chunk {
    uint64_t Offset;
    uint32_t Size;
    uint32_t Thread;
    /// The chunk's kind as stored, so that a merge can copy a chunk of an
    /// unknown kind.
    uint32_t StoredKind;
    bool HoldsEvents;
    /// Set if a running flight recorder may write over the file's bytes.
    std::shared_ptr<const std::string> Copy = {};
  };

  Stored Place;
  record::Header Header;
  ById<std::string> Strings;
  ById<record::Site> Sites;
  /// The call paths, each with its innermost frame first.
  ById<std::vector<record::ReturnAddress>> Paths;
  ById<record::Module> Modules;
  ById<record::Device> Devices;
  ById<record::Stream> Streams;
  ById<record::Operation> Operations;
  ById<record::Shape> Shapes;
  ById<record::WorkTotals> WorkTotals;
  ById<record::Range> Ranges;
  ById<record::MemoryPool> MemoryPools;
  ById<record::Memory> Memory;
  /// For each CUDA context, the ticket below which all launches have finished.
  ById<uint64_t> FinishedTickets;
  /// Each value pairs a device's id with that device's limits.
  ById<std::pair<uint32_t, DeviceLimits>> Limits;
  ById<std::pair<uint32_t, MeasuredPeaks>> Peaks;
  ById<record::Kernel> Kernels;
  ById<record::Collection> Collections;
  ById<record::Counter> Counters;
  ById<record::CountedWork> CountedWork;
  ById<record::Clocks> Clocks;
  /// The files in device code's line tables.
  ById<record::DeviceSource> DeviceSources;
  ById<std::string> SourceTexts;
  ById<record::DeviceLine> DeviceLines;
  ById<record::Communicator> Communicators;
  ById<record::Gap> Gaps;
  ById<record::ThreadName> ThreadNames;
  /// For each thread slot, the system's id of its latest thread.
  ById<uint64_t> SystemThreadIds;
  ById<record::Pause> Pauses;
  ById<record::Sampling> Sampling;
  ById<record::Samples> Samples;
  std::vector<record::Traffic> Traffic;
  std::vector<record::CollectiveTraffic> Collectives;
  std::vector<record::CallTotals> CallTotals;
  std::vector<record::Pending> Pending;
  std::vector<std::string> Notes;
  /// The number of ranks in the process's job; 0 if unknown.
  uint32_t JobSize = 0;
  uint64_t LastActiveNs = 0;
  /// Calls made while recording was stopped, or at a site that is excluded.
  uint64_t IgnoredCalls = 0;

  std::vector<Chunk> Chunks;
  /// The total size of the records in the file, without the events.
  uint64_t RecordBytes = 0;
  /// The first fault found, or empty.
  std::string Damage;

  uint64_t endNs() const { return std::max(Header.EndNs, LastActiveNs); }
  /// A flight recorder's events from this time on are all there, and earlier
  /// ones are not read. It is 0 if none are missing.
  uint64_t keptFromNs() const;
  /// The starts and ends of the pauses, within the process's life.
  std::vector<std::pair<uint64_t, uint64_t>> pauses() const;
};

llvm::Expected<record::Header> readHeader(const Stored &Place);
llvm::Expected<Recording> readRecording(const Stored &Place,
                                        bool WantsEvents = true);

/// Whether the process that has this header is alive on this host. It may since
/// have become another program.
bool isAlive(const record::Header &Header);
bool isOnThisHost(const record::Header &Header);

/// Identifies a process, so it is equal for copies of one recording. It sorts
/// by rank, and then by start time.
using ProcessIdentity =
    std::tuple<int64_t, uint64_t, uint64_t, std::string, std::string>;
ProcessIdentity identityOf(const record::Header &Header);

/// Orders the copies of one recording: the more complete copy compares greater.
using Completeness = std::tuple<bool, uint64_t, uint64_t>;
Completeness completenessOf(const Recording &Source);

} // namespace gpuinstr

#endif
