// Builds the data that the page's scripts read. page/types.d.ts declares each
// field.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEDATA_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEDATA_H

#include "output/Labels.h"
#include "output/html/Page.h"
#include "output/html/PageParts.h"

#include "llvm/Support/JSON.h"

namespace gpuinstr {

/// Gives source files and report lines the indices by which the parts of the
/// page refer to them.
class PageIndex {
public:
  PageIndex(const Profile &Run, const std::vector<std::string> &Sources);

  llvm::json::Value placeOf(const Location &Where) const;
  /// A title that fits in a label.
  std::string shortName(const Subject &Of) const;

  const Labels Words;
  const PageParts Parts;
  const std::vector<Row> &Lines = Parts.table(Grouping::Line);

private:
  std::map<std::string, size_t> Files;
};

/// Returns the run's data as JSON. Items receives the timeline's events, in the
/// binary form that page/events.js reads.
llvm::json::Value describeRun(const Trace &Events, const PageOptions &Options,
                              std::string &Items);

} // namespace gpuinstr

#endif
