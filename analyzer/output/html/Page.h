// A run as one web page, which needs no network and no server.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_PAGE_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_PAGE_H

#include "trace/Trace.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

struct PageOptions {
  bool HasSource;
  /// If the timeline has more events than this, short events are merged into
  /// groups.
  size_t MostEvents;
  /// The part of the run that the timeline shows.
  uint64_t FromNs = 0;
  uint64_t ToNs = UINT64_MAX;
};

void writePage(const Trace &Events, const PageOptions &Options,
               llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
