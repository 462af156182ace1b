// The text report's tables of single launches.
#ifndef GPUINSTR_ANALYZER_VIEWS_LAUNCHTABLES_H
#define GPUINSTR_ANALYZER_VIEWS_LAUNCHTABLES_H

#include "model/Timeline.h"
#include "views/Labels.h"
#include "views/Table.h"

namespace gpuinstr {

/// Grid, block, registers and shared memory.
std::vector<std::string> shapeFigures(const Shape &Launch);
/// Occupancy, its limit, waves and local memory.
std::vector<std::string> resourceFigures(const Shape &Launch);

void printCalls(const std::vector<TimedCall> &Calls, const Labels &Words,
                llvm::raw_ostream &Out);
void printTimeline(const std::vector<TimedWork> &Timeline, const Labels &Words,
                   llvm::raw_ostream &Out);

std::vector<TableRow> suspectTable(const Profile &Run, const Labels &Words);

} // namespace gpuinstr

#endif
