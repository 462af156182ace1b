// Tells whether a source file is still the one that was compiled.
#ifndef GPUINSTR_ANALYZER_PROFILE_SOURCES_H
#define GPUINSTR_ANALYZER_PROFILE_SOURCES_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Fills in Profile::SourceHashes from the sites and from the binaries' source
/// tables.
void addSourceHashes(Symbols &Binaries, Profile &Into);

enum class SourceState : uint8_t {
  Unchanged,
  /// The build stored no hash of the file. Nothing then shows that the path in
  /// the recording is really one of the program's sources.
  Unverified,
  Changed,
  Unreadable,
};

struct SourceText {
  SourceState State = SourceState::Unreadable;
  std::string Text;
};

/// Reads Path, which is the file Source or a copy of it. The text is returned
/// only if the file is unchanged, or if it is unverified and IsTrusted says
/// that the user named it.
SourceText readSource(const Profile &Run, const std::string &Source,
                      const std::string &Path, bool IsTrusted);

/// The rest of Text from the start of a line, counted from 1. It is empty if
/// there is no such line.
llvm::StringRef textFromLine(llvm::StringRef Text, unsigned Line);

} // namespace gpuinstr

#endif
