// Finds the user's own line behind an operation, and its call path.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H
#define GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H

#include "symbols/Frameworks.h"
#include "symbols/KernelSources.h"
#include "symbols/Location.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {

class Locator {
public:
  using Folders = std::set<std::string, std::less<>>;

  /// The call paths that it returns point into Store.
  Locator(const std::vector<Recording> &Recordings, Symbols &Lines,
          const Frameworks &Foreign, LocationStore &Store);

  /// Kernel is the operation's demangled name, or empty.
  Origin locate(const Recording &Source, const record::Operation &Operation,
                llvm::StringRef Kernel);

  /// Follows a line of device code out through its inlined callers to the first
  /// line of the user's. If there is none, returns the outermost line.
  Location locate(const Recording &Source, uint32_t DeviceLine);
  /// The texts of the OpenCL sources that it has named.
  std::map<std::string, std::string> takeKernelTexts() {
    return Kernels.takeTexts();
  }

private:
  /// What one return address adds to a call path.
  struct Step {
    /// Null for a frame that is not shown.
    const Location *Place;
    bool IsMessageProbe;
    /// It has no line, and is in a library.
    bool MayFold;
    bool IsSplitOff;
  };
  using Frames = std::vector<const Location *>;

  Location described(const Frame &Place) const;
  /// Function is the name that Location::InFunction is made from.
  const Location *stored(const Frame &Place, const std::string &Function);
  const std::vector<Step> &stepsOf(const Recording &Source,
                                   record::ReturnAddress Return);
  Frames framesOf(const Recording &Source, uint32_t Path,
                  llvm::StringRef Kernel);
  std::vector<std::string> hostFilesOf(const Recording &Source);
  void startAtSite(Frames &Innermost, const record::Site &Probe);

  Symbols &Lines;
  const Frameworks &Foreign;
  LocationStore &Store;
  KernelSources Kernels;
  Folders LibraryFolders;
  std::set<std::string> LibraryHeaders;
  Folders BuildFolders;
  std::map<std::string, std::string> Spellings;
  /// Keyed by module id and address, so it holds for one recording only.
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, std::vector<Step>> Steps;
  const Recording *StepsOf = nullptr;
};

} // namespace gpuinstr

#endif
