#include "recording/Running.h"

#include "recording/Decode.h"
#include "support/ProcessStatus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fstream>
#include <thread>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

llvm::Error refuseOthers(uint64_t Pid) {
  return llvm::createStringError("process " + llvm::Twine(Pid) +
                                 " belongs to another user");
}

std::vector<uint64_t> familyOf(uint64_t Pid) {
  std::multimap<uint64_t, uint64_t> Children;
  std::error_code Error;
  for (fs::directory_iterator Entry("/proc", Error), End;
       !Error && Entry != End; Entry.increment(Error))
    if (uint64_t Own = 0;
        llvm::to_integer(llvm::sys::path::filename(Entry->path()), Own, 10))
      Children.emplace(processStatus(std::to_string(Own)).ParentPid, Own);
  std::vector<uint64_t> Family = {Pid};
  for (size_t Next = 0; Next < Family.size(); ++Next)
    while (const auto Child = Children.extract(Family[Next]))
      Family.push_back(Child.mapped());
  return Family;
}

/// A forked child has its parent's recording mapped too.
std::optional<std::string> recordingOf(uint64_t Pid) {
  const std::string Maps = processFile(std::to_string(Pid), "maps");
  llvm::StringRef Tried;
  for (const llvm::StringRef Line : llvm::split(Maps, '\n')) {
    const llvm::StringRef Escaped = Line.substr(Line.find('/'));
    if (!Escaped.ends_with(format::FileExtension) ||
        std::exchange(Tried, Escaped) == Escaped)
      continue;
    std::string Path = llvm::join(
        llvm::SmallVector<llvm::StringRef>(llvm::split(Escaped, "\\012")),
        "\n");
    if (const auto Header = llvm::expectedToOptional(readHeader({Path, ""}));
        Header && Header->Pid == Pid)
      return Path;
  }
  return std::nullopt;
}

/// A script may name `gpuinstr run` as soon as it has started it, before the
/// program's first GPU call has made a recording.
std::vector<std::string> awaitRecordingsOf(uint64_t Pid) {
  using namespace std::chrono_literals;
  const std::string Program = "/proc/" + std::to_string(Pid) + "/exe";
  const auto Deadline = std::chrono::steady_clock::now() + 30s;
  for (;; std::this_thread::sleep_for(20ms)) {
    std::vector<std::string> Found;
    for (const uint64_t Member : familyOf(Pid))
      if (const std::optional<std::string> Path = recordingOf(Member))
        Found.push_back(*Path);
    if (!Found.empty() || Pid == static_cast<uint64_t>(getpid()) ||
        !fs::equivalent(Program, "/proc/self/exe") ||
        std::chrono::steady_clock::now() > Deadline)
      return Found;
  }
}

/// Returns the request that it has written.
llvm::Expected<uint32_t> writeRequest(const RunningProcess &Target, bool On,
                                      uint64_t DurationNs) {
  llvm::Expected<format::FileHeader> Header =
      readStoredHeader({Target.Path, ""});
  if (!Header)
    return Header.takeError();
  const format::Remote Wanted{DurationNs,
                              (Header->Control.Request | 1) + 1 + On, 0, 0, 0};
  std::fstream File(Target.Path,
                    std::ios::in | std::ios::out | std::ios::binary);
  File.seekp(offsetof(format::FileHeader, Control));
  File.write(reinterpret_cast<const char *>(&Wanted),
             offsetof(format::Remote, Obeyed));
  if (!File.flush())
    return llvm::createStringError("cannot write " + Target.Path + ": " +
                                   std::strerror(errno));
  return Wanted.Request;
}

bool mayStillObey(const RunningProcess &Target, uint32_t Request) {
  const auto Header =
      llvm::expectedToOptional(readStoredHeader({Target.Path, ""}));
  return Header && (Header->Control.Flags & format::IsWatched) &&
         Header->Control.Request == Request &&
         Header->Control.Obeyed != Request && isAlive(decodeHeader(*Header));
}

} // namespace

llvm::Expected<RunFiles> findRunOfProcess(uint64_t Pid) {
  const std::string Number = std::to_string(Pid);
  const ProcessStatus Status = processStatus(Number);
  fs::file_status Entry;
  if (!Status.StartMark || Status.HasEnded ||
      fs::status("/proc/" + Number, Entry))
    return llvm::createStringError("there is no file named " + Number +
                                   ", and process " + Number +
                                   " has ended or never existed");
  if (Entry.getUser() != geteuid())
    return refuseOthers(Pid);
  RunFiles Run;
  Run.Recordings = awaitRecordingsOf(Pid);
  if (Run.Recordings.empty())
    return llvm::createStringError(
        "process " + Number +
        " is not recording: it was neither built with gpuinstr-cc nor started "
        "by 'gpuinstr run', or it has made no GPU call yet");
  Run.Folder = llvm::sys::path::parent_path(Run.Recordings.front()).str();
  return Run;
}

llvm::Expected<RunningProcesses> findOwnRunning(const RunFiles &Run) {
  RunningProcesses Found;
  if (Run.Recordings.size() == 1 &&
      kindOfFile(Run.Recordings.front()) != FileKind::Recording)
    return llvm::createStringError(Run.Recordings.front() +
                                   " is not a process's own recording");
  for (const std::string &Path : Run.Recordings) {
    fs::file_status File;
    if (kindOfFile(Path) != FileKind::Recording || fs::status(Path, File))
      continue;
    llvm::Expected<record::Header> Header = readHeader({Path, ""});
    if (!Header)
      return Header.takeError();
    if (!Header->EndNs && !isOnThisHost(*Header) &&
        !llvm::is_contained(Found.OtherHosts, Header->Host))
      Found.OtherHosts.push_back(Header->Host);
    if (!isAlive(*Header))
      continue;
    if (File.getUser() != geteuid())
      return refuseOthers(Header->Pid);
    // A copy of the file, or one from before an exec, leads nowhere.
    if (const std::optional<std::string> Own = recordingOf(Header->Pid);
        Own && fs::equivalent(*Own, Path))
      Found.Here.push_back({Path, *Header});
  }
  if (!Found.Here.empty())
    return Found;
  if (!Found.OtherHosts.empty())
    return llvm::createStringError(
        "no process of the run in " + Run.Folder +
        " is running on this host; run the command on " +
        llvm::join(Found.OtherHosts, ", "));
  return llvm::createStringError("the run in " + Run.Folder +
                                 " has ended; 'gpuinstr report' reads it");
}

llvm::Error requestRecording(const std::vector<RunningProcess> &Targets,
                             bool On, uint64_t DurationNs) {
  using namespace std::chrono_literals;
  const auto Refuse = [](const RunningProcess &Target, const char *Why) {
    return llvm::createStringError("process " + llvm::Twine(Target.Header.Pid) +
                                   Why);
  };
  for (const RunningProcess &Target : Targets)
    if (!Target.Header.TakesRequests)
      return Refuse(Target, " has an older runtime, which takes no requests");
  std::vector<uint32_t> Requests(Targets.size());
  for (auto [Target, Request] : llvm::zip(Targets, Requests))
    if (llvm::Error Problem =
            writeRequest(Target, On, DurationNs).moveInto(Request))
      return Problem;
  const auto Deadline = std::chrono::steady_clock::now() + 10s;
  for (auto [Target, Request] : llvm::zip(Targets, Requests))
    for (; mayStillObey(Target, Request); std::this_thread::sleep_for(10ms))
      if (std::chrono::steady_clock::now() > Deadline)
        return Refuse(Target, " has not answered in 10 seconds; it may be "
                              "suspended, and will obey when it goes on");
  return llvm::Error::success();
}

} // namespace gpuinstr
