// The few instructions that stand between a call in the user's object and its
// wrapper. They go straight to the real function when probes are off, and
// otherwise add the site. No argument is touched and no frame is made.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_ENTRIES_H
#define GPUINSTR_INSTRUMENTER_REWRITER_ENTRIES_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace gpuinstr {

/// The entries' names, by their site's text. An empty text stands for no site.
using EntriesBySite = std::map<std::string, std::vector<std::string>>;

/// One function's entries, in assembly.
std::string entriesFor(llvm::StringRef Spelling, const EntriesBySite &Entries,
                       bool IsForArm);

/// The same for a wrapper that takes no site: they are other names for it.
std::string aliasesFor(llvm::StringRef Spelling, const EntriesBySite &Entries);

} // namespace gpuinstr

#endif
