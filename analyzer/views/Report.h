// The report in its three formats.
#ifndef GPUINSTR_ANALYZER_VIEWS_REPORT_H
#define GPUINSTR_ANALYZER_VIEWS_REPORT_H

#include "model/Grouping.h"
#include "model/Timeline.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

struct Report {
  const Profile &Run;
  Grouping By;
  std::vector<Row> Rows;
  /// Set when each operation is to be listed.
  std::optional<std::vector<TimedWork>> Timeline;
  /// The most rows that a text table shows; 0 for all.
  size_t Top;
  /// Set when each call is to be listed.
  std::optional<std::vector<TimedCall>> Calls = {};
};

void printText(const Report &Content, llvm::raw_ostream &Out);
void printJson(const Report &Content, llvm::raw_ostream &Out);
void printCsv(const Report &Content, llvm::raw_ostream &Out);

/// Sentences on all that is lost or untimed.
std::vector<std::string> caveatsOf(const Profile &Run);

} // namespace gpuinstr

#endif
