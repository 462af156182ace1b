// Where CUPTI is looked for. The runtime and the doctor must agree on it.
#ifndef GPUINSTR_CUPTISEARCH_H
#define GPUINSTR_CUPTISEARCH_H

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

namespace gpuinstr {

/// Releases whose activity records have the layout that we read, newest first.
constexpr std::array<int, 2> CuptiReleases = {13, 12};

/// cuptiGetVersion counted 18, 19, ... through CUDA 12, and xxyyzz from 13.
constexpr int cuptiRelease(unsigned ApiVersion) {
  constexpr unsigned FirstOfCuda12 = 18;
  if (ApiVersion >= 10000)
    return static_cast<int>(ApiVersion / 10000);
  return ApiVersion >= FirstOfCuda12 ? 12 : 11;
}

/// Paths and bare names to try, best first. IncludeFolder is that of the
/// toolkit that built the program, or empty. A CUPTI newer than the driver
/// cannot work, so it is left out.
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
    for (const int Release : CuptiReleases)
      if (Release <= DriverRelease)
        Candidates.push_back(Folder + "libcupti.so." + std::to_string(Release));
  return Candidates;
}

} // namespace gpuinstr

#endif
