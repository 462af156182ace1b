// The tables of a run with several ranks or devices.
#ifndef GPUINSTR_ANALYZER_VIEWS_JOBTABLES_H
#define GPUINSTR_ANALYZER_VIEWS_JOBTABLES_H

#include "views/Labels.h"
#include "views/Table.h"

namespace gpuinstr {

struct Section {
  std::string Title;
  /// The first holds the titles.
  std::vector<TableRow> Rows;
};

Section rankTable(const Profile &Run, const Labels &Words);
/// Rows is by line, name or path.
Section spreadTable(const std::vector<Row> &Rows, const Labels &Words);
/// Bytes between ranks, then between devices, and the lines that copy those.
std::vector<Section> trafficTables(const Profile &Run, const Labels &Words);

} // namespace gpuinstr

#endif
