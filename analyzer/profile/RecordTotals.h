// Turns single records into Totals. This is where a stored figure gets its
// value.
#ifndef GPUINSTR_ANALYZER_PROFILE_RECORDTOTALS_H
#define GPUINSTR_ANALYZER_PROFILE_RECORDTOTALS_H

#include "profile/Totals.h"

namespace gpuinstr {

/// Returns Part * To / Of, without overflow.
uint64_t scaled(uint64_t Part, uint64_t To, uint64_t Of);

Totals callTotals(const record::CallTotals &Record,
                  const record::Operation &Operation);
/// Counts each piece of work as a call.
Totals workTotals(const record::WorkTotals &Record, const Shape &Launch);
Totals memoryTotals(const record::Memory &Record,
                    const record::MemoryPool &Pool);

/// Corrects the totals of a copy between devices that was staged through the
/// host. Its bytes were recorded twice, once for each half of the copy.
void markStaged(Totals &Sum);

/// Whether maps or unmaps can have copied their bytes. They cannot if the
/// device uses the host's memory, or if they were faster than the link allows.
bool mayHaveMoved(const Totals &Mapped, const Device *On);

/// Gives each launch that was counted instead of timed this time, unless it is
/// 0.
void estimateCounted(uint64_t LaunchNs, Totals &Sum);

} // namespace gpuinstr

#endif
