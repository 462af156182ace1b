// The layout of a recording, shared by its writer and its reader.
// docs/recording-format.md specifies it. Ids start at 1; 0 means none.
#ifndef GPUINSTR_CONTRACT_RECORDINGLAYOUT_H
#define GPUINSTR_CONTRACT_RECORDINGLAYOUT_H

// The analyzer's later stages are compiled with this macro.
#ifdef GPUINSTR_HIDES_RECORDING_LAYOUT
#error "Only analyzer/recording/ may know the layout; use its typed records."
#endif

#include "contract/Meaning.h"
#include "contract/RecordingTerms.h"

#include <array>

namespace gpuinstr::format {

constexpr uint32_t Version = 1;
constexpr std::array<char, 8> Magic = {'G', 'P', 'U', 'I', 'N', 'S', 'T', 'R'};

/// Indexes FileHeader::Losses.
enum class Loss : uint8_t {
  /// Calls that are in no total.
  Calls = 0,
  /// Device work that the vendor's library dropped or we could not store.
  Work = 1,
  /// Device work reported with zero or reversed timestamps.
  Timestamps = 2,
  /// Events left out of the log; the totals have them.
  Events = 3,
};

enum EndingFlag : uint8_t {
  /// A thread called exit while the main thread was still running.
  ExitedFromOtherThread = 1 << 0,
  /// Device work was unfinished when the wait at exit ran out.
  GaveUpWaiting = 1 << 1,
  /// exit was called during a GPU call, as a signal handler may do.
  ExitedInCall = 1 << 2,
};

struct FileHeader {
  std::array<char, 8> Magic;
  uint32_t Version;
  uint32_t FirstChunkOffset;
  std::array<char, 32> RunId;
  uint64_t Pid;
  uint64_t ParentPid;
  /// The system's own mark of the process's start; tells reused pids apart.
  uint64_t ProcessStartMark;
  /// -1 outside a parallel job.
  int64_t Rank;
  /// Two anchors of the recording's monotonic clock to the Unix epoch.
  uint64_t StartNs;
  uint64_t StartUnixNs;
  /// Both 0 until the process exits normally.
  uint64_t EndNs;
  uint64_t EndUnixNs;
  /// The start of the earliest event that the log lacks, or 0.
  uint64_t EventsStoppedNs;
  /// The end of the last chunk so far; tells a copy that was cut short.
  uint64_t FileSize;
  uint32_t Mode;
  /// A string id.
  uint32_t Program;
  std::array<uint64_t, 13> Losses;
  uint64_t EndingFlags;
  /// The first error that left a device unusable, such as an illegal address.
  int64_t DeviceError;
  std::array<char, 256> Host;
};
static_assert(sizeof(FileHeader) == 512);

constexpr uint32_t ChunkMagic = 0x4b4e4843;
enum class ChunkKind : uint8_t { Records = 1, Events = 2 };

struct ChunkHeader {
  uint32_t Magic;
  uint32_t Kind;
  /// Including this header.
  uint32_t Size;
  /// The thread slot whose calls an event chunk holds; 0 for device work.
  uint32_t Thread;
  /// Bytes after this header that are whole. Written after them.
  uint64_t Used;
};
static_assert(sizeof(ChunkHeader) == 24);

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
};

struct RecordHeader {
  uint32_t Kind;
  /// Including this header; a multiple of 8.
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
/// Its bytes are 64-bit frames, innermost first.
using PathRecord = BytesRecord<RecordKind::Path>;
/// A sentence for the reader of the report, on what is missing and why.
using NoteRecord = BytesRecord<RecordKind::Note>;

/// A frame is a module id and a return address as that module was linked.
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

struct ModuleRecord {
  static constexpr RecordKind Kind = RecordKind::Module;
  uint32_t Id;
  uint32_t Path;
  uint64_t LoadBias;
  /// When the runtime first saw it, and first saw it gone (or 0).
  uint64_t SeenNs;
  uint64_t GoneNs;
  uint64_t FileSize;
  uint64_t FileModifiedNs;
  /// A string id; hex digits.
  uint32_t BuildId;
  uint32_t Reserved;
};
static_assert(sizeof(ModuleRecord) == 56);

struct DeviceRecord {
  static constexpr RecordKind Kind = RecordKind::Device;
  uint32_t Id;
  uint32_t Backend;
  uint32_t Ordinal;
  /// 0 until a call on the device has succeeded.
  uint32_t Name;
  std::array<uint8_t, 16> Uuid;
  /// Time during which any work ran; overlapping work counts once.
  uint64_t BusyNs;
  /// The part of BusyNs that came too late to be checked for overlap.
  uint64_t UncheckedBusyNs;
};
static_assert(sizeof(DeviceRecord) == 48);

enum DeviceFlag : uint8_t {
  IsGpu = 1 << 0,
  /// Copies to and from the host cross no link.
  SharesHostMemory = 1 << 1,
};

/// What a device can do. A unit is a multiprocessor, or OpenCL's compute unit.
/// 0 is unknown.
struct DeviceLimitsRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceLimits;
  uint32_t Id;
  uint32_t Device;
  uint32_t Flags;
  /// 90 for compute capability 9.0.
  uint32_t Architecture;
  uint32_t Units;
  /// OpenCL's preferred multiple of a work-group's size.
  uint32_t WarpSize;
  uint32_t ThreadsPerUnit;
  uint32_t BlocksPerUnit;
  uint32_t RegistersPerUnit;
  uint32_t SharedBytesPerUnit;
  uint32_t ReservedSharedBytesPerBlock;
  uint32_t ClockKHz;
  uint64_t MemoryBytesPerSecond;
  /// Of the PCIe link, in one direction.
  uint64_t LinkBytesPerSecond;
};
static_assert(sizeof(DeviceLimitsRecord) == 64);

/// What the driver says of a kernel, and its activity records do not.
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
  uint32_t Reserved;
  /// Launches with a lower ticket have finished.
  uint64_t FinishedTicket;
};

/// A CUDA context, for the waits that cover all its streams.
struct ContextRecord {
  static constexpr RecordKind Kind = RecordKind::Context;
  uint32_t Id;
  uint32_t Reserved;
  uint64_t FinishedTicket;
};

struct PendingLaunch {
  /// In light mode, it may be just after the thread's last call that was timed.
  uint64_t StartNs;
  /// All ones while it is in its call.
  uint64_t Ticket;
};

/// One thread slot's latest launches of one operation: those since a wait last
/// showed that all had finished. Updated in place.
struct PendingRecord {
  static constexpr RecordKind Kind = RecordKind::Pending;
  uint32_t Operation;
  uint32_t Thread;
  /// Either can show that they have finished too.
  uint32_t Stream;
  uint32_t Context;
  uint64_t Count;
  uint64_t OldestNs;
  /// Launch N of the Count, from 0, is at N modulo 8.
  std::array<PendingLaunch, 8> Newest;
};
static_assert(sizeof(PendingRecord) == 160);

enum OperationFlag : uint8_t {
  /// Each successful call should get a device time.
  ExpectsWork = 1 << 0,
  /// CallTotals::Bytes is meaningful.
  KnowsBytes = 1 << 1,
  /// The kernel's name or the copy's direction comes with the work.
  NamedByWork = 1 << 2,
  /// Stands for operations past the limit, without their path and stream.
  Overflowed = 1 << 3,
  /// Only some calls were timed on the host.
  SamplesHostTime = 1 << 4,
  /// Where an MPI or NCCL call's buffer is, if that is known.
  BufferOnHost = 1 << 5,
  BufferOnDevice = 1 << 6,
};

/// The ends of a copy between two devices; 0 for any other work.
struct Route {
  uint32_t FromDevice;
  uint32_t ToDevice;
};

/// What calls that are counted together have in common.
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
  uint32_t Reserved;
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
  /// Each may be UnknownCount.
  uint32_t Registers;
  uint32_t StaticSharedBytes;
  uint32_t DynamicSharedBytes;
  uint32_t LocalBytesPerThread;
};
static_assert(sizeof(ShapeRecord) == 72);

/// A slot, which one thread after another may hold.
struct ThreadRecord {
  static constexpr RecordKind Kind = RecordKind::Thread;
  uint32_t Id;
  uint32_t Reserved;
  uint64_t LastActiveNs;
  /// Calls made while recording was stopped, or at a site that is excluded.
  uint64_t IgnoredCalls;
  /// Adds to the header's Loss::Events.
  uint64_t LostEvents;
};

/// A name within the range that was current when it began.
struct RangeRecord {
  static constexpr RecordKind Kind = RecordKind::Range;
  uint32_t Id;
  uint32_t Name;
  /// Always less than Id.
  uint32_t Parent;
  uint32_t Reserved;
};

/// The memory of one CUDA device, or with no device, all of OpenCL's.
struct MemoryPoolRecord {
  static constexpr RecordKind Kind = RecordKind::MemoryPool;
  uint32_t Id;
  uint32_t Device;
  uint64_t LiveBytes;
  uint64_t PeakBytes;
  /// Counts the peaks so far.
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
  /// Holds if PeakNumber is the pool's; if not, LiveBytes is the same as then.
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
  /// Counted before the call; all else, after it.
  uint64_t Calls;
  uint64_t Failed;
  /// Calls that added a node to a graph instead of running.
  uint64_t Captured;
  /// Successful calls that had nothing for the device to do.
  uint64_t WithoutWork;
  uint64_t Bytes;
  /// A call that stands for several counts that many times.
  uint64_t HostNs;
  uint64_t MinHostNs;
  uint64_t MaxHostNs;
  int64_t LastError;
  /// The calls that HostNs stands for.
  uint64_t HostWeight;
};
static_assert(sizeof(CallTotalsRecord) == 88);

enum WorkFlag : uint8_t {
  /// No counted call stands behind it: a graph's replay, or an unseen call.
  CountsAsCall = 1 << 0,
  /// A copy to or from host memory that is not pinned.
  Pageable = 1 << 1,
  /// Counters were collected from it, so it is among the untimed.
  Profiled = 1 << 2,
  /// A copy to or from the host, or such a leg of a copy between devices.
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
  /// The calls that the timed ones stand for, and their time. Only in light
  /// mode do these differ from Timed and DeviceNs.
  uint64_t Weight;
  uint64_t WeightedNs;
  /// From OpenCL commands' being queued to their start.
  uint64_t QueuedNs;
  Route Between;
  /// The gpuinstr_direction of a copy that has a Name of its own. Absent from
  /// the first release's recordings.
  uint32_t Direction;
  uint32_t Reserved;
};
static_assert(sizeof(WorkTotalsRecord) == 440);

/// The collecting of counters in one process. Updated in place.
struct CollectionRecord {
  static constexpr RecordKind Kind = RecordKind::Collection;
  uint32_t Id;
  /// The launches of a kernel that it takes to collect every counter once.
  uint32_t Turns;
  /// How long it has held the program up.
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
  /// 0 for the whole kernel. A launch in which a line has nothing adds nothing
  /// to its Samples.
  uint32_t DeviceLine;
  uint64_t Samples;
  double Sum;
  double Min;
  double Max;
};
static_assert(sizeof(CounterRecord) == 56);

/// A file in device code's line table.
struct DeviceSourceRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceSource;
  uint32_t Id;
  uint32_t Path;
};

struct DeviceLineRecord {
  static constexpr RecordKind Kind = RecordKind::DeviceLine;
  uint32_t Id;
  uint32_t Source;
  uint32_t Line;
  /// Where it was inlined; always less than Id.
  uint32_t Caller;
};

/// The parallel job in which the process is FileHeader::Rank. Its ranks have
/// one run id. Updated in place.
struct JobRecord {
  static constexpr RecordKind Kind = RecordKind::Job;
  uint32_t Id;
  /// Its number of ranks; 0 if unknown.
  uint32_t Size;
};

struct CommunicatorRecord {
  static constexpr RecordKind Kind = RecordKind::Communicator;
  uint32_t Id;
  /// NCCL's rank of this process; -1 in one of MPI's.
  int32_t NcclRank;
  /// The same in all its members.
  uint64_t Key;
};

constexpr unsigned MessageRoleBits = 3;

/// One thread slot's messages of one operation, to or from one peer. Updated in
/// place.
struct TrafficRecord {
  static constexpr RecordKind Kind = RecordKind::Traffic;
  uint32_t Operation;
  uint32_t Role;
  /// With a communicator, which is NCCL's, the peer is a rank in that. With
  /// none it is the job's rank, or -1 for those that are not known.
  uint32_t Communicator;
  int32_t Peer;
  uint64_t Messages;
  uint64_t Bytes;
};
static_assert(sizeof(TrafficRecord) == 32);

/// An event is its kind, its length and then LEB128 fields. Zeros at the end
/// are left out. A step is zigzag coded, from the last event of the chunk.
enum class EventKind : uint8_t {
  Call = 1,
  Work = 2,
  ThreadStart = 3,
  Collection = 4,
  Memory = 5,
  /// Has a call's fields, for a message that the call's own event cannot hold.
  Message = 6,
  /// One event that a call waits for. It has the call's start and sequence
  /// number.
  Wait = 7,
  GraphEdge = 8,
};

/// Calls and work both open with these three fields.
enum EventField : uint8_t { StartStep, SequenceStep, Duration };
enum CallField : uint8_t {
  CallOperation = Duration + 1,
  CallBytes,
  /// Zigzag coded.
  CallStatus,
  /// The address allocated or freed; with Trait::GivesEvent, the event given.
  CallHandle,
  /// A communicator's id, above a MessageRole.
  CallChannel,
  /// The job's rank.
  CallPeer,
  /// For a collective, its number in the communicator.
  CallTag,
  /// How long before the call its receive was posted.
  CallPostedNs,
  CallFieldCount
};
enum WorkField : uint8_t {
  WorkTotals = Duration + 1,
  WorkThread,
  WorkShape,
  WorkBytes,
  WorkQueuedNs,
  /// The two halves of CUPTI's id of a graph node.
  WorkGraph,
  WorkNode,
  WorkFieldCount
};
enum ThreadStartField : uint8_t { SystemThreadId = Duration + 1 };
enum MemoryField : uint8_t { MemoryPool = Duration + 1, MemoryLiveBytes };
enum WaitField : uint8_t { AwaitedHandle = Duration + 1 };
/// The node EdgeTo starts only after EdgeFrom has finished. An edge from 0 says
/// that the graph has nested graphs, whose inner edges are unknown.
enum GraphEdgeField : uint8_t { EdgeFrom = Duration + 1, EdgeTo };

} // namespace gpuinstr::format

#endif
