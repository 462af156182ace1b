// Checks internal invariants, in release builds too. Do not use it in the
// runtime, which must never stop the user's program, or to reject bad input.
#ifndef GPUINSTR_SUPPORT_INVARIANT_H
#define GPUINSTR_SUPPORT_INVARIANT_H

#include <stdexcept>
#include <string>

namespace gpuinstr {

[[noreturn]] inline void failInvariant(const char *Expected,
                                       const char *Function) {
  throw std::logic_error(std::string("internal error in ") + Function +
                         ": expected that " + Expected + "; please report it");
}

/// Expected completes the sentence "expected that ...".
inline void invariant(bool Holds, const char *Expected,
                      const char *Function = __builtin_FUNCTION()) {
  if (!Holds)
    failInvariant(Expected, Function);
}

} // namespace gpuinstr

#endif
