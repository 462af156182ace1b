// The wrapper's own options, which come before the compiler's name.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_OPTIONS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_OPTIONS_H

#include "support/Subprocess.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

enum class Task : uint8_t { Build = 0, Show = 1, List = 2 };

inline Task taskFrom(llvm::StringRef Number) {
  return Number == "1" ? Task::Show : Number == "2" ? Task::List : Task::Build;
}

struct Options {
  Task Goal = Task::Build;
  bool Strict = false;
  bool KernelProbes = false;
  bool StaticRuntime = false;
  std::string SelectFile;
  /// We are the host compiler of an nvcc that we started.
  bool UnderNvcc = false;
  bool Help = false;
  bool Version = false;

  /// Takes the options off the front of Arguments.
  llvm::Error parse(Command &Arguments);

  /// For the wrappers that nvcc, or a whole build, will start.
  void exportToEnvironment() const;
  static Options fromEnvironment();
};

} // namespace gpuinstr

#endif
