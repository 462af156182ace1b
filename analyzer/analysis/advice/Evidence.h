// The figures behind each rule's findings. output/advice/ turns them into
// sentences.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EVIDENCE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EVIDENCE_H

#include "analysis/Kernels.h"

namespace gpuinstr::evidence {

struct FailedCall {
  int64_t Error;
  uint64_t Failed;
  uint64_t Calls;
  /// If the device itself failed, the number of lines whose launches may be to
  /// blame. Otherwise 0.
  uint64_t UnfinishedLines = 0;
};

struct Leak {
  uint64_t UnfreedBytes;
  Count AllocatedBytes;
  uint64_t Calls;
};

struct AllocationInLoop {
  uint64_t Repeats;
  const Subject *Free;
};

struct SyncInLoop {
  uint64_t Waits;
  /// The wait is a copy that brings the host a result.
  bool DeliversResult;
};

struct NeedlessSync {
  uint64_t Waits;
  const Subject *EarlierWait;
};

struct IdleGap {
  uint64_t Gaps;
  /// Null if the GPU was idle during the call itself.
  const Subject *NextCall;
};

struct PageableCopy {
  uint64_t Bytes;
  /// The rate expected from pinned memory, in GB/s.
  double PinnedRate;
  bool KnowsLink;
  /// The kind of memory was not recorded, and is inferred from the copy's
  /// speed.
  bool IsInferred;
};

struct SmallCopies {
  uint64_t Copies;
  uint64_t Bytes;
};

struct NoOverlap {
  enum class Cause : uint8_t {
    DefaultStream,
    FirstLaunch,
    Pageable,
    ImplicitWait
  };

  Cause Why;
  uint64_t Pairs;
  const Subject *EarlierWork;
};

struct ManagedThrashing {
  uint64_t AllocatedBytes;
  uint64_t BytesToDevice;
  uint64_t BytesToHost;
  uint64_t GpuFaults;
  uint64_t CpuFaults;
};

struct TinyKernels {
  uint64_t Launches;
};

struct SmallGrid {
  uint64_t Blocks;
  uint64_t Units;
  uint64_t LaunchNs;
  uint64_t Launches;
};

struct LowOccupancy {
  Shape Launch;
  /// Set if the cause is that a block is much smaller than a warp.
  Count WarpSize;
  bool HasCounters;
};

struct Spills {
  uint64_t BytesPerThread;
  Count Registers;
  /// The local memory traffic per launch; unknown without counters.
  Count MovedBytes;
  /// The traffic is on a line that calls sin, cos or tan.
  bool IsFromAngles = false;
};

/// The sectors or shared-memory wavefronts that an average launch uses, and the
/// fewest that its data would need.
struct ExcessAccess {
  double Made;
  double Ideal;
  /// They are those of one line, and not of the whole kernel.
  bool IsOfLine = false;
};
struct Uncoalesced : ExcessAccess {
  double SectorBytes;
  /// The same launches also have too few blocks.
  std::optional<SmallGrid> Grid = {};
};
struct BankConflicts : ExcessAccess {
  double Banks;
};

struct Divergence {
  /// The number of divergent branches per launch.
  double Branches;
  /// The share of a warp's threads that take part in an average instruction.
  double ActiveShare;
  double Lanes;
};

struct DebugBuild {};

struct TailWave {
  uint64_t Blocks;
  uint64_t BlocksAtOnce;
};

struct ContendedAtomics {
  /// Of warps, in one launch.
  double Instructions;
  bool IsShared;
  /// The lanes of a warp that meet at one address; 0 if they were not counted.
  double LanesAtAddress = 0;
};

struct DoublePrecision {
  /// Of threads, in one launch.
  double Operations;
  double Conversions;
};

struct IntegerDivision {
  /// Of warps, in one launch, and their share of its instructions.
  double Divisions;
  double Share;
};

struct ShortThreads {
  /// Of one thread.
  double Instructions;
  double LoadedBytes;
};

struct Barriers {
  uint64_t BlockThreads;
  /// The limit is the unit that executes them, and not the waiting.
  bool IsByNumber = false;
};

struct RepeatedLoads {
  /// What one launch loads, and the most that can be different bytes.
  double Bytes;
  double DistinctBytes;
  bool IsShared;
};

struct BelowPeak {
  /// Of a thread's average global load.
  std::optional<double> LoadBytes;
  std::optional<double> Occupancy;
  /// Where the warps stood most; null if that is unknown.
  const Location *Line;
  /// The whole grid is resident at once, with room to spare.
  bool HasRoomForBlocks;
};

struct ThrottledClocks {
  const Device *On;
  double MHz;
  bool IsByHeat;
};

struct SerialCopies {
  uint64_t Rounds;
  const Subject *Kernel;
  const Subject *CopyBack;
  uint64_t KernelNs;
};

struct HostCode {
  const Subject *NextCall;
  uint64_t WallNs;
};

struct Imbalance {
  /// The slow rank's time and the other ranks' median, at the place where the
  /// slow rank loses its time.
  struct Slowdown {
    uint64_t OwnNs;
    uint64_t UsualNs;
    /// If that place is host code between two calls, the second call; otherwise
    /// null.
    const Subject *Until;
  };

  int64_t SlowRank;
  /// How much longer the other ranks typically waited.
  uint64_t LagNs;
  /// The call in which the other ranks waited most.
  Subject Wait;
  std::optional<Slowdown> Cause;
  std::vector<int64_t> NearlyAsSlow;
};

struct LateSender {
  /// The pair of ranks that lost the most time, and the time that they lost.
  int64_t SendingRank;
  int64_t ReceivingRank;
  uint64_t WaitNs;
  uint64_t Calls;
  const Subject *Receive;
};

struct SharedGpu {
  std::vector<int64_t> Ranks;
  uint64_t OtherSharedGpus;
};

struct StagedPeerCopy {
  uint64_t Bytes;
};

} // namespace gpuinstr::evidence

#endif
