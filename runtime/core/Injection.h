// Asks vendors' libraries to load this runtime as their tool.
#ifndef GPUINSTR_RUNTIME_CORE_INJECTION_H
#define GPUINSTR_RUNTIME_CORE_INJECTION_H

#include "contract/Injection.h"
#include "core/Os.h"

namespace gpuinstr {

/// Empty if the runtime is linked into the user's own code, which other
/// processes must not load.
inline std::string injectablePath() {
  const std::string Path = os::ownLibraryPath().value_or("");
  return injection::isRuntime(Path) ? Path : "";
}

/// Leaves another tool's request alone.
inline void requestInjection(const char *Variable) {
  if (const std::string Path = injectablePath();
      !Path.empty() && !injection::otherTool(Variable))
    os::exportVariable(Variable, Path);
}

} // namespace gpuinstr

#endif
