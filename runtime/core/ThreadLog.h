// One thread's calls. Nothing here is shared, so a call that the thread has
// made before takes no lock.
#ifndef GPUINSTR_RUNTIME_CORE_THREADLOG_H
#define GPUINSTR_RUNTIME_CORE_THREADLOG_H

#include "core/CallPaths.h"
#include "core/OpenLaunches.h"
#include "core/Ranges.h"
#include "gpuinstr/probe.h"

namespace gpuinstr {

/// A call that has begun and not yet ended.
struct Call {
  gpuinstr_probe *Probe = nullptr;
  /// Where on the stack it began.
  uintptr_t StackMark = 0;
  /// Copies, for callbacks: a call left by longjmp has no probe any more.
  unsigned Kind = 0;
  unsigned Flags = 0;

  // Set by the back end before the call is counted.
  uint32_t Name = 0;
  uint32_t Stream = 0;
  format::DeviceRecord *Device = nullptr;

  uint32_t Range = 0;
  /// Recording is stopped, or the site is excluded. So is the call's work.
  bool Ignored = false;
  bool Excluded = false;
  CallId Id;
  format::CallTotalsRecord *Totals = nullptr;
  uint64_t StartNs = 0;
  uint64_t EndNs = 0;
  /// It added a node to a graph instead of running.
  bool Captured = false;
  /// For the back end's use between the call's beginning and its end.
  uint32_t VendorId = 0;
  void *BackendState = nullptr;
  void *BackendArgument = nullptr;
};

/// Whether a successful call should be followed by finished work.
bool expectsWork(const gpuinstr_probe &Probe);

/// What all of a process's threads write to, or obey.
struct SharedLog {
  RecordingFile &File;
  Catalog &Names;
  CallPaths &Paths;
  StartedRanges &Ranges;
  const std::atomic<bool> &Recording;
};

class ThreadLog {
public:
  ThreadLog(const SharedLog &Shared, format::ThreadRecord &Slot);

  /// A thread starts to use this slot.
  void adopt();
  uint32_t id() const { return Slot.Id; }
  os::AddressRange stack() const { return Stack; }
  OpenLaunches &launches() { return Launches; }

  /// Null, and counted as lost, when calls are nested too deeply.
  Call *open(gpuinstr_probe &Probe);
  /// Counts the call and starts its clock.
  void count(Call &Open, const char *Site, const CallPath &Path);
  /// Adds the call's outcome; EndNs must be set.
  void close(Call &Open);

  Call *find(const gpuinstr_probe &Probe);
  Call *innermost() { return Depth ? &Calls[Depth - 1] : nullptr; }

  /// Counts the range; its time is added when it ends.
  OpenRange beginRange(const char *Site, std::string_view Name,
                       const CallPath &Path);
  void endRange(const OpenRange &Range);
  void pushRange(const OpenRange &Range);
  /// False if the domain has none pushed.
  bool popRange(const void *Domain);

  /// Catalog::string, remembered.
  uint32_t name(std::string_view Text);

private:
  void countIn(Call &Open, const char *Site, const CallPath &Path);
  format::CallTotalsRecord *totalsFor(uint32_t Operation);
  uint32_t currentRange();

  const SharedLog Shared;
  format::ThreadRecord &Slot;
  RecordWriter Writer;
  EventWriter Events;
  os::AddressRange Stack;
  OpenLaunches Launches;
  std::vector<OpenRange> Pushed;
  /// Pushes past the limit, which a program that never pops will reach.
  size_t UntrackedPushes = 0;

  std::array<Call, 16> Calls;
  size_t Depth = 0;
  uint64_t LastSequence = 0;
  std::unordered_map<uint64_t, format::CallTotalsRecord *> TotalsByCallHash;
  std::unordered_map<uint32_t, format::CallTotalsRecord *> TotalsByOperation;
  std::unordered_map<uint64_t, uint32_t> NamesByHash;
  std::unordered_map<uint64_t, uint32_t> RangesByNameAndParent;
};

} // namespace gpuinstr

#endif
