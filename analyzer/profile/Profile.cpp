#include "profile/Profile.h"

#include "profile/Coverage.h"
#include "profile/Filter.h"
#include "profile/Job.h"
#include "profile/MissingData.h"
#include "profile/RowBuilder.h"
#include "profile/Sources.h"
#include "recording/Progress.h"
#include "support/Invariant.h"

#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

/// Whether the recorded process is still running. An exec keeps the pid and the
/// start time, so the executable is compared too.
bool isRunning(const record::Header &Header, const std::string &Program) {
  return isAlive(Header) &&
         llvm::sys::fs::equivalent(
             "/proc/" + std::to_string(Header.Pid) + "/exe", Program);
}

/// Keeps only the most complete copy of each recording. Copies occur when a
/// merged file is in the same folder as the recordings that it was made from.
std::vector<Recording> withoutCopies(std::vector<Recording> All) {
  std::map<ProcessIdentity, Recording *> Best;
  for (Recording &Copy : All)
    if (Recording *&Known = Best[identityOf(Copy.Header)];
        !Known || completenessOf(*Known) < completenessOf(Copy))
      Known = &Copy;
  std::vector<Recording> Kept;
  Kept.reserve(Best.size());
  for (const auto &[Identity, Copy] : Best)
    Kept.push_back(std::move(*Copy));
  return Kept;
}

/// Reads all the recordings. An unreadable file only adds a note, so that the
/// others can still be reported.
llvm::Expected<std::vector<Recording>>
readRecordings(const Contents &Found, bool WantsEvents, NoteList &Notes) {
  std::string FirstFailure = Found.Faults.empty() ? "" : Found.Faults.front();
  for (const std::string &Fault : Found.Faults)
    Notes.add(Fault + "; it is left out");
  std::vector<Recording> Recordings;
  Progress Meter("reading recordings", Found.Recordings.size());
  for (const Stored &Place : Found.Recordings) {
    Meter.advance();
    llvm::Expected<Recording> Read = readRecording(Place, WantsEvents);
    if (Read) {
      Recordings.push_back(std::move(*Read));
      continue;
    }
    if (Read.errorIsA<NewerFormat>())
      return Read.takeError();
    const std::string Failure = llvm::toString(Read.takeError());
    Notes.add(Failure + "; it is left out");
    if (FirstFailure.empty())
      FirstFailure = Failure;
  }
  if (Recordings.empty())
    return llvm::createStringError(
        FirstFailure.empty() ? "the file holds no recording" : FirstFailure);
  return withoutCopies(std::move(Recordings));
}

/// Adds up the runs, without the gaps between them. A job counts as its longest
/// rank, because the ranks' clocks may differ.
uint64_t wallNsOf(const std::deque<Process> &Processes) {
  std::map<std::pair<std::string, std::optional<int64_t>>,
           std::pair<uint64_t, uint64_t>>
      Spans;
  for (const Process &Own : Processes) {
    auto &[Start, End] =
        Spans.try_emplace({Own.RunId, Own.Rank}, UINT64_MAX, 0).first->second;
    Start = std::min(Start, Own.StartUnixNs);
    End = std::max(End, Own.StartUnixNs + Own.WallNs);
  }
  std::map<std::string, uint64_t> Longest;
  for (const auto &[Key, Span] : Spans)
    Longest[Key.first] = std::max(Longest[Key.first], Span.second - Span.first);
  uint64_t Wall = 0;
  for (const auto &[RunId, Ns] : Longest)
    Wall += Ns;
  return Wall;
}

void addProcesses(Profile &Run) {
  Run.StartUnixNs = UINT64_MAX;
  for (const Recording &Source : Run.Recordings) {
    Run.Processes.push_back(processOf(Source));
    Run.StartUnixNs = std::min(Run.StartUnixNs, Source.Header.StartUnixNs);
    for (const auto &[Id, Record] : Source.Ranges)
      if (const std::string &Name = Source.Strings.get(Record.Name);
          llvm::is_contained(Name, format::NumberMark))
        Run.RangePatterns.insert(Name);
  }
  Run.WallNs = wallNsOf(Run.Processes);
  findRanks(Run);
}

std::unique_ptr<Profile>
assemble(Provenance From, std::vector<Recording> Recordings, NoteList Notes) {
  invariant(!Recordings.empty(), "a profile has a recording");
  auto Built = std::make_unique<Profile>();
  Profile &Run = *Built;
  Run.MadeFrom = std::move(From);
  const auto &[Files, Frames, Foreign] = Run.MadeFrom;
  Run.Folder = Files.Folder;
  Run.Recordings = std::move(Recordings);
  Run.Notes = std::move(Notes);
  addProcesses(Run);
  if (Files.IsOneRank)
    Run.MissingRanks.clear();
  noteMissingRanks(Run);
  noteEndings(Run);

  Symbols Lines(Files.Folder, Frames);
  Locator Places(Run.Recordings, Lines, Foreign, Run.Locations);
  DevicesByIdentity KnownDevices;
  // Rows are large, and most operations have just one.
  size_t Operations = 0;
  for (const Recording &Source : Run.Recordings)
    Operations += Source.Operations.size();
  Run.Rows.reserve(Operations + Operations / 4);
  for (Process &Owner : Run.Processes) {
    noteMissingData(Owner, Run);
    addRows(Owner, Places, KnownDevices, Run);
  }
  addSourceHashes(Lines, Run);
  Run.KernelTexts = Places.takeKernelTexts();
  Lines.save();

  settleDeviceNumbers(Run);
  // When processes share a device by time slicing, each kernel's time includes
  // the other processes' slices, so the sum can exceed the wall time.
  for (Device &Shared : Run.Devices)
    if (Shared.BusyIsEstimate)
      Shared.BusyNs = std::min(Shared.BusyNs, Run.WallNs);
  llvm::stable_sort(Run.UnfinishedLines,
                    [](const UnfinishedLine &A, const UnfinishedLine &B) {
                      return A.OldestNs < B.OldestNs;
                    });
  for (const Row &Part : Run.Rows) {
    invariant(Part.Of.From && Part.Of.In,
              "an ungrouped row has an origin and a process");
    Run.Overall.add(Part.Sum);
  }
  findGaps(Run);
  noteRowGaps(Run);
  return Built;
}

using DeviceTimes = llvm::DenseMap<const Device *, uint64_t>;

DeviceTimes timeOnEachDevice(const Profile &Run) {
  DeviceTimes Times;
  for (const Row &Part : Run.Rows)
    if (Part.Of.Kind != GPUINSTR_KIND_RANGE)
      Times[Part.Of.OnDevice] += Part.Sum.DeviceNs.value_or(0);
  return Times;
}

void leaveOut(const Selector &Chosen, Profile &Run) {
  for (Process &Owner : Run.Processes)
    for (ById<Subject> *Table : {&Owner.CallSubjects, &Owner.WorkSubjects})
      for (auto &[Id, Of] : *Table)
        Of.IsLeftOut = !Chosen.keeps(Of);
  const auto IsLeftOut = [&](const auto &Own) { return !Chosen.keeps(Own.Of); };
  const DeviceTimes Before = timeOnEachDevice(Run);
  llvm::erase_if(Run.Rows, IsLeftOut);
  const DeviceTimes After = timeOnEachDevice(Run);
  // The totals do not say which work overlapped. If none did, the kept work's
  // time is exactly its busy time.
  for (Device &On : Run.Devices)
    if (const uint64_t Ns = After.lookup(&On); Ns < Before.lookup(&On)) {
      On.BusyIsEstimate = Ns && On.BusyNs != Before.lookup(&On);
      On.BusyNs = std::min(On.BusyNs, Ns);
    }
  llvm::erase_if(Run.UnfinishedLines, IsLeftOut);
  Run.Overall = {};
  for (const Row &Part : Run.Rows)
    Run.Overall.add(Part.Sum);
}

} // namespace

uint64_t lostBy(const Process &Owner) {
  const record::Header &Header = Owner.Recorded->Header;
  return Header.LostCalls + Header.LostWork + Header.LostTimestamps;
}

Process processOf(const Recording &Source) {
  const record::Header &Header = Source.Header;
  Process Result;
  Result.Recorded = &Source;
  Result.Pid = Header.Pid;
  Result.ParentPid = Header.ParentPid;
  Result.Host = Header.Host;
  Result.Rank = Header.Rank;
  Result.Program = Source.Strings.get(Header.Program);
  Result.RunId = Header.RunId;
  Result.Complete =
      Header.EndNs && !Header.ExitedFromOtherThread && !Header.ExitedInCall;
  Result.IsRunning = isRunning(Header, Result.Program);
  Result.Mode = Header.Mode;
  Result.DeviceError = Header.DeviceError;
  Result.StartUnixNs = Header.StartUnixNs;
  Result.WallNs = minus(Source.endNs(), Header.StartNs);
  return Result;
}

std::unique_ptr<const Profile> buildProfile(Provenance From,
                                            std::vector<Recording> Recordings,
                                            NoteList Notes) {
  return assemble(std::move(From), std::move(Recordings), std::move(Notes));
}

std::unique_ptr<const Profile>
buildPart(std::unique_ptr<const Profile> Whole,
          std::vector<Recording> Recordings, const Selector &Chosen,
          Narrowing Kept, const std::vector<std::string> &Notes) {
  std::unique_ptr<Profile> Part =
      assemble(Whole->MadeFrom, std::move(Recordings), {});
  leaveOut(Chosen, *Part);
  // Gaps that are inferred from a part of the calls would be false.
  std::set<ProcessIdentity> Blind;
  for (const Process &Owner : Whole->Processes)
    if (Owner.IsBlind)
      Blind.insert(identityOf(Owner.Recorded->Header));
  for (Process &Owner : Part->Processes)
    Owner.IsBlind = Blind.count(identityOf(Owner.Recorded->Header));
  Part->Gaps = Whole->Gaps;
  Part->Notes = Whole->Notes;
  for (const std::string &Note : Notes)
    Part->Notes.add(Note);
  Part->MissingRanks = Whole->MissingRanks;
  Part->StartUnixNs = Whole->StartUnixNs;
  if (!Kept.Calls.empty())
    Part->WallNs = minus(Kept.ToNs, Kept.FromNs);
  Part->Kept = std::move(Kept);
  Part->Unfiltered = std::move(Whole);
  return Part;
}

llvm::Expected<std::unique_ptr<const Profile>>
loadProfile(const RunFiles &Run, const Frameworks &Foreign, bool WantsEvents) {
  llvm::Expected<Contents> Found = listContents(Run.Recordings);
  if (!Found)
    return Found.takeError();
  NoteList Notes;
  for (const std::string &Fault : Run.Faults)
    Notes.add(Fault);
  llvm::Expected<std::vector<Recording>> Recordings =
      readRecordings(*Found, WantsEvents, Notes);
  if (!Recordings)
    return Recordings.takeError();
  return buildProfile({Run, Found->Frames, Foreign}, std::move(*Recordings),
                      std::move(Notes));
}

void Profile::addGap(format::GapCause Cause, const std::string &Text) {
  constexpr size_t MostGaps = 64;
  if (llvm::any_of(Gaps, [&](const Gap &Known) { return Known.Text == Text; }))
    return;
  if (Gaps.size() < MostGaps)
    Gaps.push_back({Cause, Text});
  else
    Notes.add(Text);
}

bool Profile::isBlind() const {
  return llvm::any_of(Processes, [](const Process &P) { return P.IsBlind; });
}

uint64_t Profile::recordedNs() const {
  uint64_t Most = 0;
  for (const Process &Owner : Processes) {
    uint64_t Ns = Owner.WallNs;
    for (const auto &[FromNs, ToNs] : Owner.Recorded->pauses())
      Ns -= ToNs - FromNs;
    if (Ns == Owner.WallNs || !Kept.Calls.empty())
      return WallNs;
    Most = std::max(Most, Ns);
  }
  return std::min(Most, WallNs);
}

std::optional<double> Profile::samplingCost() const {
  std::optional<double> Most;
  for (const Process &Owner : Processes)
    for (const auto &[Id, Own] : Owner.Recorded->Sampling)
      Most = std::max(Most.value_or(0), static_cast<double>(Own.CostNs) /
                                            std::max<double>(Owner.WallNs, 1));
  return Most;
}

std::optional<double> Profile::samplingBudget() const {
  for (const Recording &Source : Recordings)
    if (!Source.Sampling.empty())
      return Source.Sampling.begin()->second.Budget;
  return std::nullopt;
}

Count Profile::busyNs() const {
  if (const Totals &All = whole().Overall; !All.DeviceNs || All.IsSampled)
    return std::nullopt;
  uint64_t Busy = 0;
  for (const Device &On : Devices)
    Busy += On.BusyNs;
  return Busy;
}

} // namespace gpuinstr
