// A recording's header, and the chunks that follow it.
#ifndef GPUINSTR_CONTRACT_FILELAYOUT_H
#define GPUINSTR_CONTRACT_FILELAYOUT_H

// The analyzer's stages outside recording/ are compiled with this macro, so
// that they cannot depend on the layout.
#ifdef GPUINSTR_HIDES_RECORDING_LAYOUT
#error "Only analyzer/recording/ may know the layout; use its typed records."
#endif

#include <array>
#include <cstdint>

namespace gpuinstr::format {

constexpr uint32_t Version = 1;
constexpr std::array<char, 8> Magic = {'G', 'P', 'U', 'I', 'N', 'S', 'T', 'R'};

/// Indexes FileHeader::Losses.
enum class Loss : uint8_t {
  /// Calls that are in no total.
  Calls = 0,
  /// Device work that the vendor's library dropped, or that the runtime could
  /// not store.
  Work = 1,
  /// Device work reported with zero or reversed timestamps.
  Timestamps = 2,
  /// Events left out of the log; the totals have them.
  Events = 3,
};

enum EndingFlag : uint8_t {
  /// A thread called exit while the main thread was still running.
  ExitedFromOtherThread = 1 << 0,
  /// Device work was still unfinished when the runtime's wait at exit timed
  /// out.
  GaveUpWaiting = 1 << 1,
  /// exit was called during a GPU call, as a signal handler may do.
  ExitedInCall = 1 << 2,
};

enum CoverageFlag : uint8_t {
  /// OpenCL's loader gave the runtime every call, from its first one on.
  SawAllOpenCL = 1 << 0,
  /// The program was not linked with the runtime. A vendor's library loaded the
  /// runtime, and the recording starts only then.
  WasInjected = 1 << 1,
};

enum RemoteFlag : uint8_t {
  /// The first release's runtime does not look for requests.
  TakesRequests = 1 << 0,
  /// A thread looks for them, so they are obeyed even without a GPU call.
  IsWatched = 1 << 1,
  IsStopped = 1 << 2,
};

/// Through this, another process starts and stops the recording. That process
/// writes the first two fields, in order, and the runtime writes the others.
struct Remote {
  /// How long to record for; 0 leaves it to the program's settings.
  uint64_t DurationNs;
  /// Differs from the request before it. It is odd to start, and even to stop.
  uint32_t Request;
  uint32_t Obeyed;
  /// When a delay or a duration ends; 0 if none is running.
  uint64_t NextChangeNs;
  uint64_t Flags;
};

struct FileHeader {
  std::array<char, 8> Magic;
  uint32_t Version;
  uint32_t FirstChunkOffset;
  std::array<char, 32> RunId;
  uint64_t Pid;
  uint64_t ParentPid;
  /// The process's start time as the kernel reports it. It distinguishes
  /// processes that had the same pid.
  uint64_t ProcessStartMark;
  /// -1 outside a parallel job.
  int64_t Rank;
  /// The start of the recording, on its monotonic clock and in Unix time. With
  /// the pair for the end, this relates the two clocks.
  uint64_t StartNs;
  uint64_t StartUnixNs;
  /// Both 0 until the process exits normally.
  uint64_t EndNs;
  uint64_t EndUnixNs;
  /// The start of the earliest event that the log lacks, or 0.
  uint64_t EventsStoppedNs;
  /// The offset at which the last chunk so far ends. A file that is shorter
  /// than this has been truncated.
  uint64_t FileSize;
  uint32_t Mode;
  /// The string id of the program's path.
  uint32_t Program;
  std::array<uint64_t, 4> Losses;
  /// How far back a flight recorder keeps events; 0 if all are kept.
  uint64_t KeepLastNs;
  /// Events that ended before this time may have been overwritten.
  uint64_t OverwrittenNs;
  Remote Control;
  std::array<uint64_t, 2> Reserved;
  uint64_t CoverageFlags;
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
  /// The chunk's size in bytes, including this header.
  uint32_t Size;
  /// The thread slot whose calls an event chunk holds; 0 for device work.
  uint32_t Thread;
  /// The number of completely written bytes after this header. The writer
  /// updates it only after it has written those bytes.
  uint64_t Used;
};
static_assert(sizeof(ChunkHeader) == 24);

} // namespace gpuinstr::format

#endif
