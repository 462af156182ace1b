#include "model/Profile.h"

#include "model/RowBuilder.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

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
  Result.Complete = Header.EndNs != 0;
  Result.HasEvents = Header.Mode == static_cast<uint32_t>(format::Mode::Trace);
  Result.StartUnixNs = Header.StartUnixNs;
  Result.WallNs =
      std::max({Header.EndNs, Source.LastActiveNs, Header.StartNs}) -
      Header.StartNs;
  return Result;
}

void noteGaps(const Recording &Source, const Process &Owner, Profile &Into) {
  const std::string Who = "process " + std::to_string(Owner.Pid);
  if (!Owner.Complete)
    Into.note(Who + " did not finish: it crashed, was killed or is still "
                    "running, and this is what it had recorded");
  if (!Source.Damage.empty())
    Into.note("only part of " + Source.FilePath +
              " could be read: " + Source.Damage);
  for (const auto &[What, Text] :
       {std::pair{format::Loss::Calls,
                  " calls could not be recorded, and are in no figure"},
        {format::Loss::Work, " records of device work were lost"},
        {format::Loss::Timestamps,
         " device operations came back without valid times"}})
    if (const uint64_t Lost = Source.loss(What)) {
      Into.Lost += Lost;
      Into.note("in " + Who + ", " + std::to_string(Lost) + Text);
    }
  if (const uint64_t Lost = Source.loss(format::Loss::Events)) {
    Into.LostEvents += Lost;
    const uint64_t StoppedNs =
        Source.Header.EventsStoppedNs - Source.Header.StartNs;
    Into.note("the event log of " + Who + " stopped " +
              std::to_string(StoppedNs / 1'000'000) +
              " ms in, at GPUINSTR_TRACE_LIMIT or a full disk; " +
              std::to_string(Lost) + " later events are in the totals only");
  }
  if (Source.IgnoredCalls)
    Into.note("in " + Who + ", " + std::to_string(Source.IgnoredCalls) +
              " calls are left out on request: recording was stopped, or "
              "--select excludes them");
  for (const auto &[Id, Probe] : Source.Sites)
    if (!Probe.AddressTaken.empty())
      Into.note("the program takes the address of " + Probe.AddressTaken +
                "; OpenCL calls through a pointer are in no figure");
  for (const std::string &Text : Source.Notes)
    Into.note(Text);
}

/// One bad file must not hide the others.
llvm::Error readRecordings(const RunFiles &Run, Profile &Into) {
  std::string FirstFailure;
  for (const std::string &Path : Run.Recordings) {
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
    return llvm::createStringError(FirstFailure);
  llvm::stable_sort(Into.Recordings,
                    [](const Recording &A, const Recording &B) {
                      return std::tie(A.Header.Rank, A.Header.StartUnixNs) <
                             std::tie(B.Header.Rank, B.Header.StartUnixNs);
                    });
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Profile> loadProfile(const RunFiles &Run) {
  Profile Result;
  Result.Folder = Run.Folder;
  if (llvm::Error Failure = readRecordings(Run, Result))
    return Failure;
  Symbols Lines(Run.Folder);
  Locator Places(Result.Recordings, Lines);
  std::set<std::string> RunIds;
  for (const Recording &Source : Result.Recordings) {
    const Process &Owner = Result.Processes.emplace_back(processOf(Source));
    RunIds.insert(Owner.RunId);
    noteGaps(Source, Owner, Result);
    addRows(Source, Owner, Places, Result);
  }
  Lines.save();
  for (const Row &Next : Result.Rows)
    Result.Overall.add(Next.Sum);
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

std::string Range::path() const {
  std::string Path = Name;
  for (const Range *Outer = Parent; Outer; Outer = Outer->Parent)
    Path.insert(0, Outer->Name + "/");
  return Path;
}

uint64_t Profile::startUnixNs() const {
  uint64_t Start = UINT64_MAX;
  for (const Process &Next : Processes)
    Start = std::min(Start, Next.StartUnixNs);
  return Start;
}

uint64_t Profile::wallNs() const {
  // The time between separate runs is nobody's.
  std::map<std::string, std::pair<uint64_t, uint64_t>> Spans;
  for (const Process &Next : Processes) {
    auto &[Start, End] =
        Spans.try_emplace(Next.RunId, UINT64_MAX, 0).first->second;
    Start = std::min(Start, Next.StartUnixNs);
    End = std::max(End, Next.StartUnixNs + Next.WallNs);
  }
  uint64_t Wall = 0;
  for (const auto &[RunId, Span] : Spans)
    Wall += Span.second - Span.first;
  return Wall;
}

Count Profile::busyNs() const {
  if (!Overall.Device.Sum)
    return std::nullopt;
  uint64_t Busy = 0;
  for (const Device &Next : Devices)
    Busy += Next.BusyNs;
  return Busy;
}

void Profile::note(const std::string &Text) {
  if (!llvm::is_contained(Notes, Text))
    Notes.push_back(Text);
}

llvm::StringRef kindName(unsigned Kind) {
  static constexpr std::array<llvm::StringLiteral, 13> Names = {
      "other",  "kernel", "copy",  "memset", "sync",  "alloc", "free",
      "stream", "event",  "graph", "build",  "range", "mpi"};
  return Names[Kind < Names.size() ? Kind : 0];
}

} // namespace gpuinstr
