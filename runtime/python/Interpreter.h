// Reads CPython's frames without the GIL, which a thread in a GPU call often
// does not hold. Nothing here allocates a Python object or changes a reference
// count.
#ifndef GPUINSTR_RUNTIME_PYTHON_INTERPRETER_H
#define GPUINSTR_RUNTIME_PYTHON_INTERPRETER_H

#include "core/Os.h"

namespace gpuinstr::python {

/// Where one release of CPython keeps what is needed, as offsets in bytes.
struct Layout;

/// A place in running Python code.
struct Frame {
  uintptr_t Code;
  /// In bytes from the code's first instruction.
  int Offset;
};

class Interpreter {
public:
  /// Null if the process has no CPython. It is also null for a release whose
  /// layout is unknown, and Unknown is then set to that release's name.
  static const Interpreter *find(std::string &Unknown);

  /// The machine code of the interpreter itself.
  os::AddressRange code() const { return Code; }

  /// The calling thread's state; 0 if it has none, or if Python is shutting
  /// down and may free it.
  uintptr_t currentThread() const;
  /// Appends a thread's frames, innermost first. The thread must be the calling
  /// one, or must stay in its present call.
  void readFrames(uintptr_t Thread, std::vector<Frame> &Into) const;
  /// Whether another thread's innermost frame is of the function with that
  /// name. This is safe even if the thread is running, or has ended.
  bool isIn(uintptr_t Thread, std::string_view Function) const;

  /// A thread's innermost frame, and that frame's code.
  struct Position {
    uintptr_t Innermost = 0;
    uintptr_t Code = 0;
  };
  /// The thread must stay in its present call.
  Position positionOf(uintptr_t Thread) const;
  /// The thread may be running, but must not end.
  bool isAt(uintptr_t Thread, Position Before) const;

  /// Equal only for frames that have the same file, function and line. The
  /// code's address would not do, because Python reuses it once the code is
  /// freed.
  uint64_t hashOf(Frame Place) const;
  std::string fileOf(Frame Place) const;
  std::string functionOf(Frame Place) const;
  /// 0 or less for code that the interpreter has made up.
  int lineOf(Frame Place) const {
    return AddressToLine(Place.Code, Place.Offset);
  }

private:
  bool bind(const os::ModuleTables &Module);
  uintptr_t innermostFrame(uintptr_t Thread) const;
  std::string textOf(uintptr_t String) const;

  const Layout *At = nullptr;
  os::AddressRange Code;
  uintptr_t CodeType = 0;
  uintptr_t (*GetThisThreadState)() = nullptr;
  int (*IsFinalizing)() = nullptr;
  int (*AddressToLine)(uintptr_t Code, int Offset) = nullptr;
  ptrdiff_t (*GetLength)(uintptr_t String) = nullptr;
  uint32_t (*ReadCharacter)(uintptr_t String, ptrdiff_t Index) = nullptr;
  /// The types' own functions, which a subclass cannot replace with Python
  /// code. Each keeps its answer in the object.
  uint64_t (*HashString)(uintptr_t String) = nullptr;
  uint64_t (*HashBytes)(uintptr_t Bytes) = nullptr;
};

} // namespace gpuinstr::python

#endif
