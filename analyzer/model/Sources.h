// Tells whether a source file is still the one that was compiled.
#ifndef GPUINSTR_ANALYZER_MODEL_SOURCES_H
#define GPUINSTR_ANALYZER_MODEL_SOURCES_H

#include "model/Profile.h"

namespace gpuinstr {

/// From a recording's sites and device code.
void addSourceVersions(const Recording &Source, Profile &Into);
/// From the binaries on an operation's call path.
void addSourceVersions(const Recording &Source,
                       const format::OperationRecord &Operation,
                       const Origin &From, Profile &Into);

enum class SourceState : uint8_t {
  Unchanged,
  /// Its content is not known, but it has been written since the build.
  Touched,
  Changed,
  Unreadable,
};

struct SourceText {
  SourceState State = SourceState::Unreadable;
  std::string Text;
};

SourceText readSource(const std::string &Path, const SourceVersion &Built);

} // namespace gpuinstr

#endif
