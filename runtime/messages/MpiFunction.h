// Calls a function of the program's MPI library, which the runtime does not
// link to.
#ifndef GPUINSTR_RUNTIME_MESSAGES_MPIFUNCTION_H
#define GPUINSTR_RUNTIME_MESSAGES_MPIFUNCTION_H

#include "core/Os.h"

namespace gpuinstr::messages {

/// Pass a handle as a uint64_t. An MPI whose handles are ints reads the lower
/// half of the register.
class MpiFunction {
public:
  explicit MpiFunction(const char *Name) : Code(os::firstDefinition(Name)) {}

  explicit operator bool() const { return Code; }

  template <typename Result = int, typename... Arguments>
  Result call(Arguments... Given) const {
    return reinterpret_cast<Result (*)(Arguments...)>(Code)(Given...);
  }

private:
  void *Code;
};

} // namespace gpuinstr::messages

#endif
