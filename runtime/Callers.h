// Finds the call path of a call that has no probe.
#ifndef GPUINSTR_RUNTIME_CALLERS_H
#define GPUINSTR_RUNTIME_CALLERS_H

#include "python/Stacks.h"

namespace gpuinstr {

/// Passes through libraries that have no frame pointers, and through Python.
/// Path is valid until the thread's next call of this function. For Hint, see
/// Unwinder::unwind.
inline void findCallers(Process &Owner, ThreadLog &Thread, CallPath &Path,
                        uint64_t Hint = 0) {
  const python::Stack Outer =
      python::IsPresent ? python::readStack(Owner, Thread) : python::Stack();
  Thread.unwinder().unwind(
      Path, Outer.IsInPython ? python::Running->code() : os::AddressRange(),
      Hint + Outer.Hash);
  Path.Script = Outer.Frames;
  Path.Hash += Outer.Hash;
}

} // namespace gpuinstr

#endif
