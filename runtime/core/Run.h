// What is fixed when the runtime is loaded, and shared with child processes.
#ifndef GPUINSTR_RUNTIME_CORE_RUN_H
#define GPUINSTR_RUNTIME_CORE_RUN_H

#include "contract/Settings.h"
#include "support/Job.h"

namespace gpuinstr {

struct Run {
  /// Output is absolute, and RunId is set.
  Settings Options;
  /// The folder as the user would type it.
  std::string ShownOutput;
  uint64_t StartNs = 0;
  std::optional<RankInJob> Job = {};
  /// See format::WasInjected.
  bool WasInjected = false;
};

/// The first call reads the settings, and exports the run's folder and id.
const Run &currentRun();

} // namespace gpuinstr

#endif
