// What the rules on parallel jobs share.
#ifndef GPUINSTR_ANALYZER_ADVICE_RANKS_H
#define GPUINSTR_ANALYZER_ADVICE_RANKS_H

#include "advice/Adviser.h"

namespace gpuinstr {

/// Ranks wait in it for one another to be launched, which no line can mend.
inline bool startsJob(const Subject &Of) {
  return Of.Api.rfind("MPI_Init", 0) == 0 ||
         Of.Api.rfind("ncclCommInit", 0) == 0;
}

/// Whether one rank's waiting for so long is worth a change to the program.
inline bool mattersToJob(uint64_t WaitNs, const Adviser &Given) {
  constexpr uint64_t LeastNs = 10'000'000;
  uint64_t StartingNs = 0;
  for (const Row &Next : Given.lines())
    if (startsJob(Next.Of) && Next.Sum.HostSpread)
      StartingNs += Next.Sum.HostSpread->MeanNs;
  return WaitNs >= LeastNs &&
         WaitNs >= minus(Given.run().wallNs(), StartingNs) / 10;
}

} // namespace gpuinstr

#endif
