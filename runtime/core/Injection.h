// The CUDA driver and NVTX each load the tool that a variable names.
#ifndef GPUINSTR_RUNTIME_CORE_INJECTION_H
#define GPUINSTR_RUNTIME_CORE_INJECTION_H

#include "core/Os.h"

#include <cstdlib>

namespace gpuinstr {

inline bool isOurLibrary(std::string_view Path) {
  return Path.find("/libgpuinstr.so") != std::string_view::npos;
}

/// Nsight and compute-sanitizer enter a program this way. Null if none has.
inline const char *otherInjectedTool(const char *Variable) {
  const char *Path = std::getenv(Variable);
  return Path && *Path && !isOurLibrary(Path) ? Path : nullptr;
}

inline void requestInjection(const char *Variable) {
  // Not when linked into the user's own code, which children must not load.
  if (const auto Path = os::ownLibraryPath();
      Path && isOurLibrary(*Path) && !otherInjectedTool(Variable))
    os::exportVariable(Variable, *Path);
}

} // namespace gpuinstr

#endif
