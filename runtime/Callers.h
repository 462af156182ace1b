// Finds the call path of a call that has no probe.
#ifndef GPUINSTR_RUNTIME_CALLERS_H
#define GPUINSTR_RUNTIME_CALLERS_H

#include "python/Stacks.h"

namespace gpuinstr {

/// Passes through libraries that have no frame pointers, and through Python.
/// Path is valid until the thread's next call of this function.
inline void findCallers(Process &Owner, ThreadLog &Thread, CallPath &Path) {
  const bool IsInPython = python::Running && python::Running->currentThread();
  Thread.unwinder().unwind(Path, IsInPython ? python::Running->code()
                                            : os::AddressRange());
  if (python::IsPresent)
    python::addFrames(Owner, Thread, Path);
}

} // namespace gpuinstr

#endif
