#ifndef GPUINSTR_ANALYZER_RECORDING_RUNFILES_H
#define GPUINSTR_ANALYZER_RECORDING_RUNFILES_H

#include "llvm/Support/Error.h"

namespace gpuinstr {

struct RunFiles {
  std::string Folder;
  /// Never empty; in order of name.
  std::vector<std::string> Recordings;
  /// Only one rank is wanted, so the others are not missed.
  bool IsOneRank = false;
  /// Sentences on the folders beside it that could not be read.
  std::vector<std::string> Faults = {};
};

/// Path is a recording, a run's folder, or a folder of runs, whose newest is
/// taken. With no Path: GPUINSTR_OUTPUT if it is set, else ./gpuinstr.out.
llvm::Expected<RunFiles> findRun(llvm::StringRef Path);

/// The recordings directly in Folder.
std::vector<std::string> recordingsIn(llvm::StringRef Folder);

/// Each run at Path: those in a folder of runs, and those that share a folder.
llvm::Expected<std::vector<RunFiles>> findEveryRun(llvm::StringRef Path);

} // namespace gpuinstr

#endif
