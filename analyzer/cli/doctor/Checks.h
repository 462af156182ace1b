// The checks of `gpuinstr doctor`. Each runs the real tool or loads the real
// library, to find out what works on this machine.
#ifndef GPUINSTR_ANALYZER_CLI_DOCTOR_CHECKS_H
#define GPUINSTR_ANALYZER_CLI_DOCTOR_CHECKS_H

#include "support/CuptiSupport.h"
#include "support/Subprocess.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/DynamicLibrary.h"

#include <optional>

namespace gpuinstr {

struct CheckResult {
  bool Works;
  std::string Topic;
  std::string Detail;
  std::string Remedy = {};
};
using CheckResults = std::vector<CheckResult>;

/// Makes a failed result from a text of the form "reason; remedy".
inline CheckResult failedCheck(const char *Topic, llvm::StringRef Reason) {
  const auto [Detail, Remedy] = Reason.split("; ");
  return {false, Topic, Detail.str(), Remedy.str()};
}

/// Checks gpuinstr's own files, and the GPUINSTR_* variables.
CheckResults checkInstallation();
CheckResults checkHostCompilers();
/// Checks nvcc, the driver, its devices and CUPTI.
CheckResults checkCuda();
CheckResult checkCounterPermission();
CheckResults checkOpenCL();

/// Returns the include folder of the nvcc on PATH, or "" if there is no nvcc.
std::string toolkitIncludeFolder();

/// Runs a command, and returns its standard output if it succeeds.
std::optional<std::string> outputOf(const Command &Words);

/// A vendor's library that is loaded at run time, and may be absent.
class OptionalLibrary {
public:
  OptionalLibrary() = default;
  explicit OptionalLibrary(const std::string &Name)
      : Library(llvm::sys::DynamicLibrary::getPermanentLibrary(Name.c_str())) {}

  bool isLoaded() const { return Library.isValid(); }

  void *find(const char *Name) {
    return isLoaded() ? Library.getAddressOfSymbol(Name) : nullptr;
  }

  /// Returns the function's status, or -1 if there is no such function.
  template <typename... Arguments>
  int call(const char *Name, Arguments... Values) {
    auto *Function = reinterpret_cast<int (*)(Arguments...)>(find(Name));
    return Function ? Function(Values...) : -1;
  }

private:
  llvm::sys::DynamicLibrary Library;
};

struct FoundCupti {
  std::string Name;
  OptionalLibrary Library;
  CuptiSupport Fit;
};
/// Finds the CUPTI that the runtime would load for a program built with the
/// nvcc on PATH.
FoundCupti findCupti();

} // namespace gpuinstr

#endif
