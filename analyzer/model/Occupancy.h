// A launch's theoretical occupancy, from its shape and the device's limits.
#ifndef GPUINSTR_ANALYZER_MODEL_OCCUPANCY_H
#define GPUINSTR_ANALYZER_MODEL_OCCUPANCY_H

#include "model/Totals.h"

namespace gpuinstr {

/// Empty for OpenCL, which does not tell a kernel's registers.
std::optional<Occupancy> occupancyOf(const Shape &Launch,
                                     const format::DeviceLimitsRecord &Limits);

/// Empty for full occupancy.
const char *limitName(Occupancy::Limit Which);

} // namespace gpuinstr

#endif
