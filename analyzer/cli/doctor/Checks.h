// What works on this machine. Each check tries the real thing.
#ifndef GPUINSTR_ANALYZER_CLI_DOCTOR_CHECKS_H
#define GPUINSTR_ANALYZER_CLI_DOCTOR_CHECKS_H

#include "support/CuptiFit.h"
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
using Findings = std::vector<CheckResult>;

/// Reason has its remedy after a semicolon.
inline CheckResult failedCheck(const char *Topic, llvm::StringRef Reason) {
  const auto [Detail, Remedy] = Reason.split("; ");
  return {false, Topic, Detail.str(), Remedy.str()};
}

/// Our own files, and the GPUINSTR_* variables.
Findings checkInstallation();
Findings checkHostCompilers();
/// nvcc, the driver, its devices and CUPTI.
Findings checkCuda();
CheckResult checkCounterPermission();
Findings checkOpenCL();

/// That of the nvcc on PATH, or empty.
std::string toolkitIncludeFolder();

/// What a command prints, if it succeeds.
std::optional<std::string> outputOf(const Command &Words);

/// A vendor's library, which may well be absent.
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
  CuptiFit Fit;
};
/// The one that the runtime would load for a program of the nvcc on PATH.
FoundCupti findCupti();

} // namespace gpuinstr

#endif
