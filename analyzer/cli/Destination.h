// Writes an output file or folder so that it appears complete or not at all.
#ifndef GPUINSTR_ANALYZER_CLI_DESTINATION_H
#define GPUINSTR_ANALYZER_CLI_DESTINATION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

struct OutputForm {
  /// The output can go to a pipe, a device or "-".
  bool IsStream = false;
  /// Set if the output is a folder. An existing folder is replaced only if
  /// every name in it matches this regular expression.
  const char *FolderEntries = nullptr;
  /// The output is a merged file, and may replace an earlier merged file.
  bool IsMerged = false;
};

/// Calls Write with a temporary path beside Path, and renames the result to
/// Path if Write succeeds.
llvm::Error
writeAtomically(const std::string &Path, const OutputForm &Form,
                llvm::function_ref<llvm::Error(const std::string &)> Write);

} // namespace gpuinstr

#endif
