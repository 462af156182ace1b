// Attributes the bytes of MPI's collectives to pairs of ranks. Data counts as
// going straight from the rank that has it to each rank that needs it, whatever
// route the MPI library takes.
#ifndef GPUINSTR_ANALYZER_PROFILE_COLLECTIVES_H
#define GPUINSTR_ANALYZER_PROFILE_COLLECTIVES_H

#include "profile/Job.h"

namespace gpuinstr {

struct CollectiveMatrix {
  RankMatrix Passed;
  /// The calls whose bytes are missing, wholly or in part, by the reason.
  std::map<std::string, uint64_t> CallsLeftOut;
};

CollectiveMatrix trafficInCollectives(const Profile &Run);

} // namespace gpuinstr

#endif
