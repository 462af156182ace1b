// Apis.def, as data.
#ifndef GPUINSTR_INSTRUMENTER_API_APITABLE_H
#define GPUINSTR_INSTRUMENTER_API_APITABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace gpuinstr {

struct Api {
  llvm::StringRef Name;
  /// These two are the ends of enumerators in probe.h, but for the back ends
  /// MPI and NCCL.
  llvm::StringRef Backend;
  llvm::StringRef Kind;
  /// Statements, each after a character that tells its Phase.
  llvm::StringRef Facts;

  enum class Phase : char {
    Before = '\1',
    Status = '\2',
    After = '\3',
    /// Not a statement, but the enumerator of a query that the runtime answers.
    Corrected = '\4',
    Begun = '\5',
  };

  /// The statements of one phase, for a function with this many parameters.
  std::string code(Phase When, size_t Parameters) const;
  /// How many parameters the facts speak of.
  size_t parametersNeeded() const;
  bool passesMessages() const { return Kind == "MPI"; }
  bool isCorrectedQuery() const {
    return Facts.contains(static_cast<char>(Phase::Corrected));
  }
};

llvm::ArrayRef<Api> allApis();

/// Accepts the names that CUDA's macros produce, such as cuMemAlloc_v2.
const Api *findApi(llvm::StringRef Identifier);

} // namespace gpuinstr

#endif
