// Where to look for CUPTI. The runtime and `gpuinstr doctor` share this code so
// that they find the same library.
#ifndef GPUINSTR_SUPPORT_CUPTISEARCH_H
#define GPUINSTR_SUPPORT_CUPTISEARCH_H

#include "support/CuptiSupport.h"

#include <cstdlib>
#include <string>
#include <vector>

namespace gpuinstr {

/// Returns the paths and bare library names to try, best first. IncludeFolder
/// belongs to the toolkit that built the program, and may be empty. A CUPTI of
/// a later major release than the driver cannot work, so it is left out.
/// DriverRelease is 0 if there is no driver. Folders are tried first.
inline std::vector<std::string>
cuptiCandidates(const std::string &IncludeFolder, int DriverRelease,
                std::vector<std::string> Folders = {}) {
  const auto AddToolkit = [&](const std::string &Root) {
    for (const char *Under : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      Folders.push_back(Root + Under);
  };
  if (!IncludeFolder.empty()) {
    AddToolkit(IncludeFolder + "/..");
    AddToolkit(IncludeFolder + "/../../..");
  }
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *Root = std::getenv(Variable); Root && *Root)
      AddToolkit(Root);
  Folders.emplace_back();
  AddToolkit("/usr/local/cuda");

  std::vector<std::string> Candidates;
  for (const std::string &Folder : Folders)
    for (const int Major : CuptiMajors)
      if (!DriverRelease || Major <= majorOf(DriverRelease))
        Candidates.push_back(Folder + "libcupti.so." + std::to_string(Major));
  return Candidates;
}

} // namespace gpuinstr

#endif
