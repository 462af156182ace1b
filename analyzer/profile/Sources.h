// Tells whether a source file is still the one that was compiled.
#ifndef GPUINSTR_ANALYZER_PROFILE_SOURCES_H
#define GPUINSTR_ANALYZER_PROFILE_SOURCES_H

#include "profile/Profile.h"

namespace gpuinstr {

/// From the sites, and from the tables in the binaries.
void addSourceHashes(Symbols &Binaries, Profile &Into);

enum class SourceState : uint8_t {
  Unchanged,
  /// The build has left no hash of it, so a recording could be naming any file.
  Unverified,
  Changed,
  Unreadable,
};

struct SourceText {
  SourceState State = SourceState::Unreadable;
  std::string Text;
};

/// Reads Path, which is Source or a copy of it. There is text only if it is
/// unchanged, or is unverified and the user has named it.
SourceText readSource(const Profile &Run, const std::string &Source,
                      const std::string &Path, bool IsTrusted);

} // namespace gpuinstr

#endif
