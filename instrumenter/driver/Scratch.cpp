#include "driver/Scratch.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

Scratch::~Scratch() {
  if (!Folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(Folder);
}

llvm::Error Scratch::create() {
  if (!Folder.empty())
    return llvm::Error::success();
  llvm::SmallString<128> Made;
  std::error_code Error =
      llvm::sys::fs::createUniqueDirectory("gpuinstr", Made);
  // Compilers pass over a TMPDIR that is no use, so builds with one exist. A
  // space or a colon cannot be quoted in nvcc's variables, or in PATH.
  const bool IsUnquotable =
      !Error && Made.find_first_of(" :") != llvm::StringRef::npos;
  if (IsUnquotable)
    std::ignore = llvm::sys::fs::remove(Made);
  if (Error || IsUnquotable)
    Error = llvm::sys::fs::createUniqueDirectory("/tmp/gpuinstr", Made);
  if (Error)
    return llvm::createStringError("cannot make a temporary folder: " +
                                   Error.message());
  Folder = Made.str();
  return llvm::Error::success();
}

std::string Scratch::path(const llvm::Twine &Name) const {
  return (Folder + "/" + Name).str();
}

llvm::Expected<std::string> Scratch::write(const llvm::Twine &Name,
                                           llvm::StringRef Contents) {
  if (llvm::Error Failure = create())
    return Failure;
  std::string Path = path(Name);
  if (llvm::Error Failure = replaceFile(Path, Contents))
    return Failure;
  return Path;
}

llvm::Error replaceFile(const std::string &Path, llvm::StringRef Contents) {
  std::ignore = llvm::sys::fs::remove(Path);
  std::error_code Error;
  llvm::raw_fd_ostream Out(Path, Error);
  if (!Error) {
    Out << Contents;
    Out.close();
    Error = Out.error();
    Out.clear_error();
  }
  if (!Error)
    return llvm::Error::success();
  std::ignore = llvm::sys::fs::remove(Path);
  return llvm::createFileError(Path, Error);
}

llvm::sys::TimePoint<> changeTime(const llvm::Twine &Path) {
  llvm::sys::fs::file_status Status;
  std::ignore = llvm::sys::fs::status(Path, Status);
  return Status.getLastModificationTime();
}

std::string readFile(const llvm::Twine &Path) {
  const auto File = llvm::MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().str() : "";
}

} // namespace gpuinstr
