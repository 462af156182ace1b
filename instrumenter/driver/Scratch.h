// A temporary folder, made on first use and removed with this object.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_SCRATCH_H
#define GPUINSTR_INSTRUMENTER_DRIVER_SCRATCH_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Chrono.h"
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
  /// A path that it has not given before.
  std::string newPath(const llvm::Twine &Stem) {
    return path(Stem + llvm::Twine(++PathsGiven));
  }
  /// Returns the file's path.
  llvm::Expected<std::string> write(const llvm::Twine &Name,
                                    llvm::StringRef Contents);

private:
  std::string Folder;
  unsigned PathsGiven = 0;
};

/// Empty if it cannot be read.
std::string readFile(const llvm::Twine &Path);
/// The epoch if there is no such file.
llvm::sys::TimePoint<> changeTime(const llvm::Twine &Path);
/// Makes a new file, since a cache may have linked the old one to its own copy.
llvm::Error replaceFile(const std::string &Path, llvm::StringRef Contents);

} // namespace gpuinstr

#endif
