// Aligns processes' clocks by the rule that nothing arrives before it was sent.
// The job sends nothing for this, and so never waits for it.
#ifndef GPUINSTR_ANALYZER_MODEL_CLOCKS_H
#define GPUINSTR_ANALYZER_MODEL_CLOCKS_H

#include "model/Profile.h"

namespace gpuinstr {

struct ClockBounds {
  /// By two clocks: how much more than the first the second has to be moved on.
  std::map<std::pair<uint32_t, uint32_t>, int64_t> LeastNs;

  void add(uint32_t From, uint32_t To, int64_t Ns) {
    int64_t &Least = LeastNs.try_emplace({From, To}, Ns).first->second;
    Least = std::max(Least, Ns);
  }
  /// The second call cannot have ended before the first began.
  void add(const MessageEnd &First, const MessageEnd &Second) {
    add(First.ProcessIndex, Second.ProcessIndex,
        static_cast<int64_t>(First.StartNs - Second.EndNs));
  }
};

/// How far to move each clock. Most stay, if they can. Where drift leaves no
/// shifts that meet all bounds, these come close.
std::vector<int64_t> findShifts(size_t Clocks, const ClockBounds &Bounds);

/// By process: sets a clock forward wherever a message would still arrive too
/// early. Messages is brought up to date, and loses those that wait for each
/// other in a circle, which cannot be rightly matched.
std::vector<ClockSteps> findSteps(size_t Processes,
                                  std::vector<Message> &Messages);

/// Does both to the run. Returns the number of ends that Messages has lost.
uint64_t alignClocks(Profile &Run, ClockBounds Bounds,
                     std::vector<Message> &Messages);

} // namespace gpuinstr

#endif
