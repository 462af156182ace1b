// TAU's names for timers, groups and user events, which its profiles and its
// traces share.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAUNAMES_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAUNAMES_H

#include "profile/Subject.h"

namespace gpuinstr::tau {

/// Replaces the character sequences that TAU's readers treat as syntax, because
/// the formats have no escapes.
std::string asName(const std::string &Text);
std::string timerName(const std::string &Name, const Location &At);

/// The groups of a call or of its work, joined by "|". The first one is what
/// TAU calls the primary group.
llvm::StringRef groupsOf(const Subject &Of, bool OnDevice);

/// The user event that takes the bytes of a copy, a collective or a file
/// access. It is empty for any other operation.
std::string sizeEventOf(const Subject &Of);
/// The user event that takes the bytes of all point-to-point messages.
const char *messageEvent(bool IsSent);

} // namespace gpuinstr::tau

#endif
