// Finds the recordings of running processes, and starts and stops them.
#ifndef GPUINSTR_ANALYZER_RECORDING_RUNNING_H
#define GPUINSTR_ANALYZER_RECORDING_RUNNING_H

#include "recording/Recording.h"
#include "recording/RunFiles.h"

namespace gpuinstr {

/// The recordings that a process and its descendants are writing.
llvm::Expected<RunFiles> findRunOfProcess(uint64_t Pid);

struct RunningProcess {
  std::string Path;
  record::Header Header;
};

struct RunningProcesses {
  /// Never empty.
  std::vector<RunningProcess> Here;
  /// The other hosts that have processes which have not ended.
  std::vector<std::string> OtherHosts;
};

/// Fails if no process of the run is running on this host, or if one belongs to
/// another user.
llvm::Expected<RunningProcesses> findOwnRunning(const RunFiles &Run);

/// Each request is one write, so nothing is left half done if this process is
/// killed. A process that has a thread to look for it is waited for; the others
/// obey at their next GPU call.
llvm::Error requestRecording(const std::vector<RunningProcess> &Targets,
                             bool On, uint64_t DurationNs);

} // namespace gpuinstr

#endif
