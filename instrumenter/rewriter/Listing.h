// What the rewriter prints, for people and for the driver.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_LISTING_H
#define GPUINSTR_INSTRUMENTER_REWRITER_LISTING_H

#include "rewriter/Sites.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// Whether a candidate with this verdict may be a call of the user's.
bool mayBeCall(Verdict Is);
llvm::StringRef reasonFor(Verdict Is);

/// As file:line.
std::string placeOf(const Candidate &Site);
Shortfall cannotProbe(const Candidate &Site, llvm::StringRef Reason);
Shortfall lineInDoubt(const Candidate &Site);

/// The calls that edited text leaves without a probe, or without a sure line.
std::vector<Shortfall> missedInText(const Unit &Parsed);

/// A line for each use of a probed name outside the vendors' headers.
void listCandidates(const Unit &Parsed, llvm::raw_ostream &Out);

/// The rewritten unit, without system headers and added code.
void showUserCode(llvm::StringRef Rewritten, const Language &Dialect,
                  const SiteWriter &Sites, llvm::raw_ostream &Out);

/// The manual's page of probed functions.
void describeApis(llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
