// The tables of a run with several ranks or devices.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_JOBTABLES_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_JOBTABLES_H

#include "output/Labels.h"
#include "output/text/Table.h"

namespace gpuinstr {

struct TableSection {
  std::string Title;
  /// The first holds the titles.
  std::vector<TableRow> Rows;
};

TableSection rankTable(const Profile &Run, const Labels &Words);
/// Rows is by line, name or path.
TableSection spreadTable(const std::vector<Row> &Rows, const Labels &Words);
/// Bytes between ranks, then between devices, and the lines that copy those.
std::vector<TableSection> trafficTables(const Profile &Run,
                                        const Labels &Words);

} // namespace gpuinstr

#endif
