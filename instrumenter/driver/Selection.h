// A selective-instrumentation file, in TAU's format.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_SELECTION_H
#define GPUINSTR_INSTRUMENTER_DRIVER_SELECTION_H

#include "driver/Messages.h"

#include "llvm/Support/Error.h"

namespace gpuinstr {

/// Where a call stands.
struct SiteScope {
  llvm::StringRef File;
  /// Qualified; empty outside any function.
  llvm::StringRef Function;
  llvm::StringRef ResultType;
  /// Each way of writing them, with parentheses and any const after them.
  llvm::ArrayRef<std::string> Parameters;
  bool InLibrary = false;
};

class Selection {
public:
  /// An empty Path selects everything.
  static llvm::Expected<Selection> read(const std::string &Path);
  static Selection parse(llvm::StringRef Text, const std::string &Path);

  bool selectsAll() const {
    return IncludedRoutines.empty() && ExcludedRoutines.empty() &&
           IncludedFiles.empty() && ExcludedFiles.empty();
  }
  bool excludes(const SiteScope &Site) const;
  /// Lines that could not be used.
  const std::vector<Shortfall> &problems() const { return Problems; }

private:
  using Patterns = std::vector<std::string>;
  Patterns *listNamed(llvm::StringRef Name);

  Patterns IncludedRoutines;
  Patterns ExcludedRoutines;
  Patterns IncludedFiles;
  Patterns ExcludedFiles;
  std::vector<Shortfall> Problems;
};

} // namespace gpuinstr

#endif
