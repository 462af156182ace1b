#ifndef GPUINSTR_RUNTIME_CORE_MESSAGES_H
#define GPUINSTR_RUNTIME_CORE_MESSAGES_H

#include "core/Os.h"

#include <string>

namespace gpuinstr {

/// One line on standard error. Paths and settings in Text cannot break it.
inline void say(std::string Text) {
  for (char &C : Text)
    if (static_cast<unsigned char>(C) < ' ' || C == '\x7f')
      C = '?';
  os::writeError("gpuinstr: " + Text + "\n");
}

inline void warn(const std::string &Text) { say("warning: " + Text); }

} // namespace gpuinstr

#endif
