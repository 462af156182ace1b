// Helpers shared by the rules about parallel jobs.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_RANKS_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_RANKS_H

#include "analysis/advice/Adviser.h"

namespace gpuinstr {

/// The shortest wait of one rank that is worth a change to the program: a tenth
/// of the run's wall time, and at least 10 ms. The wall time here excludes the
/// time in which ranks wait for the job to start, because no change to the
/// program can shorten that.
inline uint64_t leastWaitThatMatters(const Adviser &Advice) {
  constexpr uint64_t LeastNs = 10'000'000;
  uint64_t StartingNs = 0;
  for (const auto &[Of, Sum] : Advice.lines())
    if (Of.Means.has(Trait::StartsJob) && Sum.HostSpread)
      StartingNs += Sum.HostSpread->MeanNs;
  return std::max(LeastNs, minus(Advice.run().WallNs, StartingNs) / 10);
}

} // namespace gpuinstr

#endif
