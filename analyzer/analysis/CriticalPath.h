// Divides the wall time among the lines that the end of the run had to wait
// for.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_CRITICALPATH_H
#define GPUINSTR_ANALYZER_ANALYSIS_CRITICALPATH_H

#include "trace/Trace.h"

namespace gpuinstr {

struct PathShare {
  enum class Kind : uint8_t {
    /// A kernel, copy or fill ran.
    Work,
    /// Such work was ready, and had not started yet.
    Latency,
    /// The host was inside a call, and waiting for nothing that is recorded.
    Call,
    /// The program ran its own code, from one call until another.
    Host,
    /// There are no events for this time.
    Unknown,
  };

  Kind Is;
  /// Null for Unknown, and for host code before a process's first call.
  const Subject *Of;
  /// For host code, the call that ends it; null at the end of a process.
  const Subject *Until;
  uint64_t WallNs = 0;

  /// "host", "call", "latency", "unknown", or the kind of the work.
  llvm::StringRef kindName() const;
};

struct CriticalPath {
  /// The longest first. They add up to the wall time.
  std::vector<PathShare> Shares;
  std::vector<std::string> Notes;
};

/// The processes must belong to one run.
CriticalPath findCriticalPath(const Trace &Events);

} // namespace gpuinstr

#endif
