// A temporary folder, made on first use and removed with this object.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_SCRATCH_H
#define GPUINSTR_INSTRUMENTER_DRIVER_SCRATCH_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

class Scratch {
public:
  Scratch() = default;
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  llvm::Error create();
  std::string path(const llvm::Twine &Name) const;
  /// Returns the file's path.
  llvm::Expected<std::string> write(const llvm::Twine &Name,
                                    llvm::StringRef Contents);

private:
  std::string Folder;
};

/// Empty if it cannot be read.
std::string readFile(const llvm::Twine &Path);

} // namespace gpuinstr

#endif
