// Judges how busy a kernel keeps the device from what it asks for, and from its
// time. Kernel probes see no cache and no wait, so this is all that they tell.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ESTIMATE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ESTIMATE_H

#include "analysis/advice/KernelRow.h"

namespace gpuinstr {

/// Its kind is Latency if no part is found to be busy. It is empty for launches
/// that have no time.
std::optional<Bound> estimateBound(const KernelRow &Kernel);

} // namespace gpuinstr

#endif
