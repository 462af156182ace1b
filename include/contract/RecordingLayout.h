// The records of a recording, shared by its writer and its reader.
// docs/recording-format.md specifies them. Ids start at 1; 0 means none.
#ifndef GPUINSTR_CONTRACT_RECORDINGLAYOUT_H
#define GPUINSTR_CONTRACT_RECORDINGLAYOUT_H

#include "contract/EventLayout.h"
#include "contract/Meaning.h"
#include "contract/RecordingTerms.h"

#include <array>

namespace gpuinstr::format {

enum class RecordKind : uint8_t {
  String = 1,
  Site = 2,
  Module = 3,
  Path = 4,
  Device = 5,
  Stream = 6,
  Operation = 7,
  Shape = 8,
  Thread = 9,
  CallTotals = 10,
  WorkTotals = 11,
  Note = 12,
  Range = 13,
  MemoryPool = 14,
  Memory = 15,
  Context = 16,
  Pending = 17,
  DeviceLimits = 18,
  Kernel = 19,
  Collection = 20,
  Counter = 21,
  DeviceSource = 22,
  DeviceLine = 23,
  Job = 24,
  Communicator = 25,
  Traffic = 26,
  Gap = 27,
  ThreadName = 28,
  Collective = 29,
  CountedWork = 30,
  Clocks = 31,
  SourceText = 32,
  Peaks = 33,
  Pause = 34,
  Sampling = 35,
  Samples = 36,
};

struct RecordHeader {
  uint32_t Kind;
  /// The record's size in bytes, including this header. It is a multiple of 8.
  uint32_t Size;
};

/// Followed by Length bytes.
template <RecordKind K> struct BytesRecord {
  static constexpr RecordKind Kind = K;
  uint32_t Id;
  uint32_t Length;
};
using StringRecord = BytesRecord<RecordKind::String>;
using SiteRecord = BytesRecord<RecordKind::Site>;
/// A call path. Its bytes are 64-bit frames, innermost first.
using PathRecord = BytesRecord<RecordKind::Path>;
/// A sentence for the report that says what is missing and why.
using NoteRecord = BytesRecord<RecordKind::Note>;

/// Something that the recording is known to lack.
struct GapRecord {
  static constexpr RecordKind Kind = RecordKind::Gap;
  uint32_t Id;
  /// A GapCause.
  uint32_t Cause;
  /// The string id of a sentence for the report.
  uint32_t Text;
  uint32_t Reserved;
};

/// A frame packs a module id with a return address. The address is the
/// link-time one, without the module's load bias.
constexpr unsigned FrameAddressBits = 48;
constexpr uint64_t makeFrame(uint32_t Module, uint64_t Address) {
  return uint64_t{Module} << FrameAddressBits | Address;
}
constexpr uint32_t frameModule(uint64_t Frame) {
  return static_cast<uint32_t>(Frame >> FrameAddressBits);
}
constexpr uint64_t frameAddress(uint64_t Frame) {
  return Frame & ((uint64_t{1} << FrameAddressBits) - 1);
}

enum ModuleFlag : uint8_t {
  /// A Python file. Its frames hold a scriptAddress.
  IsScript = 1 << 0,
};

struct ModuleRecord {
  static constexpr RecordKind Kind = RecordKind::Module;
  uint32_t Id;
  uint32_t Path;
  uint64_t LoadBias;
  /// When the runtime first saw the module, and when it first found the module
  /// unloaded (0 if it never did).
  uint64_t SeenNs;
  uint64_t GoneNs;
  uint64_t FileSize;
  uint64_t FileModifiedNs;
  /// The string id of the build id, in hex digits.
  uint32_t BuildId;
  uint32_t Flags;
};
static_assert(sizeof(ModuleRecord) == 56);

struct DeviceRecord {
  static constexpr RecordKind Kind = RecordKind::Device;
  uint32_t Id;
  uint32_t Backend;
  uint32_t Ordinal;
  /// The string id of the device's name, or 0 until a call on the device has
  /// succeeded.
  uint32_t Name;
  std::array<uint8_t, 16> Uuid;
  /// Time during which any work ran; overlapping work counts once.
  uint64_t BusyNs;
  /// The part of BusyNs from work that was reported too late to be checked for
  /// overlap.
  uint64_t UncheckedBusyNs;
};
static_assert(sizeof(DeviceRecord) == 48);

enum DeviceFlag : uint8_t {
  IsGpu = 1 << 0,
  /// The device uses the host's memory, so copies to and from the host cross no
  /// bus.
  SharesHostMemory = 1 << 1,
};

/// A device's hardware limits, where 0 means unknown. A unit is a CUDA
/// multiprocessor or an OpenCL compute unit.
struct DeviceLimitsRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceLimits;
  uint32_t Id;
  uint32_t Device;
  uint32_t Flags;
  /// 90 for compute capability 9.0.
  uint32_t Architecture;
  uint32_t Units;
  /// For OpenCL, this is the preferred multiple of a work-group's size.
  uint32_t WarpSize;
  uint32_t ThreadsPerUnit;
  uint32_t BlocksPerUnit;
  uint32_t RegistersPerUnit;
  uint32_t SharedBytesPerUnit;
  uint32_t ReservedSharedBytesPerBlock;
  uint32_t ClockKHz;
  uint64_t MemoryBytesPerSecond;
  /// The bandwidth of the PCIe link, in one direction.
  uint64_t LinkBytesPerSecond;
};
static_assert(sizeof(DeviceLimitsRecord) == 64);

/// Properties of a kernel that the driver reports but CUPTI's activity records
/// lack.
struct KernelRecord {
  static constexpr RecordKind Kind = RecordKind::Kernel;
  uint32_t Id;
  uint32_t Name;
  uint32_t Device;
  uint32_t LocalBytesPerThread;
};

struct StreamRecord {
  static constexpr RecordKind Kind = RecordKind::Stream;
  uint32_t Id;
  uint32_t Device;
  uint32_t Role;
  /// The string id of the name that the program gave it through NVTX, or 0.
  uint32_t Name;
  /// Launches with a lower ticket have finished.
  uint64_t FinishedTicket;
};

/// A CUDA context. It records the effect of waits that cover all of the
/// context's streams.
struct ContextRecord {
  static constexpr RecordKind Kind = RecordKind::Context;
  uint32_t Id;
  uint32_t Reserved;
  uint64_t FinishedTicket;
};

struct PendingLaunch {
  /// Light mode does not read the clock for every launch, so there this may be
  /// a time just after the thread's last timed call.
  uint64_t StartNs;
  /// The latest ticket when the launch returned; all bits are set until then.
  /// Each wait draws a new ticket, so the launch has finished once the
  /// FinishedTicket of its stream or context is greater.
  uint64_t Ticket;
};

/// The launches of one operation that one thread slot has made since a wait
/// last showed that all its launches had finished. Updated in place.
struct PendingRecord {
  static constexpr RecordKind Kind = RecordKind::Pending;
  uint32_t Operation;
  uint32_t Thread;
  /// The FinishedTicket of either the stream or the context can show that these
  /// launches have finished.
  uint32_t Stream;
  uint32_t Context;
  uint64_t Count;
  uint64_t OldestNs;
  /// A ring of the latest launches. Launch N, counted from 0, is at index N
  /// modulo 8.
  std::array<PendingLaunch, 8> Newest;
};
static_assert(sizeof(PendingRecord) == 160);

enum OperationFlag : uint8_t {
  /// Each successful call should get a device time.
  ExpectsWork = 1 << 0,
  /// CallTotalsRecord::Bytes is meaningful.
  KnowsBytes = 1 << 1,
  /// The kernel's name or the copy's direction is not known from the call, and
  /// is in the records of the device work.
  NamedByWork = 1 << 2,
  /// The limit on distinct operations was reached. This record merges later
  /// operations, and has no call path or stream.
  Overflowed = 1 << 3,
  /// Only some calls were timed on the host.
  SamplesHostTime = 1 << 4,
  /// Where an MPI or NCCL call's buffer is, if that is known.
  BufferOnHost = 1 << 5,
  BufferOnDevice = 1 << 6,
  /// In light mode, these are the calls without a probe that were not sampled.
  /// They have no path, and belong to the operations that have the same site,
  /// name and device.
  Unsampled = 1 << 7,
};

/// The source and destination of a copy between two devices. Both are 0 for any
/// other work.
struct Route {
  uint32_t FromDevice;
  uint32_t ToDevice;
};

/// An operation is a group of calls that are counted together, because they
/// agree in all these fields.
struct OperationRecord {
  static constexpr RecordKind Kind = RecordKind::Operation;
  uint32_t Id;
  uint32_t Site;
  uint32_t Path;
  uint32_t Name;
  uint32_t Stream;
  uint32_t Device;
  uint32_t Range;
  uint16_t CallKind;
  uint16_t Flags;
  Route Between;
  /// Absent from the first release's recordings.
  Meaning Means;
  /// Light mode estimates a kernel that has no probe from the launches that
  /// agree in this as well as in name. Otherwise it is 0.
  uint32_t Likeness;
};
static_assert(sizeof(OperationRecord) == 48);

constexpr uint32_t UnknownCount = UINT32_MAX;

struct ShapeRecord {
  static constexpr RecordKind Kind = RecordKind::Shape;
  uint32_t Id;
  /// 1 when Grid counts work-items (OpenCL), 0 when it counts blocks.
  uint32_t GridCountsThreads;
  std::array<uint64_t, 3> Grid;
  /// Zeros when the implementation chose.
  std::array<uint64_t, 3> Block;
  /// Each of these four may be UnknownCount.
  uint32_t Registers;
  uint32_t StaticSharedBytes;
  uint32_t DynamicSharedBytes;
  uint32_t LocalBytesPerThread;
};
static_assert(sizeof(ShapeRecord) == 72);

/// A thread slot. When its thread exits, a later thread may reuse the slot.
struct ThreadRecord {
  static constexpr RecordKind Kind = RecordKind::Thread;
  uint32_t Id;
  /// The system's id of the latest thread in it; 0 in the first release.
  uint32_t SystemId;
  uint64_t LastActiveNs;
  /// Calls made while recording was stopped, or at a site that is excluded.
  uint64_t IgnoredCalls;
  /// Readers add this to the header's count for Loss::Events.
  uint64_t LostEvents;
};

/// The name that the program gave a thread through NVTX.
struct ThreadNameRecord {
  static constexpr RecordKind Kind = RecordKind::ThreadName;
  uint32_t Id;
  uint32_t Name;
  uint64_t SystemThreadId;
};

/// A named range. Its parent is the range that was current when it began. The
/// name may be a pattern: see contract/RangeNames.h.
struct RangeRecord {
  static constexpr RecordKind Kind = RecordKind::Range;
  uint32_t Id;
  uint32_t Name;
  /// Always less than Id.
  uint32_t Parent;
  uint32_t Reserved;
};

/// The memory of one CUDA device. If Device is 0, it is all OpenCL memory.
struct MemoryPoolRecord {
  static constexpr RecordKind Kind = RecordKind::MemoryPool;
  uint32_t Id;
  uint32_t Device;
  uint64_t LiveBytes;
  uint64_t PeakBytes;
  /// How many times the pool's use has reached a new peak.
  uint64_t PeakNumber;
};

struct ManagedActivity {
  uint64_t BytesToDevice;
  uint64_t BytesToHost;
  uint64_t MigrationNs;
  uint64_t GpuFaults;
  uint64_t CpuFaults;

  void add(const ManagedActivity &More) {
    BytesToDevice += More.BytesToDevice;
    BytesToHost += More.BytesToHost;
    MigrationNs += More.MigrationNs;
    GpuFaults += More.GpuFaults;
    CpuFaults += More.CpuFaults;
  }
};

/// What one operation has allocated in one pool. Updated in place.
struct MemoryRecord {
  static constexpr RecordKind Kind = RecordKind::Memory;
  uint32_t Id;
  uint32_t Operation;
  uint32_t Pool;
  uint32_t Reserved;
  uint64_t LiveBytes;
  /// The bytes that were live at the pool's peak, valid if PeakNumber equals
  /// the pool's. Otherwise LiveBytes has not changed since the peak, and gives
  /// them.
  uint64_t BytesAtPeak;
  uint64_t PeakNumber;
  ManagedActivity Managed;
};
static_assert(sizeof(MemoryRecord) == 80);

/// One thread slot's calls of one operation. Updated in place.
struct CallTotalsRecord {
  static constexpr RecordKind Kind = RecordKind::CallTotals;
  uint32_t Operation;
  uint32_t Thread;
  /// Calls is incremented before the call. The other fields are updated after
  /// the call returns.
  uint64_t Calls;
  uint64_t Failed;
  /// Calls that added a node to a graph instead of running.
  uint64_t Captured;
  /// Successful calls that had nothing for the device to do.
  uint64_t WithoutWork;
  uint64_t Bytes;
  /// The total host time. In light mode, a sampled call's time is multiplied by
  /// the number of calls that it represents.
  uint64_t HostNs;
  uint64_t MinHostNs;
  uint64_t MaxHostNs;
  int64_t LastError;
  /// The number of calls that HostNs represents.
  uint64_t HostWeight;
};
static_assert(sizeof(CallTotalsRecord) == 88);

enum WorkFlag : uint8_t {
  /// No counted call issued this work, so the work is counted as a call. It
  /// comes from the replay of a graph, or from a call that the runtime did not
  /// see.
  CountsAsCall = 1 << 0,
  /// A copy to or from host memory that is not pinned.
  Pageable = 1 << 1,
  /// Counters were collected from these launches, so they count as Untimed.
  Profiled = 1 << 2,
  /// A copy to or from the host. This includes each half of a copy between
  /// devices that is staged through the host.
  TouchesHost = 1 << 3,
};

/// Finished device work. Updated in place.
struct WorkTotalsRecord {
  static constexpr RecordKind Kind = RecordKind::WorkTotals;
  uint32_t Id;
  uint32_t Operation;
  uint32_t Name;
  uint32_t Shape;
  uint32_t Stream;
  uint32_t Device;
  uint32_t Range;
  uint16_t WorkKind;
  uint16_t Flags;
  uint64_t Timed;
  uint64_t Untimed;
  uint64_t Bytes;
  uint64_t DeviceNs;
  uint64_t MinDeviceNs;
  uint64_t MaxDeviceNs;
  std::array<uint64_t, HistogramBuckets> Histogram;
  /// The number of calls that the timed samples represent, and their estimated
  /// time. Only in light mode do these differ from Timed and DeviceNs.
  uint64_t Weight;
  uint64_t WeightedNs;
  /// The total time that OpenCL commands spent between being queued and
  /// starting.
  uint64_t QueuedNs;
  Route Between;
  /// The gpuinstr_direction of a copy that has a Name of its own. Absent from
  /// the first release's recordings.
  uint32_t Direction;
  uint32_t Reserved;
};
static_assert(sizeof(WorkTotalsRecord) == 440);

/// A period in which recording was stopped. Updated in place.
struct PauseRecord {
  static constexpr RecordKind Kind = RecordKind::Pause;
  uint32_t Id;
  uint32_t Reserved;
  uint64_t StartNs;
  /// 0 until it has ended.
  uint64_t EndNs;
};

enum SamplingFlag : uint8_t {
  /// CUDA's work was traced in bursts, including that of code without probes.
  UsesBursts = 1 << 0,
};

/// What light mode's samples may cost, and have cost. Updated in place.
struct SamplingRecord {
  static constexpr RecordKind Kind = RecordKind::Sampling;
  uint32_t Id;
  uint32_t Flags;
  /// In millionths of the wall time.
  uint64_t Budget;
  uint64_t CostNs;
};

/// What light mode needs to scale up one WorkTotalsRecord, and to tell how
/// uncertain the result is. Updated in place.
struct SamplesRecord {
  static constexpr RecordKind Kind = RecordKind::Samples;
  /// The id of the work totals.
  uint32_t Id;
  /// The operation that was sampled. For a graph's node it is the graph's
  /// launch.
  uint32_t Issuer;
  /// The sampled calls whose first piece of work is in these totals, and the
  /// calls that they represent.
  uint64_t Calls;
  uint64_t Weight;
  /// How far off the timer itself may be for one sample.
  uint64_t TimerDoubtNs;
  /// Those calls and the work's time, in each group. A sample with the weight w
  /// counts the square root of w(w - 1) times.
  SampleGroups GroupCalls;
  SampleGroups GroupNs;
  /// The sum of the squares of those calls' weights.
  double SquaredWeights;
};
static_assert(sizeof(SamplesRecord) == 168);

/// The cost of collecting counters in one process. Updated in place.
struct CollectionRecord {
  static constexpr RecordKind Kind = RecordKind::Collection;
  uint32_t Id;
  /// The launches of a kernel that it takes to collect every counter once.
  uint32_t Turns;
  /// How long the collection has delayed the program.
  uint64_t Ns;
};

/// One counter's values over the launches of one kernel. Updated in place.
struct CounterRecord {
  static constexpr RecordKind Kind = RecordKind::Counter;
  uint32_t Id;
  uint32_t Operation;
  /// These three are string ids.
  uint32_t Kernel;
  uint32_t Name;
  uint32_t Unit;
  /// The id of a DeviceLineRecord, or 0 for the whole kernel. A line's Samples
  /// counts only the launches in which the line had a value.
  uint32_t DeviceLine;
  uint64_t Samples;
  double Sum;
  double Min;
  double Max;
  /// The id of a CountedWorkRecord. Absent from the first release's recordings.
  uint32_t Work;
  uint32_t Reserved;
};
static_assert(sizeof(CounterRecord) == 64);

enum CountedWorkFlag : uint8_t {
  /// The kernel was compiled with -G.
  IsDebugBuild = 1 << 0,
  /// Some of the passes that were asked for have not met this work.
  LacksPasses = 1 << 1,
  /// Kernel probes have counted, and Instructions are those of PTX.
  IsFromProbes = 1 << 2,
  /// They counted in a sample of the blocks.
  IsFromSomeBlocks = 1 << 3,
  /// These launches did different work, which probes do not keep apart.
  HasVaried = 1 << 4,
};

/// Counted launches of one kernel that had one shape, and did the same work.
/// Updated in place.
struct CountedWorkRecord {
  static constexpr RecordKind Kind = RecordKind::CountedWork;
  uint32_t Id;
  uint32_t Shape;
  uint32_t Flags;
  uint32_t Launches;
  /// Those of one launch; 0 if unknown.
  uint64_t Instructions;
  uint64_t Ns;
};
static_assert(sizeof(CountedWorkRecord) == 32);

/// Regular samples of a GPU's clock. Updated in place.
struct ClocksRecord {
  static constexpr RecordKind Kind = RecordKind::Clocks;
  uint32_t Id;
  uint32_t Device;
  /// The time for which the GPU was held back by its power limit, and by heat.
  uint64_t PowerLimitedNs;
  uint64_t HeatLimitedNs;
  /// The cycles of a multiprocessor in all that time.
  uint64_t LimitedCycles;
};
static_assert(sizeof(ClocksRecord) == 32);

/// The rates that gpuinstr has measured on an OpenCL device; 0 if unknown.
struct PeaksRecord {
  static constexpr RecordKind Kind = RecordKind::Peaks;
  uint32_t Id;
  uint32_t Device;
  uint64_t MemoryBytesPerSecond;
  uint64_t SingleFlopsPerSecond;
  uint64_t DoubleFlopsPerSecond;
};

/// The text of an OpenCL source.
using SourceTextRecord = BytesRecord<RecordKind::SourceText>;

/// A file in device code's line table.
struct DeviceSourceRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceSource;
  uint32_t Id;
  /// 0 for a text that the program gave to OpenCL.
  uint32_t Path;
  /// The rest is for OpenCL, and is absent from earlier releases' recordings.
  uint32_t Text = 0;
  /// The string id of the program's working folder.
  uint32_t Folder = 0;
};

struct DeviceLineRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceLine;
  uint32_t Id;
  uint32_t Source;
  uint32_t Line;
  /// The id of the line at which this one was inlined. It is always less than
  /// Id.
  uint32_t Caller;
  /// For OpenCL, from 1. Absent from earlier releases' recordings.
  uint32_t Column = 0;
  uint32_t Reserved = 0;
};

/// The parallel job in which this process has the rank FileHeader::Rank. All
/// the ranks of a job share one run id. Updated in place.
struct JobRecord {
  static constexpr RecordKind Kind = RecordKind::Job;
  uint32_t Id;
  /// The number of ranks in the job, or 0 if it is unknown.
  uint32_t Size;
};

struct CommunicatorRecord {
  static constexpr RecordKind Kind = RecordKind::Communicator;
  uint32_t Id;
  /// This process's rank in an NCCL communicator, or -1 in an MPI communicator.
  int32_t NcclRank;
  /// Identifies the communicator. All its members compute the same key.
  uint64_t Key;
  /// The rest is for MPI, and is absent from the first release's recordings.
  uint32_t OwnRank;
  /// The size of the group, or of the remote group of an intercommunicator.
  uint32_t PeerCount;
  /// Tells the two groups of an intercommunicator apart; otherwise it is 0.
  uint32_t Side;
  uint32_t IsWorld;
};
static_assert(sizeof(CommunicatorRecord) == 32);

constexpr unsigned MessageRoleBits = 3;

/// One thread slot's messages of one operation, to or from one peer. Updated in
/// place.
struct TrafficRecord {
  static constexpr RecordKind Kind = RecordKind::Traffic;
  uint32_t Operation;
  uint32_t Role;
  /// Communicator is set only for NCCL, and Peer is then a rank in that
  /// communicator. Otherwise Peer is a rank in the job, or -1 if it is unknown.
  uint32_t Communicator;
  int32_t Peer;
  uint64_t Messages;
  uint64_t Bytes;
};
static_assert(sizeof(TrafficRecord) == 32);

/// The data that one thread slot's collectives have passed in one way. Each
/// transfer is recorded at only one of its ends. Updated in place.
struct CollectiveRecord {
  static constexpr RecordKind Kind = RecordKind::Collective;
  uint32_t Communicator;
  /// A CollectiveFlow.
  uint32_t Flow;
  /// A rank in the communicator, if the flow has a single peer.
  uint32_t Peer;
  uint32_t Reserved;
  uint64_t Calls;
  /// If the flow has several peers, this is the amount for each.
  uint64_t Bytes;
};
static_assert(sizeof(CollectiveRecord) == 32);

} // namespace gpuinstr::format

#endif
