// The text report's main tables: device time and host time, as rows or a tree.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_TIMETABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_TIMETABLES_H

#include "output/Report.h"
#include "output/text/Table.h"

namespace gpuinstr {

TableSection deviceTimeTable(const Report &Content, const Labels &Words);
TableSection hostTimeTable(const Report &Content, const Labels &Words);
/// Unless Report::Top is 0, it leaves out the branches that cost little.
void printTree(const Report &Content, const Labels &Words,
               llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
