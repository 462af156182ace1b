// Adds the Python frames that led to a GPU call to its call path.
#ifndef GPUINSTR_RUNTIME_PYTHON_STACKS_H
#define GPUINSTR_RUNTIME_PYTHON_STACKS_H

#include "core/Process.h"
#include "python/Interpreter.h"

namespace gpuinstr::python {

/// Null unless the process has a Python whose frames can be read.
inline const Interpreter *Running = nullptr;

/// Sets Running. Call it once, when the runtime is loaded.
void findInterpreter();
/// Whether the process has a Python, readable or not.
inline bool IsPresent = false;

struct Stack {
  bool IsInPython = false;
  /// Null, with a Hash of 0, if no frames were read. They last until the
  /// thread's next stack is read.
  ScriptFrames *Frames = nullptr;
  uint64_t Hash = 0;
};
GPUINSTR_SIDE_PATH Stack readStack(Process &Owner, ThreadLog &Thread);

/// Replaces the part of Path from the interpreter outwards by Python's frames.
/// Path is from frame pointers. Leaves it alone if no Python code led to this
/// call.
GPUINSTR_SIDE_PATH void addFrames(Process &Owner, ThreadLog &Thread,
                                  CallPath &Path);

} // namespace gpuinstr::python

#endif
