// One thread's calls. Nothing here is shared, so a call that the thread has
// made before takes no lock and allocates nothing.
#ifndef GPUINSTR_RUNTIME_CORE_THREADLOG_H
#define GPUINSTR_RUNTIME_CORE_THREADLOG_H

#include "core/Call.h"
#include "core/CallPaths.h"
#include "core/Clock.h"
#include "core/HandleCache.h"
#include "core/HashCache.h"
#include "core/OpenLaunches.h"
#include "core/Ranges.h"
#include "core/Regions.h"
#include "core/Unwinder.h"
#include "core/Window.h"

namespace gpuinstr {

constexpr unsigned BackendCount = GPUINSTR_BACKEND_OPENCL + 1;

/// What all of a process's threads write to, or obey.
struct SharedLog {
  RecordingFile &File;
  Catalog &Names;
  CallPaths &Paths;
  StartedRanges &Ranges;
  const Tickets &Waits;
  Window &Recording;
  SamplingCost &Cost;
  Bursts &Traced;
  const std::atomic<uint64_t> &CollectionNs;
};

struct ThreadState;

class ThreadLog {
public:
  ThreadLog(const SharedLog &Shared, format::ThreadRecord &Slot);

  /// A thread starts to use this slot.
  void adopt(ThreadState &Own);
  /// The same as that thread's thisThread(), for less.
  ThreadState &holder() const { return *HolderState; }
  /// The thread that has it is ending.
  void release() { Holder = 0; }
  bool isThisThreads() const {
    return Holder.load(std::memory_order_relaxed) == os::threadMark();
  }
  uint32_t id() const { return Slot.Id; }
  const ThreadStack &stack() const { return Stack; }
  OpenLaunches &launches() { return Launches; }
  HandleCache<Placement> &streams() { return Streams; }
  /// What a back end has found out about each site.
  HashCache<uint8_t> &siteFacts() { return FactsBySite; }
  RegionCache &regions() { return Regions; }
  ThreadBackendState &backends() { return Backends; }
  Unwinder &unwinder() { return Callers; }
  FreedBlocks &lastFree() { return LastFree; }

  /// Null, and counted as lost, when calls are nested too deeply.
  Call *open(gpuinstr_probe &Probe) {
    const auto Frame = reinterpret_cast<uintptr_t>(Probe.frame);
    return openAt(Probe,
                  Stack.holds(Frame) ? Frame : os::placeOnProgramStack(Frame));
  }
  bool isWindowDue() { return Shared.Recording.isDue(Time); }
  void followWindow() {
    if (isWindowDue())
      Shared.Recording.update();
  }
  /// For a launch or a copy. Returns true, having counted the call as left out,
  /// if there is no more to do for it.
  bool skipWork() {
    const bool Skips = Shared.Recording.skipsWork();
    Slot.IgnoredCalls += Skips ? 1 : 0;
    return Skips;
  }

  /// While bursts are on, the name of the latest work that had a probe.
  uint32_t lastProbedName() const { return LastProbedName; }
  /// One line may launch many graphs, and light mode must sample each. The
  /// values repeat, because a program may make new graphs without end.
  uint32_t likenessOfGraph(uint64_t Handle) {
    return LikenessByGraph.get(mixHash(0, Handle),
                               [&] { return 1 + GraphsSeen++ % 512; });
  }
  /// For a launch without a probe, in light mode. If the call is
  /// not sampled, this counts it by its name and returns true.
  GPUINSTR_SIDE_PATH bool countUnlessSampled(Call &Open, const char *Site);
  /// The same for a call with a shortcut, which is then not opened at all.
  bool repeatUnlessSampled(const Shortcut &Known);
  /// For a launch of a graph that is traced, although it is no sample.
  void addCostOfTracedGraph() { Shared.Cost.add(OfGraphs.usual()); }
  /// Counts the call, and decides whether it is timed.
  void count(Call &Open, const char *Site, const CallPath &Path);
  /// The last thing before the call, and the first after it.
  void startClock(Call &Open);
  void stopClock(Call &Open) {
    if (Open.HostWeight || Open.ChosenNs)
      Open.EndNs = Time.now();
  }
  /// Whether addWait would record anything for this call.
  bool recordsWaitsOf(const Call &Open) const {
    return (Open.Flags & GPUINSTR_HAS_WAIT_LIST) && Open.Probe->wait_count &&
           Open.HostWeight && Events.enabled();
  }
  /// Records that the call waits for an event. Handle is 0 for an event that no
  /// GPU call gives.
  void addWait(const Call &Open, uint64_t Handle) {
    Events.write(format::EventKind::Wait, Open.StartNs, Open.Id.Sequence, 0,
                 Handle);
  }
  /// Once for each call, however many times are read after it.
  void addTimerRead() {
    if (std::exchange(SequenceOfTimerRead, LastSequence) != LastSequence)
      Events.write(format::EventKind::TimerRead, Slot.LastActiveNs,
                   LastSequence, 0);
  }
  void addGraphEdge(uint64_t From, uint64_t To) {
    Events.write(format::EventKind::GraphEdge, os::monotonicNs(), LastSequence,
                 0, From, To);
  }
  /// The allocation has also filled its memory from the host's. That copy has
  /// no time of its own, because it is part of the allocation's host time.
  GPUINSTR_SIDE_PATH void countInitialCopy(const Call &Allocation);
  /// Adds the call's outcome.
  void close(Call &Open);
  /// Then close makes no system call.
  bool hasRoomForEvent() const { return Events.hasRoom(); }

  // A call with a shortcut is begun by repeat, in place of open, count and
  // startClock. That does nothing, and gives false, if the call is to be
  // sampled.
  Shortcuts &shortcuts() { return Repeated; }
  uint64_t shortcutKey(const gpuinstr_probe &Probe, const char *Site,
                       const CallPath &Path);
  bool repeat(gpuinstr_probe &Probe, const Shortcut &Known);
  /// In light mode, repeat opens no Call: the outcome goes straight to this.
  static Counter *onlyCounted(const gpuinstr_probe &Probe) {
    return Probe.token > MostNested ? reinterpret_cast<Counter *>(Probe.token)
                                    : nullptr;
  }

  Call *find(const gpuinstr_probe &Probe) {
    const uint64_t Index = Probe.token - 1;
    return Index < Depth && Calls[Index].Probe == &Probe ? &Calls[Index]
                                                         : nullptr;
  }
  Call *innermost() { return Depth ? &Calls[Depth - 1] : nullptr; }

  /// The calls that are open will have no host time.
  void dropHostTimes() {
    for (size_t I = 0; I < Depth; ++I)
      Calls[I].HostWeight = 0;
  }

  /// Facts has the kind, flags, family and device. The call starts at Ticks,
  /// unless it is the first of its kind.
  HostCall countHostCall(const char *Site, const CallPath &Path,
                         const format::OperationRecord &Facts, uint64_t Ticks);
  uint64_t timeAt(uint64_t Ticks) { return Slot.LastActiveNs = Time.at(Ticks); }
  void addMessage(const HostCall &In, const MessageEvent &Passed);
  /// Passed counts only if it is set.
  void endHostCall(const HostCall &Done, int64_t Status, uint64_t Bytes,
                   const MessageEvent &Passed);
  /// For bytes that are known only once a later call has returned.
  void addBytes(uint32_t Operation, uint64_t Bytes);

  /// Counts the range; its time is added when it ends.
  OpenRange beginRange(const char *Site, std::string_view Name,
                       const CallPath &Path);
  void endRange(const OpenRange &Range);
  ThreadRanges &ranges() { return Ranges; }

  /// Catalog::string, remembered.
  uint32_t name(std::string_view Text) { return name(Text, hashText(Text)); }
  uint32_t name(std::string_view Text, uint64_t Hash) {
    return NamesByText.get(Hash, [&] { return Shared.Names.string(Text); });
  }

private:
  static constexpr size_t MostNested = 16;

  GPUINSTR_SIDE_PATH void repeatOpened(gpuinstr_probe &Probe,
                                       const Shortcut &Known);
  GPUINSTR_SIDE_PATH void chooseSample(Call &Open);
  void chooseByBursts(Call &Open, Counter &Kind);
  GPUINSTR_SIDE_PATH void addSamplingCost(const Call &Open);
  Call *openAt(gpuinstr_probe &Probe, uintptr_t Mark);
  void addPending(Call &Open);
  void countIn(Call &Open, const char *Site, const CallPath &Path);
  Counter *counterFor(const Call &Open, const char *Site, const CallPath &Path);
  Counter *counterFor(format::OperationRecord Operation, const char *Site,
                      const CallPath &Path);
  Counter *counterFor(uint32_t Operation);

  std::atomic<uintptr_t> Holder{0};
  const SharedLog Shared;
  format::ThreadRecord &Slot;
  const bool IsLight;
  /// ThreadSanitizer would see the store of a wrapper, but not our locks.
  const bool LetsWrapperEndCalls;
  uint32_t LastProbedName = 0;
  size_t Depth = 0;
  uint64_t LastSequence = 0;
  uint64_t SequenceOfTimerRead = 0;
  ThreadStack Stack;
  Clock Time;
  OpenLaunches Launches;
  HashCache<Counter *> CountersByCall;
  HashCache<uint32_t> NamesByText;
  ThreadBackendState Backends;
  ThreadState *HolderState = nullptr;
  HashCache<Counter *> CountersByHostCall;
  HashCache<Counter *> RecentByOperation;
  EventWriter Events;
  ThreadRanges Ranges;
  std::array<Call, MostNested> Calls;
  HandleCache<Placement> Streams;
  Shortcuts Repeated;
  RegionCache Regions;
  FreedBlocks LastFree;

  RecordWriter Writer;
  std::unordered_map<uint32_t, Counter> CountersByOperation;
  HashCache<Catalog::NamedRange> RangesByNameAndParent;
  HashCache<uint8_t> FactsBySite;
  HashCache<uint32_t> LikenessByGraph;
  uint32_t GraphsSeen = 0;
  Unwinder Callers;
  DriverCost OfCalls{50'000};
  DriverCost OfGraphs{5'000'000};
};

} // namespace gpuinstr

#endif
