// What the rewriter tells people.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_LISTING_H
#define GPUINSTR_INSTRUMENTER_REWRITER_LISTING_H

#include "rewriter/Sites.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// A line for each candidate: probed, or why not.
void listCandidates(const Unit &Parsed, llvm::raw_ostream &Out);

/// A line for each real call without a probe: place, a tab, and the message.
void listMissedCalls(const Unit &Parsed, llvm::raw_ostream &Out);

/// The parts of a rewritten unit that come from the user's own files.
void showUserCode(llvm::StringRef Rewritten, const SiteWriter &Sites,
                  llvm::raw_ostream &Out);

/// The API table, as the manual's page.
void describeApis(llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
