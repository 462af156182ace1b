// Where CUPTI is looked for. The runtime and the doctor must agree on it.
#ifndef GPUINSTR_SUPPORT_CUPTISEARCH_H
#define GPUINSTR_SUPPORT_CUPTISEARCH_H

#include "support/CuptiFit.h"

#include <cstdlib>
#include <string>
#include <vector>

namespace gpuinstr {

/// Paths and bare names to try, best first. IncludeFolder is that of the
/// toolkit that built the program, or empty. A later major release than the
/// driver's cannot work, so it is left out. DriverRelease is 0 with no driver.
inline std::vector<std::string>
cuptiCandidates(const std::string &IncludeFolder, int DriverRelease) {
  std::vector<std::string> Folders;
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
