#include "recording/RunFiles.h"

#include "recording/Recording.h"
#include "recording/Running.h"
#include "support/Subprocess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

std::vector<std::string> entriesOf(llvm::StringRef Folder) {
  std::vector<std::string> Entries;
  std::error_code Error;
  for (fs::directory_iterator Entry(Folder, Error), End; !Error && Entry != End;
       Entry.increment(Error))
    Entries.push_back(Entry->path());
  llvm::sort(Entries);
  return Entries;
}

/// Returns an error message if Path is a folder that cannot be listed or
/// entered, and "" otherwise.
std::string whyUnreadable(const std::string &Path) {
  std::error_code Error;
  if (fs::is_directory(Path))
    const fs::directory_iterator Listing(Path + "/.", Error);
  return Error ? "cannot read " + Path + ": " + Error.message() : "";
}

/// Reads a recording's header. For a merged file, it reads the header of the
/// last recording.
llvm::Expected<record::Header> headerIn(const std::string &Path) {
  llvm::Expected<Contents> Found = listContents({Path});
  if (!Found)
    return Found.takeError();
  if (Found->Recordings.empty())
    return llvm::createStringError(Found->Faults.empty()
                                       ? Path + " holds no recording"
                                       : Found->Faults.front());
  return readHeader(Found->Recordings.back());
}

/// Returns when a recording started. The file's modification time is only a
/// fallback, because copying a run changes it.
uint64_t startOf(const std::string &Recording) {
  if (const auto Header = llvm::expectedToOptional(headerIn(Recording)))
    return Header->StartUnixNs;
  fs::file_status Status;
  if (fs::status(Recording, Status))
    return 0;
  return Status.getLastModificationTime().time_since_epoch().count();
}

std::optional<RunFiles> newestRunIn(const std::string &Folder,
                                    std::vector<std::string> &Faults) {
  if (const std::string Why = whyUnreadable(Folder); !Why.empty())
    Faults.push_back(Why);
  std::optional<RunFiles> Newest;
  uint64_t NewestStart = 0;
  for (const std::string &Entry : entriesOf(Folder)) {
    std::vector<std::string> Recordings = recordingsIn(Entry);
    if (const std::string Why = whyUnreadable(Entry); !Why.empty()) {
      Faults.push_back(Why);
      continue;
    }
    if (Recordings.empty())
      continue;
    if (const uint64_t Start = startOf(Recordings.front());
        Start >= NewestStart) {
      Newest = RunFiles{Entry, std::move(Recordings)};
      NewestStart = Start;
    }
  }
  return Newest;
}

} // namespace

std::vector<std::string> recordingsIn(llvm::StringRef Folder) {
  std::vector<std::string> Entries = entriesOf(Folder);
  llvm::erase_if(Entries, [](llvm::StringRef Entry) {
    return !Entry.ends_with(format::FileExtension) || fs::is_directory(Entry);
  });
  return Entries;
}

llvm::Expected<RunFiles> findRun(llvm::StringRef Given) {
  std::string Path = Given.empty() ? variable("GPUINSTR_OUTPUT") : Given.str();
  if (Path.empty())
    Path = variable("PROFILEDIR");
  if (Path.empty())
    Path = format::DefaultRunsFolder;
  const llvm::StringRef Advice =
      "; build a program with gpuinstr-cc and run it first";
  const std::error_code Error = fs::access(Path, fs::AccessMode::Exist);
  if (Error == std::errc::permission_denied)
    return llvm::createStringError("cannot read " + Path + ": " +
                                   Error.message());
  if (uint64_t Pid = 0; Error && llvm::to_integer(Given, Pid, 10))
    return findRunOfProcess(Pid);
  if (Error)
    return llvm::createStringError("no recording at " + Path + ": " +
                                   Error.message() +
                                   (Given.empty() ? Advice : ""));
  if (const std::string Why = whyUnreadable(Path); !Why.empty())
    return llvm::createStringError(Why);
  if (!fs::is_directory(Path)) {
    const llvm::StringRef Folder = llvm::sys::path::parent_path(Path);
    return RunFiles{Folder.empty() ? "." : Folder.str(), {Path}};
  }
  if (std::vector<std::string> Own = recordingsIn(Path); !Own.empty())
    return RunFiles{Path, std::move(Own)};
  std::vector<std::string> Faults;
  for (const std::string &Runs :
       {Path + "/" + std::string(format::DefaultRunsFolder), Path})
    if (std::optional<RunFiles> Newest = newestRunIn(Runs, Faults)) {
      for (const std::string &Fault : Faults)
        Newest->Faults.push_back(Fault + "; it may hold a newer run");
      return std::move(*Newest);
    }
  if (!Faults.empty())
    return llvm::createStringError(Faults.front());
  return llvm::createStringError("no recording in " + Path + Advice);
}

llvm::Expected<std::vector<RunFiles>> findEveryRun(llvm::StringRef Path) {
  llvm::Expected<RunFiles> Newest = findRun(Path);
  if (!Newest)
    return Newest.takeError();
  std::vector<RunFiles> Folders = {*Newest};
  if (fs::is_directory(Path) && recordingsIn(Path).empty()) {
    Folders.clear();
    for (const std::string &Entry :
         entriesOf(llvm::sys::path::parent_path(Newest->Folder))) {
      if (const std::string Why = whyUnreadable(Entry); !Why.empty())
        return llvm::createStringError(Why);
      Folders.push_back({Entry, recordingsIn(Entry)});
    }
  }
  std::vector<RunFiles> Runs;
  for (const auto &[Folder, Recordings, IsOneRank, Faults] : Folders) {
    std::map<std::string, std::vector<std::string>> ByRun;
    for (const std::string &Recording : Recordings) {
      llvm::Expected<record::Header> Header = headerIn(Recording);
      if (!Header)
        return Header.takeError();
      ByRun[Header->RunId].push_back(Recording);
    }
    for (auto &[Id, Own] : ByRun)
      Runs.push_back({Folder, std::move(Own)});
  }
  return Runs;
}

} // namespace gpuinstr
