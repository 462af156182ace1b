// The totals of a run. A Profile is built once, and is const from then on. It
// reads no events; a Trace does that.
#ifndef GPUINSTR_ANALYZER_PROFILE_PROFILE_H
#define GPUINSTR_ANALYZER_PROFILE_PROFILE_H

#include "profile/KeptCalls.h"
#include "profile/Notes.h"
#include "profile/Totals.h"
#include "recording/RunFiles.h"

#include <deque>

namespace gpuinstr {

/// One line's launches, on one stream, that are not known to have finished.
struct UnfinishedLine {
  Subject Of;
  uint64_t Launches;
  /// When the oldest of these launches was made, measured from the start of the
  /// run.
  uint64_t OldestNs;
};

/// Something that the run is known to lack, which limits what can be concluded.
struct Gap {
  format::GapCause Cause;
  std::string Text;
};

class Selector;

/// What a profile is built from, besides its recordings.
struct Provenance {
  RunFiles Files;
  /// Contents::Frames.
  std::vector<Stored> Frames = {};
  Frameworks Foreign = {};
};

/// How a filter has narrowed a run.
struct Narrowing {
  /// The filter's options. Empty if nothing was left out.
  std::string Options;
  /// With a filter by time, one for each process. Otherwise empty.
  std::vector<KeptCalls> Calls = {};
  /// The period of those calls and their work, from the start of the run.
  uint64_t FromNs = 0;
  uint64_t ToNs = UINT64_MAX;
};

struct Profile {
  Profile() = default;
  /// Rows point into the other members, so a profile cannot be copied or moved.
  Profile(const Profile &) = delete;

  std::string Folder;
  Provenance MadeFrom;
  /// Set if this profile was made from another, by a filter or to count events.
  std::unique_ptr<const Profile> Unfiltered;
  Narrowing Kept;
  /// In order of rank, and then of start.
  std::vector<Recording> Recordings;
  /// One for each recording, in the same order.
  std::deque<Process> Processes;
  std::deque<Device> Devices;
  std::deque<Stream> Streams;
  std::deque<Origin> Origins;
  LocationStore Locations;
  std::set<Range> Ranges;
  /// What Range::Unnested points to.
  std::set<Range> UnnestedRanges;
  /// The patterns of numbered names that any process has folded. All the names
  /// that match one are shown as the pattern.
  std::set<std::string> RangePatterns;
  /// The lines of device code, keyed by source file and line number.
  std::map<std::pair<std::string, unsigned>, Location> DeviceLines;
  /// The hashes of each source file's contents as it was compiled, by the hash
  /// of its Location::Source.
  std::map<uint64_t, std::set<uint64_t>> SourceHashes;
  /// The files that have the code of counted OpenCL kernels, by
  /// Location::Source.
  std::map<std::string, std::string> KernelTexts;

  /// The rows, divided as finely as the recordings allow. groupRows combines
  /// them for a report.
  std::vector<Row> Rows;
  Totals Overall;
  /// The unfinished launches of processes that ended abnormally, oldest first
  /// by each host's own clock. Trace::unfinishedLines orders them on a common
  /// clock.
  std::vector<UnfinishedLine> UnfinishedLines;

  /// The earliest start of any process.
  uint64_t StartUnixNs = 0;
  uint64_t WallNs = 0;
  /// Both are in ascending order.
  std::vector<int64_t> Ranks;
  std::vector<int64_t> MissingRanks;
  /// Maps an NCCL communicator's key, and a rank in that communicator, to the
  /// rank in the job.
  std::map<std::pair<uint64_t, int32_t>, int64_t> NcclRanks;

  /// Calls and device work that are in no figure.
  uint64_t Lost = 0;
  /// Events that are in the totals only.
  uint64_t LostEvents = 0;
  std::vector<Gap> Gaps;
  NoteList Notes;

  const Profile &whole() const { return Unfiltered ? *Unfiltered : *this; }
  /// Adds a gap, unless it is there already.
  void addGap(format::GapCause Cause, const std::string &Text);
  /// Whether some device work may be in no figure.
  bool isBlind() const;
  /// The sum of the devices' busy times. It is unknown if nothing was timed, or
  /// only samples were.
  Count busyNs() const;
  /// The wall time, less that in which recording was stopped. With several
  /// processes it is that of the one that recorded for longest.
  uint64_t recordedNs() const;
  /// What light mode's samples cost the process that they cost the most, as a
  /// fraction of its wall time; and the budget for that.
  std::optional<double> samplingCost() const;
  std::optional<double> samplingBudget() const;
};

llvm::Expected<std::unique_ptr<const Profile>>
loadProfile(const RunFiles &Run, const Frameworks &Foreign = {},
            bool WantsEvents = true);

/// Builds a profile from recordings that have already been read. Notes says
/// what could not be read.
std::unique_ptr<const Profile> buildProfile(Provenance From,
                                            std::vector<Recording> Recordings,
                                            NoteList Notes = {});

/// Builds the profile of the part of Whole that Chosen keeps. Recordings are
/// copies of Whole's, whose totals may have been counted again. What the whole
/// run lacks is said of the part too, followed by Notes.
std::unique_ptr<const Profile> buildPart(std::unique_ptr<const Profile> Whole,
                                         std::vector<Recording> Recordings,
                                         const Selector &Chosen, Narrowing Kept,
                                         const std::vector<std::string> &Notes);

/// The calls and device work of one process that are in no figure.
uint64_t lostBy(const Process &Owner);

/// Describes the process that made a recording. The result points to Source,
/// and has no devices or subjects yet.
Process processOf(const Recording &Source);

} // namespace gpuinstr

#endif
