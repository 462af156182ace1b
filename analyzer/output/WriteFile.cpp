#include "output/WriteFile.h"

namespace gpuinstr {

llvm::Error writeFile(const std::string &Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write) {
  std::error_code Failure;
  llvm::raw_fd_ostream Out(Path, Failure);
  if (Failure)
    return llvm::errorCodeToError(Failure);
  Out.SetBufferSize(1 << 16);
  Write(Out);
  // Close the file before checking for errors, because a network file system
  // may report a full disk only on close.
  if (Path == "-")
    Out.flush();
  else
    Out.close();
  Failure = Out.error();
  Out.clear_error();
  return llvm::errorCodeToError(Failure);
}

} // namespace gpuinstr
