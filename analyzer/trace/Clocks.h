// Aligns the processes' clocks afterwards, by the rule that nothing arrives
// before it was sent. The job sends no message for this, so it never waits for
// it.
#ifndef GPUINSTR_ANALYZER_TRACE_CLOCKS_H
#define GPUINSTR_ANALYZER_TRACE_CLOCKS_H

#include "profile/Profile.h"
#include "trace/Messages.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {

/// Damaged times are kept below this, where their sums cannot overflow.
constexpr int64_t FarthestNs = int64_t{1} << 60;
/// Two processes that read one clock may disagree by less than this.
constexpr int64_t ClockToleranceNs = 5000;

struct ClockBounds {
  /// For two clocks: the second must be moved forward by at least this much
  /// more than the first.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, int64_t> LeastNs;

  void add(uint32_t From, uint32_t To, int64_t Ns) {
    int64_t &Least = LeastNs.try_emplace({From, To}, Ns).first->second;
    Least = std::max(Least, Ns);
  }
  /// The second call cannot have ended before the first began.
  void add(const MessageEnd &First, const MessageEnd &Second) {
    add(First.ProcessIndex, Second.ProcessIndex,
        static_cast<int64_t>(First.StartNs - Second.EndNs));
  }
  void add(const ClockBounds &More) {
    for (const auto &[Clocks, Ns] : More.LeastNs)
      add(Clocks.first, Clocks.second, Ns);
  }
};

/// How far to move each clock. As many as possible stay where they are. If
/// drift leaves no shifts that meet all the bounds, the result comes close.
std::vector<int64_t> findShifts(size_t Clocks, const ClockBounds &Bounds);

/// The same by process, with Bounds between processes. The processes of one
/// host share a clock, unless their messages show otherwise.
std::vector<int64_t> findProcessShifts(const Profile &Run,
                                       const ClockBounds &Bounds);

} // namespace gpuinstr

#endif
