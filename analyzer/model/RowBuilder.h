#ifndef GPUINSTR_ANALYZER_MODEL_ROWBUILDER_H
#define GPUINSTR_ANALYZER_MODEL_ROWBUILDER_H

#include "model/Profile.h"

namespace gpuinstr {

/// Joins a recording's calls with their finished work, and adds the rows to
/// Into, with the devices, streams and origins that they point to.
void addRows(const Recording &Source, Process &Owner, Locator &Places,
             Profile &Into);

} // namespace gpuinstr

#endif
