// Finds the other rank's call that each MPI call waited for.
#ifndef GPUINSTR_ANALYZER_TRACE_RANKWAITS_H
#define GPUINSTR_ANALYZER_TRACE_RANKWAITS_H

#include "trace/Steps.h"

namespace gpuinstr {

class RankWaits {
public:
  explicit RankWaits(const Trace &Events) : Events(Events) {}

  /// Each process's collectives must come in order.
  void addCollective(size_t Process, CallId Call, uint32_t Communicator);
  /// Into must have the steps of all processes.
  void addTo(Steps &Into) const;

private:
  struct Communicator {
    std::map<size_t, size_t> CallsByProcess;
    /// For each collective, the process and the call of each member.
    std::deque<std::vector<std::pair<size_t, CallId>>> Collectives;
  };

  const Trace &Events;
  /// Keyed by the job and the communicator's key.
  std::map<std::pair<llvm::StringRef, uint64_t>, Communicator> Communicators;
};

} // namespace gpuinstr

#endif
