// The text report's tables of single launches.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_LAUNCHTABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_LAUNCHTABLES_H

#include "output/Labels.h"
#include "output/Report.h"
#include "output/text/Table.h"

namespace gpuinstr {

/// Returns the cells for grid, block, registers and shared memory.
std::vector<std::string> shapeFigures(const Shape &Launch);
/// Returns the cells for occupancy, the resource that limits it, waves and
/// local memory.
std::vector<std::string> resourceFigures(const Shape &Launch);

void printCalls(const Trace &Events, const Labels &Words,
                llvm::raw_ostream &Out);
void printDeviceWork(const Trace &Events, const Labels &Words,
                     llvm::raw_ostream &Out);

std::vector<TableRow> unfinishedTable(const Report &Content,
                                      const Labels &Words);

} // namespace gpuinstr

#endif
