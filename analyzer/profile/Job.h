// What the totals say of a parallel job: its ranks, and what passed between
// them and between devices.
#ifndef GPUINSTR_ANALYZER_PROFILE_JOB_H
#define GPUINSTR_ANALYZER_PROFILE_JOB_H

#include "profile/Profile.h"

namespace gpuinstr {

/// "rank 3", or "ranks 0-2, 7". Ranks is in order.
std::string ranksText(llvm::ArrayRef<int64_t> Ranks);

/// Fills in Ranks, MissingRanks and NcclRanks, once the processes are there.
void findRanks(Profile &Run);
/// Numbers a host's devices afresh where processes saw them under one number.
void settleDeviceNumbers(Profile &Run);

/// By sender and receiver. Collectives have no peers, and are not in it.
using RankMatrix = std::map<std::pair<int64_t, int64_t>, Traffic>;
RankMatrix trafficBetweenRanks(const Profile &Run);

} // namespace gpuinstr

#endif
