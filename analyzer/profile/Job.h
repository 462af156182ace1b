// Derives the facts of a parallel job from the totals: its ranks, its devices'
// numbers, and the traffic between ranks.
#ifndef GPUINSTR_ANALYZER_PROFILE_JOB_H
#define GPUINSTR_ANALYZER_PROFILE_JOB_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Formats sorted ranks as "rank 3" or "ranks 0-2, 7".
std::string ranksText(llvm::ArrayRef<int64_t> Ranks);

/// Fills in Ranks, MissingRanks and NcclRanks. Run.Processes must be filled in
/// first.
void findRanks(Profile &Run);
/// Renumbers a host's devices if different devices had the same number in
/// different processes.
void settleDeviceNumbers(Profile &Run);

/// Traffic keyed by sending and receiving rank. Collectives have a matrix of
/// their own, in Collectives.h.
using RankMatrix = std::map<std::pair<int64_t, int64_t>, Traffic>;
RankMatrix trafficBetweenRanks(const Profile &Run);

} // namespace gpuinstr

#endif
