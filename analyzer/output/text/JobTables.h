// The tables of a run with several ranks or devices.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_JOBTABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_JOBTABLES_H

#include "output/Labels.h"
#include "output/text/Table.h"

namespace gpuinstr {

TableSection rankTable(const Profile &Run, const Labels &Words);
/// Shows how each row's time varies between ranks. Rows must be grouped by
/// line, name, path, function or file.
TableSection spreadTable(const std::vector<Row> &Rows, const Labels &Words);
/// Returns three tables: bytes between ranks, bytes between devices, and the
/// lines that copy between devices.
std::vector<TableSection> trafficTables(const Profile &Run,
                                        const Labels &Words);

} // namespace gpuinstr

#endif
