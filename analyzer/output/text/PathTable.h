// The text report's table of the critical path.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_PATHTABLE_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_PATHTABLE_H

#include "analysis/CriticalPath.h"
#include "output/text/Table.h"

namespace gpuinstr {

TableSection criticalPathTable(const CriticalPath &Path, uint64_t WallNs,
                               const Labels &Words);

} // namespace gpuinstr

#endif
