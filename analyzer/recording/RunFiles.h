#ifndef GPUINSTR_ANALYZER_RECORDING_RUNFILES_H
#define GPUINSTR_ANALYZER_RECORDING_RUNFILES_H

#include "llvm/Support/Error.h"

namespace gpuinstr {

struct RunFiles {
  std::string Folder;
  /// The recordings' paths, sorted by name. There is at least one.
  std::vector<std::string> Recordings;
  /// Only one rank's recordings are wanted, so the other ranks are not reported
  /// as missing.
  bool IsOneRank = false;
  /// Messages about neighbouring folders that could not be read.
  std::vector<std::string> Faults = {};
};

/// Finds the run at Path, which is a recording, a run's folder, or a folder of
/// runs, of which the newest is taken. An empty Path means GPUINSTR_OUTPUT, or
/// else PROFILEDIR, or else ./gpuinstr.out.
llvm::Expected<RunFiles> findRun(llvm::StringRef Path);

/// The recordings directly in Folder.
std::vector<std::string> recordingsIn(llvm::StringRef Folder);

/// Finds all the runs at Path, including those in its subfolders if it is a
/// folder of runs. Recordings that share a folder are split by run id.
llvm::Expected<std::vector<RunFiles>> findEveryRun(llvm::StringRef Path);

} // namespace gpuinstr

#endif
