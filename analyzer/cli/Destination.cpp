#include "cli/Destination.h"

#include "output/export/Exports.h"
#include "recording/InputFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// A hidden temporary folder beside Path. A forked child waits for this process
/// to end, in whatever way, and then removes the folder. A signal handler could
/// not do that safely.
class Scratch {
public:
  Scratch(std::string Made, std::string Target)
      : Folder(std::move(Made)), Path(std::move(Target)) {
    Child = pipe(Pipe.data()) ? -1 : fork();
    if (Child)
      return;
    // Leave the terminal's session, so that Ctrl-C does not kill this child.
    setsid();
    close(Pipe[1]);
    for (char Never = 0; read(Pipe[0], &Never, 1) < 0 && errno == EINTR;) {
    }
    remove();
    _exit(0);
  }
  Scratch(const Scratch &) = delete;
  ~Scratch() {
    remove();
    for (const int End : Pipe)
      close(End);
    if (Child > 0)
      waitpid(Child, nullptr, 0);
  }

  std::string fresh() const { return Folder + "/new"; }

  /// Renames the new output to Path. A folder cannot be renamed over one that
  /// has files, so an old folder is first moved into the temporary folder.
  std::error_code putInPlace() const {
    const std::error_code Failure = fs::is_directory(Path)
                                        ? fs::rename(Path, Folder + "/old")
                                        : std::error_code();
    return Failure ? Failure : fs::rename(fresh(), Path);
  }

private:
  void remove() const {
    if (!fs::exists(Path))
      std::ignore = fs::rename(Folder + "/old", Path);
    std::ignore = fs::remove_directories(Folder);
  }

  const std::string Folder;
  const std::string Path;
  std::array<int, 2> Pipe = {-1, -1};
  pid_t Child = -1;
};

llvm::Error checkReplaceable(const std::string &Path, const OutputForm &Form) {
  if (!fs::exists(Path))
    return llvm::Error::success();
  if (fs::is_directory(Path) != (Form.FolderEntries != nullptr))
    return llvm::createStringError(
        Form.FolderEntries ? "this format needs a folder, and that is a file"
                           : "that is a folder");
  if (!Form.FolderEntries) {
    const FileKind Kind = kindOfFile(Path);
    const bool IsRecording =
        Kind == FileKind::Merged
            ? !Form.IsMerged
            : Kind == FileKind::Recording ||
                  llvm::StringRef(Path).ends_with(format::FileExtension);
    return IsRecording ? llvm::createStringError("that is a recording")
                       : llvm::Error::success();
  }
  const llvm::Regex Ours(std::string("^/(") + Form.FolderEntries + ")$");
  std::error_code Failure;
  bool IsEmpty = true;
  bool IsSigned = false;
  for (fs::recursive_directory_iterator Entry(Path, Failure, false), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    if (const std::string Name = Entry->path().substr(Path.size());
        !Ours.match(Name))
      return llvm::createStringError(
          "it holds " + Name.substr(1) +
          ", which is no part of such an export; name a new folder");
    constexpr size_t SignedWithin = 1024;
    IsEmpty = false;
    IsSigned = IsSigned || (fs::is_regular_file(Entry->path()) &&
                            InputFile({Entry->path(), ""})
                                .read(0, SignedWithin)
                                .contains(Signature));
  }
  if (!Failure && !IsEmpty && !IsSigned)
    return llvm::createStringError(
        "its files are another tool's; name a new folder");
  return llvm::errorCodeToError(Failure);
}

} // namespace

llvm::Error
writeAtomically(const std::string &Given, const OutputForm &Form,
                llvm::function_ref<llvm::Error(const std::string &)> Write) {
  // Ignore SIGXFSZ, so that a write past the file size limit fails with an
  // ordinary error.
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
  const Scratch Beside(Folder, Path);
  const std::string New = Beside.fresh();
  if (Form.FolderEntries)
    if (const std::error_code Failure =
            fs::create_directory(New, false, fs::all_all))
      return llvm::errorCodeToError(Failure);
  if (llvm::Error Failure = Write(New))
    return Failure;
  // Keep the permissions of the replaced output, so that a private file stays
  // private.
  if (const llvm::ErrorOr<fs::perms> Earlier = fs::getPermissions(Path))
    std::ignore = fs::setPermissions(New, *Earlier);
  return llvm::errorCodeToError(Beside.putInPlace());
}

} // namespace gpuinstr
