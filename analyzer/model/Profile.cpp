#include "model/Profile.h"

#include "model/Gaps.h"
#include "model/Job.h"
#include "model/Progress.h"
#include "model/RowBuilder.h"
#include "model/Sources.h"
#include "support/ProcessStatus.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

/// After exec the pid and its start are the same, but not the program.
bool isRunning(const format::FileHeader &Header, const Process &Recorded) {
  std::array<char, 256> Host{};
  gethostname(Host.data(), Host.size() - 1);
  if (Header.EndNs || Recorded.Host != Host.data())
    return false;
  const std::string Pid = std::to_string(Header.Pid);
  const ProcessStatus Now = processStatus(Pid);
  return Now.StartMark == Header.ProcessStartMark && !Now.HasEnded &&
         llvm::sys::fs::equivalent("/proc/" + Pid + "/exe", Recorded.Program);
}

/// One bad file must not hide the others.
llvm::Error readRecordings(const Contents &Found, Profile &Into) {
  std::string FirstFailure = Found.Faults.empty() ? "" : Found.Faults.front();
  for (const std::string &Fault : Found.Faults)
    Into.note(Fault + "; it is left out");
  Progress Meter("reading recordings", Found.Recordings.size());
  for (const Stored &Path : Found.Recordings) {
    Meter.advance();
    llvm::Expected<Recording> Next = readRecording(Path);
    if (Next) {
      Into.Recordings.push_back(std::move(*Next));
      continue;
    }
    if (Next.errorIsA<NewerFormat>())
      return Next.takeError();
    const std::string Failure = llvm::toString(Next.takeError());
    Into.note(Failure + "; it is left out");
    if (FirstFailure.empty())
      FirstFailure = Failure;
  }
  if (Into.Recordings.empty())
    return llvm::createStringError(
        FirstFailure.empty() ? "the file holds no recording" : FirstFailure);
  // A merged file may lie beside the recordings that it was made of.
  std::map<ProcessIdentity, Recording *> Best;
  for (Recording &Next : Into.Recordings)
    if (Recording *&Known = Best[identityOf(Next.Header)];
        !Known || wholenessOf(*Known) < wholenessOf(Next))
      Known = &Next;
  std::vector<Recording> Kept;
  Kept.reserve(Best.size());
  for (const auto &[Identity, Next] : Best)
    Kept.push_back(std::move(*Next));
  Into.Recordings = std::move(Kept);
  return llvm::Error::success();
}

} // namespace

Process processOf(const Recording &Source) {
  const format::FileHeader &Header = Source.Header;
  Process Result;
  Result.Pid = Header.Pid;
  Result.ParentPid = Header.ParentPid;
  Result.Host = Header.Host.data();
  if (Header.Rank >= 0)
    Result.Rank = Header.Rank;
  Result.Program = Source.Strings.get(Header.Program);
  Result.RunId = Header.RunId.data();
  Result.Complete =
      Header.EndNs && !(Header.EndingFlags &
                        (format::ExitedFromOtherThread | format::ExitedInCall));
  Result.IsRunning = isRunning(Header, Result);
  Result.Mode = Source.isIn(format::Mode::Trace)   ? format::Mode::Trace
                : Source.isIn(format::Mode::Light) ? format::Mode::Light
                                                   : format::Mode::Profile;
  Result.DeviceError = Header.DeviceError;
  Result.StartUnixNs = Header.StartUnixNs;
  Result.WallNs =
      std::max({Header.EndNs, Source.LastActiveNs, Header.StartNs}) -
      Header.StartNs;
  return Result;
}

llvm::Expected<Profile> loadProfile(const RunFiles &Run) {
  Profile Result;
  Result.Folder = Run.Folder;
  llvm::Expected<Contents> Found = listContents(Run.Recordings);
  if (!Found)
    return Found.takeError();
  if (llvm::Error Failure = readRecordings(*Found, Result))
    return Failure;
  std::set<std::string> RunIds;
  for (const Recording &Source : Result.Recordings)
    RunIds.insert(Result.Processes.emplace_back(processOf(Source)).RunId);
  Result.findStart();
  findRanks(Result);
  if (Run.IsOneRank)
    Result.MissingRanks.clear();
  else
    noteMissingRanks(Result);
  noteEndings(Result);
  Symbols Lines(Run.Folder, Found->Frames);
  Locator Places(Result.Recordings, Lines);
  for (auto [Source, Owner] : llvm::zip(Result.Recordings, Result.Processes)) {
    noteGaps(Source, Owner, Result);
    addRows(Source, Owner, Places, Result);
  }
  settleDeviceNumbers(Result);
  // Kernels of processes that take turns on a device include each other's
  // turns.
  const uint64_t WallNs = Result.wallNs();
  for (Device &Next : Result.Devices)
    if (Next.BusyIsEstimate)
      Next.BusyNs = std::min(Next.BusyNs, WallNs);
  noteUnendedCalls(Result);
  addSourceHashes(Lines, Result);
  Lines.save();
  llvm::stable_sort(Result.Suspects, [](const Suspect &A, const Suspect &B) {
    return A.OldestNs < B.OldestNs;
  });
  const uint64_t Start = Result.startUnixNs();
  for (Suspect &Next : Result.Suspects)
    Next.OldestNs = minus(Next.OldestNs, Start);
  for (const Row &Next : Result.Rows)
    Result.Overall.add(Next.Sum);
  noteCounterGaps(Result);
  if (RunIds.size() > 1)
    Result.note("this folder holds " + std::to_string(RunIds.size()) +
                " separate runs, which are added together");
  if (llvm::any_of(Result.Origins,
                   [](const Origin &O) { return O.LostToRebuild; }))
    Result.note("a program or library has changed since the run, so the lines "
                "that called into libraries are unknown");
  else if (llvm::any_of(Result.Rows, [](const Row &R) {
             return R.Sum.Device.Sum && R.Of.From->IsInLibrary;
           }))
    Result.note(
        "some work is shown at a library's line, because its callers have "
        "no line tables; build them with gpuinstr-cc, and do not strip them");
  return Result;
}

std::optional<double> Row::linkBandwidth() const {
  if (Of.Kind != GPUINSTR_KIND_COPY ||
      (Of.Name != "HtoD" && Of.Name != "DtoH") || !Of.OnDevice)
    return std::nullopt;
  const format::DeviceLimitsRecord &Limits = Of.OnDevice->Limits;
  const auto Peak = static_cast<double>(Limits.LinkBytesPerSecond);
  // A copy that is faster has gone another way, such as NVLink.
  if (Peak == 0 || (Limits.Flags & format::SharesHostMemory) ||
      Sum.bandwidth().value_or(0) * 1e9 > Peak)
    return std::nullopt;
  return Peak;
}

std::optional<double> Row::linkShare() const {
  if (!linkBandwidth() || !Sum.bandwidth())
    return std::nullopt;
  return *Sum.bandwidth() * 1e9 / *linkBandwidth();
}

std::string Stream::name() const {
  static constexpr std::array<const char *, 4> Roles = {
      "", " (default)", " (thread's)", " and later"};
  return std::to_string(Id) + Roles[static_cast<size_t>(Role)];
}

std::string Subject::streamName() const {
  if (!OnStream)
    return "no stream";
  const bool IsQueue = OnDevice && OnDevice->Backend != GPUINSTR_BACKEND_CUDA;
  return (IsQueue ? "queue " : "stream ") + OnStream->name();
}

std::string Range::path() const {
  std::vector<llvm::StringRef> Names;
  for (const Range *Next = this; Next; Next = Next->Parent)
    Names.emplace_back(Next->Name);
  return llvm::join(llvm::reverse(Names), "/");
}

void Profile::findStart() {
  StartUnixNs = UINT64_MAX;
  for (const Process &Next : Processes)
    StartUnixNs = std::min(StartUnixNs, Next.StartUnixNs);
}

uint64_t Profile::wallNs() const {
  // The time between separate runs is nobody's, and ranks' clocks may differ.
  std::map<std::pair<std::string, std::optional<int64_t>>,
           std::pair<uint64_t, uint64_t>>
      Spans;
  for (const Process &Next : Processes) {
    auto &[Start, End] =
        Spans.try_emplace({Next.RunId, Next.Rank}, UINT64_MAX, 0).first->second;
    Start = std::min(Start, Next.StartUnixNs);
    End = std::max(End, Next.StartUnixNs + Next.WallNs);
  }
  std::map<std::string, uint64_t> Longest;
  for (const auto &[Key, Span] : Spans)
    Longest[Key.first] = std::max(Longest[Key.first], Span.second - Span.first);
  uint64_t Wall = 0;
  for (const auto &[RunId, Ns] : Longest)
    Wall += Ns;
  return Wall;
}

Count Profile::busyNs() const {
  if (!Overall.Device.Sum || Overall.DeviceIsEstimate)
    return std::nullopt;
  uint64_t Busy = 0;
  for (const Device &Next : Devices)
    Busy += Next.BusyNs;
  return Busy;
}

void Profile::note(const std::string &Text) {
  constexpr size_t MostNotes = 4096;
  if (Notes.size() <= MostNotes && !llvm::is_contained(Notes, Text))
    Notes.push_back(Notes.size() < MostNotes ? Text
                                             : "further notes are left out");
}

llvm::StringRef kindName(unsigned Kind) {
  static constexpr std::array<llvm::StringLiteral, 13> Names = {
      "other",  "kernel", "copy",  "memset", "sync",  "alloc", "free",
      "stream", "event",  "graph", "build",  "range", "mpi"};
  return Names[Kind < Names.size() ? Kind : 0];
}

} // namespace gpuinstr
