#ifndef GPUINSTR_ANALYZER_VIEWS_MEMORYTABLES_H
#define GPUINSTR_ANALYZER_VIEWS_MEMORYTABLES_H

#include "views/Labels.h"
#include "views/Table.h"

namespace gpuinstr {

// Each takes rows by line, and gives a table whose first row holds the titles.
std::vector<TableRow> peakMemoryTable(const std::vector<Row> &Lines,
                                      const Labels &Words);
std::vector<TableRow> managedMemoryTable(const std::vector<Row> &Lines,
                                         const Labels &Words);

} // namespace gpuinstr

#endif
