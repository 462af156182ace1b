#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_MEMORYTABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_MEMORYTABLES_H

#include "output/Labels.h"
#include "output/text/Table.h"

namespace gpuinstr {

// Each function takes rows grouped by line, and returns a table whose first row
// holds the titles.
std::vector<TableRow> peakMemoryTable(const std::vector<Row> &Lines,
                                      const Labels &Words);
std::vector<TableRow> managedMemoryTable(const std::vector<Row> &Lines,
                                         const Labels &Words);

} // namespace gpuinstr

#endif
