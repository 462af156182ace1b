// The records of a recording, as typed values that are the same for every
// version of the format. Records refer to each other by id, and 0 means none.
// All times are on the clock of the process that made the recording.
#ifndef GPUINSTR_ANALYZER_RECORDING_RECORDS_H
#define GPUINSTR_ANALYZER_RECORDING_RECORDS_H

#include "contract/Meaning.h"
#include "contract/RecordingTerms.h"
#include "recording/Durations.h"

#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpuinstr {

/// A whole number that may be unknown.
using Count = std::optional<uint64_t>;
using Extent = std::array<uint64_t, 3>;
using Histogram = std::array<uint64_t, format::HistogramBuckets>;

/// The rates that gpuinstr has measured on an OpenCL device; 0 if unknown.
struct MeasuredPeaks {
  uint64_t MemoryBytesPerSecond = 0;
  uint64_t SingleFlopsPerSecond = 0;
  uint64_t DoubleFlopsPerSecond = 0;
};

/// A device's hardware limits, where 0 means unknown. A unit is a CUDA
/// multiprocessor or an OpenCL compute unit.
struct DeviceLimits {
  bool IsGpu = false;
  /// The device uses the host's memory, so copies to and from the host cross no
  /// bus.
  bool SharesHostMemory = false;
  /// 90 for compute capability 9.0.
  uint32_t Architecture = 0;
  uint32_t Units = 0;
  uint32_t WarpSize = 0;
  uint32_t ThreadsPerUnit = 0;
  uint32_t BlocksPerUnit = 0;
  uint32_t RegistersPerUnit = 0;
  uint32_t SharedBytesPerUnit = 0;
  uint32_t ReservedSharedBytesPerBlock = 0;
  uint32_t ClockKHz = 0;
  uint64_t MemoryBytesPerSecond = 0;
  /// The bandwidth of the PCIe link, in one direction.
  uint64_t LinkBytesPerSecond = 0;
  /// They vary from one measurement to the next, so they are not in the key.
  MeasuredPeaks Measured = {};

  uint64_t peakBytesPerSecond() const {
    return std::max(MemoryBytesPerSecond, Measured.MemoryBytesPerSecond);
  }
  auto key() const {
    return std::tuple(IsGpu, SharesHostMemory, Architecture, Units, WarpSize,
                      ThreadsPerUnit, BlocksPerUnit, RegistersPerUnit,
                      SharedBytesPerUnit, ReservedSharedBytesPerBlock, ClockKHz,
                      MemoryBytesPerSecond, LinkBytesPerSecond);
  }
};

namespace record {

struct Header {
  std::string RunId;
  std::string Host;
  uint64_t Pid = 0;
  uint64_t ParentPid = 0;
  /// The process's start time as the kernel reports it. It distinguishes
  /// processes that had the same pid.
  uint64_t ProcessStartMark = 0;
  std::optional<int64_t> Rank;
  /// The string id of the program's path.
  uint32_t Program = 0;
  format::Mode Mode = format::Mode::Trace;

  /// The same moment on the recording's clock and in Unix time.
  uint64_t StartNs = 0;
  uint64_t StartUnixNs = 0;
  /// 0 unless the process exited normally.
  uint64_t EndNs = 0;
  bool ExitedFromOtherThread = false;
  bool ExitedInCall = false;
  /// Device work was still unfinished when the runtime's wait at exit timed
  /// out.
  bool GaveUpWaiting = false;
  /// The first error that left a device unusable, or 0.
  int64_t DeviceError = 0;

  /// The start of the earliest event that the log lacks, or 0.
  uint64_t EventsStoppedNs = 0;
  uint64_t LostCalls = 0;
  uint64_t LostWork = 0;
  uint64_t LostTimestamps = 0;
  uint64_t LostEvents = 0;

  /// The OpenCL calls without a probe are all recorded too.
  bool SawAllOpenCL = false;
  /// The program was not linked with the runtime, so the recording starts at
  /// its first GPU call.
  bool WasInjected = false;

  /// How far back a flight recorder keeps events; 0 if all are kept.
  uint64_t KeepLastNs = 0;
  /// Events that ended before this time may have been overwritten.
  uint64_t OverwrittenNs = 0;
  bool TakesRequests = false;
  bool IsStopped = false;
};

/// A period in which recording was stopped.
struct Pause {
  uint64_t StartNs = 0;
  /// 0 if recording never started again.
  uint64_t EndNs = 0;
};

/// What light mode's samples may cost, and have cost.
struct Sampling {
  /// As a fraction of the wall time.
  double Budget = 0;
  uint64_t CostNs = 0;
  /// CUDA's work was traced in bursts, including that of code without probes.
  bool UsesBursts = false;
};

/// What light mode needs to scale up the work totals with the same id.
struct Samples {
  /// The operation that was sampled. For a graph's node it is the graph's
  /// launch.
  uint32_t Issuer = 0;
  /// The sampled calls whose first piece of work is in those totals, and the
  /// calls that they represent.
  uint64_t Calls = 0;
  uint64_t Weight = 0;
  /// How far off the timer itself may be for one sample.
  uint64_t TimerDoubtNs = 0;
  format::SampleGroups GroupCalls{};
  format::SampleGroups GroupNs{};
  /// The sum of the squares of the calls' weights; 0 if it was not recorded.
  double SquaredWeights = 0;
};

/// Something that the runtime knew the recording to lack.
struct Gap {
  format::GapCause Cause = format::GapCause::UnseenWork;
  /// The string id of a sentence.
  uint32_t Text = 0;
};

struct ThreadName {
  uint32_t Name = 0;
  uint64_t SystemId = 0;
};

/// A place in the source where a function is called.
struct Site {
  std::string Api;
  /// The path as it was given to the compiler. It is empty for a call that had
  /// no probe.
  std::string File;
  std::string Directory;
  unsigned Line = 0;
  std::string Function;
  /// Set if the site is in a system or toolkit header.
  std::optional<std::string> LibraryFolder;
  /// The place where the program takes an API function's address, if calls
  /// through the pointer are not recorded.
  std::string AddressTaken;
  bool IsTailCall = false;
  /// The hash of File's contents when it was compiled, in hex digits.
  std::string SourceHash;
};

/// One frame of a call path.
struct ReturnAddress {
  uint32_t Module;
  /// The link-time address, without the module's load bias.
  uint64_t Address;
};

/// A program, a shared library or a Python file.
struct Module {
  /// These two are string ids.
  uint32_t Path = 0;
  uint32_t BuildId = 0;
  uint64_t FileSize = 0;
  uint64_t FileModifiedNs = 0;
  /// Its frames hold a format::scriptAddress.
  bool IsScript = false;
};

struct Device {
  ApiFamily Family = ApiFamily::Unknown;
  uint32_t Ordinal = 0;
  /// The string id of the name, or 0 if no call on the device succeeded.
  uint32_t Name = 0;
  /// In hex digits; empty if unknown.
  std::string Uuid;
  uint64_t BusyNs = 0;
  /// Some work arrived too late to be checked for overlap with the rest.
  bool BusyIsUpperBound = false;
};

struct Stream {
  format::StreamRole Role = format::StreamRole::Created;
  /// Launches with a lower ticket have finished.
  uint64_t FinishedTicket = 0;
  /// The string id of the name that the program gave it, or 0.
  uint32_t Name = 0;
};

/// The source and destination of a copy between two devices. Both are 0 for any
/// other work.
struct Route {
  uint32_t FromDevice = 0;
  uint32_t ToDevice = 0;
};

/// An operation is a group of calls that are counted together, because they
/// agree in all these fields.
struct Operation {
  uint32_t Site = 0;
  uint32_t Path = 0;
  /// The string id of a kernel's, a copy's or a range's name.
  uint32_t Name = 0;
  uint32_t Stream = 0;
  uint32_t Device = 0;
  uint32_t Range = 0;
  /// A gpuinstr_kind.
  unsigned Kind = 0;
  Meaning Means;
  Route Between;
  /// Each successful call should get a device time.
  bool ExpectsWork = false;
  bool KnowsBytes = false;
  /// The runtime's limit on distinct operations was reached, and this one
  /// merges several later ones.
  bool IsOverflow = false;
  /// Only some calls were timed on the host.
  bool SamplesHostTime = false;
  /// Where an MPI or NCCL call's buffer is, if that is known.
  bool BufferOnHost = false;
  bool BufferOnDevice = false;
  /// These are the calls without a probe that light mode did not sample. They
  /// belong to the operations that have the same site, name, device and
  /// likeness.
  bool IsUnsampled = false;
  uint32_t Likeness = 0;
};

/// How a kernel was launched.
struct Shape {
  /// True for OpenCL, whose Grid counts work-items and not blocks.
  bool GridCountsThreads = false;
  Extent Grid{};
  /// Empty if the OpenCL implementation chose the work-group size.
  std::optional<Extent> Block;
  Count Registers;
  Count StaticSharedBytes;
  Count DynamicSharedBytes;
  Count LocalBytesPerThread;
};

/// The sum, shortest and longest of some times.
struct Times {
  uint64_t SumNs;
  uint64_t MinNs;
  uint64_t MaxNs;
};

/// One thread's calls of one operation.
struct CallTotals {
  uint32_t Operation = 0;
  uint64_t Calls = 0;
  uint64_t Failed = 0;
  /// Calls that added a node to a graph instead of running.
  uint64_t Captured = 0;
  /// Successful calls that had nothing for the device to do.
  uint64_t WithoutWork = 0;
  uint64_t Bytes = 0;
  int64_t LastError = 0;
  /// Empty if no call has returned.
  std::optional<Times> Host;
  /// The number of calls that the host time represents.
  uint64_t HostWeight = 0;
  /// Empty unless the events have been counted.
  gpuinstr::Durations Each = {};
};

/// Finished device work that came from one operation.
struct WorkTotals {
  uint32_t Operation = 0;
  /// The string id of the work's name, or 0 if the name is that of its call.
  uint32_t Name = 0;
  /// The gpuinstr_direction of a copy that has a Name.
  uint8_t Direction = GPUINSTR_DIRECTION_NONE;
  uint32_t Shape = 0;
  uint32_t Stream = 0;
  uint32_t Device = 0;
  uint32_t Range = 0;
  unsigned Kind = 0;
  Route Between;
  /// No counted call issued this work, so the work is counted as a call. The
  /// replay of a graph node is an example.
  bool CountsAsCall = false;
  bool IsPageable = false;
  /// The untimed launches have no time because counters were collected from
  /// them.
  bool IsProfiled = false;
  /// A copy to or from the host. This includes each half of a copy between
  /// devices that is staged through the host.
  bool TouchesHost = false;

  uint64_t Timed = 0;
  uint64_t Untimed = 0;
  uint64_t Bytes = 0;
  /// Empty if nothing was timed.
  std::optional<Times> OnDevice;
  Histogram Durations{};
  /// In light mode, the number of calls that the samples represent, and their
  /// estimated time.
  uint64_t Weight = 0;
  uint64_t WeightedNs = 0;
  uint64_t QueuedNs = 0;
  /// Empty unless the events have been counted.
  gpuinstr::Durations Each = {};
};

struct Range {
  uint32_t Name = 0;
  /// The id of the enclosing range, which is lower than this range's id.
  uint32_t Parent = 0;
};

/// The memory of one CUDA device. If Device is 0, it is all OpenCL memory.
struct MemoryPool {
  uint32_t Device = 0;
  /// How many times the pool's use has reached a new peak.
  uint64_t PeakNumber = 0;
};

/// What one operation has allocated in one pool.
struct Memory {
  uint32_t Operation = 0;
  uint32_t Pool = 0;
  uint64_t LiveBytes = 0;
  /// The bytes that were live at the pool's peak, valid if PeakNumber equals
  /// the pool's. Otherwise LiveBytes has not changed since the peak, and gives
  /// them.
  uint64_t BytesAtPeak = 0;
  uint64_t PeakNumber = 0;
  uint64_t MigratedToDeviceBytes = 0;
  uint64_t MigratedToHostBytes = 0;
  uint64_t MigrationNs = 0;
  uint64_t GpuFaults = 0;
  uint64_t CpuFaults = 0;
};

/// The launches of one operation that one thread has made since a wait last
/// showed that all its launches had finished.
struct Pending {
  struct Launch {
    uint64_t StartNs;
    uint64_t Ticket;
  };

  uint32_t Operation = 0;
  uint32_t Stream = 0;
  uint32_t Context = 0;
  uint64_t Launches = 0;
  uint64_t OldestNs = 0;
  /// The last few launches, newest first.
  std::vector<Launch> Newest;
};

struct Kernel {
  uint32_t Name = 0;
  uint32_t Device = 0;
  Count LocalBytesPerThread;
};

/// What it took to collect hardware counters.
struct Collection {
  /// How many launches of a kernel are needed to collect every counter once.
  uint32_t Turns = 0;
  uint64_t Ns = 0;
};

/// One counter's values over the launches of one kernel.
struct Counter {
  uint32_t Operation = 0;
  /// These three are string ids.
  uint32_t Kernel = 0;
  uint32_t Name = 0;
  uint32_t Unit = 0;
  /// The id of a line of device code, or 0 for the whole kernel.
  uint32_t DeviceLine = 0;
  uint64_t Samples = 0;
  double Sum = 0;
  double Min = 0;
  double Max = 0;
  /// The id of its CountedWork; 0 in the first release's recordings.
  uint32_t Work = 0;
};

/// Counted launches of one kernel that had one shape, and did the same work.
struct CountedWork {
  uint32_t Shape = 0;
  bool IsDebugBuild = false;
  bool LacksPasses = false;
  uint64_t Launches = 0;
  /// Those of one launch; 0 if unknown.
  uint64_t Instructions = 0;
  uint64_t Ns = 0;
  bool IsFromProbes = false;
  bool IsFromSomeBlocks = false;
  bool HasVaried = false;
};

/// The time for which a GPU was held below its clock, and its cycles then.
struct Clocks {
  uint32_t Device = 0;
  uint64_t PowerLimitedNs = 0;
  uint64_t HeatLimitedNs = 0;
  uint64_t LimitedCycles = 0;
};

struct DeviceSource {
  /// A string id; 0 for a text that the program gave to OpenCL.
  uint32_t Path = 0;
  /// For OpenCL, the id of its text, and the string id of the working folder.
  uint32_t Text = 0;
  uint32_t Folder = 0;
};

struct DeviceLine {
  /// The id of a device source.
  uint32_t Source = 0;
  uint32_t Line = 0;
  /// The id of the device line at which this one was inlined.
  uint32_t Caller = 0;
  uint32_t Column = 0;
};

struct Communicator {
  /// Identifies the communicator. All its members compute the same key.
  uint64_t Key = 0;
  /// This process's rank in an NCCL communicator. It is empty for MPI.
  std::optional<int32_t> NcclRank;
  /// This process's rank in an MPI communicator, if it was recorded.
  std::optional<uint32_t> MpiRank;
  /// The size of the group, or of the remote group of an intercommunicator.
  uint32_t PeerCount = 0;
  /// Tells the two groups of an intercommunicator apart; otherwise it is 0.
  uint32_t Side = 0;
  bool IsWorld = false;
};

/// The data that a process's collectives have passed in one way.
struct CollectiveTraffic {
  uint32_t Communicator = 0;
  format::CollectiveFlow Flow = format::CollectiveFlow::Unknown;
  /// A rank in the communicator, if the flow has a single peer.
  uint32_t Peer = 0;
  uint64_t Calls = 0;
  /// If the flow has several peers, this is the amount for each.
  uint64_t Bytes = 0;
};

/// The messages of one operation to or from one peer.
struct Traffic {
  uint32_t Operation = 0;
  bool IsSent = false;
  /// Set only for NCCL, and Peer is then a rank in this communicator.
  uint32_t Communicator = 0;
  /// The peer's rank, or -1 if it is unknown.
  int32_t Peer = -1;
  uint64_t Messages = 0;
  uint64_t Bytes = 0;
};

} // namespace record
} // namespace gpuinstr

#endif
