// A run: the one model that every view reads.
#ifndef GPUINSTR_ANALYZER_MODEL_PROFILE_H
#define GPUINSTR_ANALYZER_MODEL_PROFILE_H

#include "contract/probe.h"
#include "model/Locator.h"
#include "model/Messages.h"
#include "model/RunFiles.h"
#include "model/Totals.h"

#include <deque>

namespace gpuinstr {

struct Device;

struct Process {
  uint64_t Pid = 0;
  uint64_t ParentPid = 0;
  std::string Host;
  std::optional<int64_t> Rank;
  std::string Program;
  std::string RunId;
  bool Complete = false;
  bool IsRunning = false;
  format::Mode Mode = format::Mode::Trace;
  /// The first error that left a device unusable, or 0.
  int64_t DeviceError = 0;
  uint64_t StartUnixNs = 0;
  /// To its last recorded call, if it is not complete.
  uint64_t WallNs = 0;
  std::vector<const Device *> Devices;
};

struct Device {
  unsigned Backend = 0;
  unsigned Ordinal = 0;
  std::string Name;
  std::string Uuid;
  std::string Host;
  /// Summed over processes.
  uint64_t BusyNs = 0;
  /// Some work could not be checked for overlap, so BusyNs may be high.
  bool BusyIsEstimate = false;
  format::DeviceLimitsRecord Limits{};
  /// Ordinal is ours, because processes knew several devices by one.
  bool IsRenumbered = false;
};

struct Stream {
  const Process *Owner = nullptr;
  uint32_t Id = 0;
  format::StreamRole Role = format::StreamRole::Created;

  /// "2 (default)".
  std::string name() const;
};

/// The same names, nested in the same way, are one range in all processes.
struct Range {
  std::string Name;
  const Range *Parent = nullptr;
  size_t Depth = 1;

  /// "outer/inner".
  std::string path() const;
  bool operator<(const Range &Other) const {
    return std::tie(Parent, Name) < std::tie(Other.Parent, Other.Name);
  }
};

/// What a row's figures are of. Null and empty stand for none, or several.
struct Subject {
  std::optional<unsigned> Kind;
  std::string Api;
  /// A kernel's name or a copy's direction; for other kinds, the API's name.
  std::string Name;
  const Origin *From = nullptr;
  const Process *In = nullptr;
  const Stream *OnStream = nullptr;
  const Device *OnDevice = nullptr;
  const Range *InRange = nullptr;
  std::optional<int64_t> Rank = {};
  /// Of a copy between two devices.
  const Device *Source = nullptr;
  const Device *Destination = nullptr;

  /// "stream 2 (default)", or OpenCL's "queue 2".
  std::string streamName() const;
};

struct Row {
  Subject Of;
  Totals Sum;

  /// For copies between the host and a device, in bytes a second.
  std::optional<double> linkBandwidth() const;
  /// The copies' bandwidth, as a fraction of that.
  std::optional<double> linkShare() const;
};

/// One line's launches, on one stream, that are not known to have finished.
struct Suspect {
  Subject Of;
  uint64_t Launches;
  /// From the start of the run.
  uint64_t OldestNs;
};

struct Profile {
  Profile() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a deque's may throw
  Profile(Profile &&) = default;
  /// Rows point into the other members.
  Profile(const Profile &) = delete;

  std::string Folder;
  /// These four are in step.
  std::vector<Recording> Recordings;
  std::deque<Process> Processes;
  /// By the id of a recording's work totals, for its events.
  std::vector<ById<Subject>> WorkSubjects;
  /// Likewise, by operation.
  std::vector<ById<Subject>> CallSubjects;

  std::deque<Device> Devices;
  /// By what tells a device from all others, whichever process sees it.
  std::map<std::string, Device *> DevicesByIdentity;
  std::deque<Stream> Streams;
  std::deque<Origin> Origins;
  std::set<Range> Ranges;
  std::map<std::pair<std::string, unsigned>, Location> DeviceLines;
  /// Of each source as it was compiled, by the hash of Location::Source.
  std::map<uint64_t, std::set<uint64_t>> SourceHashes;
  /// As finely divided as the recordings allow.
  std::vector<Row> Rows;
  Totals Overall;
  /// Oldest first; only of processes that have not ended well.
  std::vector<Suspect> Suspects;

  uint64_t StartUnixNs = 0;
  /// Each in order.
  std::vector<int64_t> Ranks;
  std::vector<int64_t> MissingRanks;
  /// The job's, by an NCCL communicator's key and a rank in it.
  std::map<std::pair<uint64_t, int32_t>, int64_t> NcclRanks;
  /// See matchMessages.
  std::optional<std::vector<Message>> Messages;

  /// Calls and device work that are in no figure.
  uint64_t Lost = 0;
  /// Events that are in the totals only.
  uint64_t LostEvents = 0;
  /// Sentences on what is missing, and why.
  std::vector<std::string> Notes;

  /// Call it whenever a process's start has changed.
  void findStart();
  uint64_t startUnixNs() const { return StartUnixNs; }
  /// The start of the run, on one recording's clock.
  uint64_t zeroOf(const Recording &Source) const {
    return Source.Header.StartNs - (Source.Header.StartUnixNs - startUnixNs());
  }
  uint64_t wallNs() const;
  /// Summed over devices; unknown when nothing was timed, or only samples.
  Count busyNs() const;
  void note(const std::string &Text);
};

llvm::Expected<Profile> loadProfile(const RunFiles &Run);

Process processOf(const Recording &Source);

llvm::StringRef kindName(unsigned Kind);

} // namespace gpuinstr

#endif
