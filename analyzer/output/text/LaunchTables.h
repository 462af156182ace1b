// The text report's tables of launches, and its lists of single events.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_LAUNCHTABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_LAUNCHTABLES_H

#include "output/Labels.h"
#include "output/Report.h"
#include "output/text/Table.h"

namespace gpuinstr {

/// These two have a row for each kernel among the report's rows.
TableSection launchTable(const Report &Content, const Labels &Words);
TableSection occupancyTable(const Report &Content, const Labels &Words);

void printCalls(const Trace &Events, const Labels &Words,
                llvm::raw_ostream &Out);
void printDeviceWork(const Trace &Events, const Labels &Words,
                     llvm::raw_ostream &Out);

std::vector<TableRow> unfinishedTable(const Report &Content,
                                      const Labels &Words);

} // namespace gpuinstr

#endif
