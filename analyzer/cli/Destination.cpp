#include "cli/Destination.h"

#include "model/Recording.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// A hidden folder, removed with all in it at the end or on a signal.
class Scratch {
public:
  explicit Scratch(std::string Folder) : Folder(std::move(Folder)) {
    sigemptyset(&Endings);
    for (const int Signal : {SIGHUP, SIGINT, SIGTERM})
      if (struct sigaction Now{};
          !sigaction(Signal, nullptr, &Now) && Now.sa_handler != SIG_IGN)
        sigaddset(&Endings, Signal);
    pthread_sigmask(SIG_BLOCK, &Endings, nullptr);
    // A thread, since a handler may not walk a folder.
    std::thread([Signals = Endings, Doomed = this->Folder] {
      int Signal = 0;
      sigwait(&Signals, &Signal);
      Settling.lock();
      // Moved first, so that no new file can appear in it.
      const bool Moved = !fs::rename(Doomed, Doomed + "~");
      std::ignore = fs::remove_directories(Moved ? Doomed + "~" : Doomed);
      pthread_sigmask(SIG_UNBLOCK, &Signals, nullptr);
      std::raise(Signal);
    }).detach();
  }
  Scratch(const Scratch &) = delete;
  ~Scratch() {
    const std::lock_guard Guard(Settling);
    std::ignore = fs::remove_directories(Folder);
  }

  /// Held while an earlier output is in the folder.
  static inline std::mutex Settling;

private:
  std::string Folder;
  sigset_t Endings{};
};

llvm::Error checkReplaceable(const std::string &Path, const OutputForm &Form) {
  if (!fs::exists(Path))
    return llvm::Error::success();
  if (fs::is_directory(Path) != (Form.FolderEntries != nullptr))
    return llvm::createStringError(
        Form.FolderEntries ? "this format needs a folder, and that is a file"
                           : "that is a folder");
  if (!Form.FolderEntries) {
    const bool IsRecording =
        llvm::StringRef(Path).ends_with(format::FileExtension);
    return IsRecording ? llvm::createStringError("that is a recording")
                       : llvm::Error::success();
  }
  const llvm::Regex Ours(std::string("^/(") + Form.FolderEntries + ")$");
  std::error_code Failure;
  for (fs::recursive_directory_iterator Next(Path, Failure, false), End;
       !Failure && Next != End; Next.increment(Failure))
    if (const std::string Name = Next->path().substr(Path.size());
        !Ours.match(Name))
      return llvm::createStringError(
          "it holds " + Name.substr(1) +
          ", which is no part of such an export; name a new folder");
  return llvm::errorCodeToError(Failure);
}

/// A folder cannot be renamed over another, so the old one goes to Aside first.
std::error_code putInPlace(const std::string &New, const std::string &Path,
                           const std::string &Aside) {
  const std::lock_guard Guard(Scratch::Settling);
  const bool MovesOld = fs::is_directory(Path);
  if (const std::error_code Failure =
          MovesOld ? fs::rename(Path, Aside) : std::error_code())
    return Failure;
  const std::error_code Failure = fs::rename(New, Path);
  if (Failure && MovesOld)
    std::ignore = fs::rename(Aside, Path);
  return Failure;
}

} // namespace

llvm::Error
writeWhole(const std::string &Given, const OutputForm &Form,
           llvm::function_ref<llvm::Error(const std::string &)> Write) {
  // Past the limit on a file's size, a write then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  if (Given.empty())
    return llvm::createStringError("the name is empty");
  if (fs::file_status Status;
      Given == "-" || Given == "/dev/stdout" ||
      (!fs::status(Given, Status) && fs::is_other(Status)))
    return Form.IsStream ? Write(Given == "/dev/stdout" ? "-" : Given)
                         : llvm::createStringError(
                               "this format cannot go to a pipe or a device");
  llvm::SmallString<256> Real;
  if (fs::real_path(Given, Real))
    Real = Form.FolderEntries ? llvm::StringRef(Given).rtrim('/') : Given;
  const std::string Path = Real.str().str();
  if (llvm::Error Refusal = checkReplaceable(Path, Form))
    return Refusal;
  if (fs::equivalent(Path, "."))
    return llvm::createStringError(
        "that is the working folder; name a new one");

  std::string Folder =
      (path::has_parent_path(Path) ? path::parent_path(Path).str() : ".") +
      "/.gpuinstr-XXXXXX";
  if (!mkdtemp(Folder.data()))
    return llvm::errorCodeToError({errno, std::generic_category()});
  const Scratch Removed(Folder);
  const std::string New = Folder + "/new";
  if (Form.FolderEntries)
    if (const std::error_code Failure =
            fs::create_directory(New, false, fs::all_all))
      return llvm::errorCodeToError(Failure);
  if (llvm::Error Failure = Write(New))
    return Failure;
  // What was private stays so.
  if (const llvm::ErrorOr<fs::perms> Earlier = fs::getPermissions(Path))
    std::ignore = fs::setPermissions(New, *Earlier);
  return llvm::errorCodeToError(putInPlace(New, Path, Folder + "/old"));
}

} // namespace gpuinstr
