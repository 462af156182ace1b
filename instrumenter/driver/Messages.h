#ifndef GPUINSTR_INSTRUMENTER_DRIVER_MESSAGES_H
#define GPUINSTR_INSTRUMENTER_DRIVER_MESSAGES_H

#include "support/Subprocess.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

inline const char *ToolName = "gpuinstr-cc";

/// One write, so that parallel compiles do not mix their lines.
inline void printLine(const llvm::Twine &Line) {
  llvm::errs() << (Line + "\n").str();
}

inline Outcome fail(const llvm::Twine &Message, int Status = 1) {
  printLine(llvm::Twine(ToolName) + ": error: " + Message);
  return {Status};
}

/// Something that is built other than asked for. Place is file:line, or empty.
struct Shortfall {
  std::string Place;
  std::string Message;

  void print(bool Strict) const {
    const char *Level = Strict ? ": error: " : ": warning: ";
    if (Place.empty())
      printLine(llvm::Twine(ToolName) + Level + Message);
    else
      printLine(Place + Level + Message + " [" + ToolName + "]");
  }
};

} // namespace gpuinstr

#endif
