// What the page's scripts are told of a run. page/types.d.ts names each field.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEDATA_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEDATA_H

#include "output/Labels.h"
#include "output/html/Page.h"
#include "profile/Grouping.h"

#include "llvm/Support/JSON.h"

namespace gpuinstr {

/// What the parts of the page refer to each other by.
class PageIndex {
public:
  PageIndex(const Profile &Run, const std::vector<std::string> &Sources);

  llvm::json::Value placeOf(const Location &Where) const;
  /// Its index in Lines.
  std::optional<size_t> lineOf(const Subject &Of) const;

  const Labels Words;
  const std::vector<Row> Lines;

private:
  std::map<std::string, size_t> Files;
  std::map<GroupKey, size_t> LinesByKey;
};

/// Short enough for a label.
std::string shortName(const Subject &Of, const std::string &Name);

/// Items gets the timeline's events, in the form that page/events.js reads.
llvm::json::Value describeRun(const Trace &Events, const PageOptions &Options,
                              std::string &Items);

} // namespace gpuinstr

#endif
