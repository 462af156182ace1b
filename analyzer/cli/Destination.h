// Puts a file or a folder in place whole, or not at all.
#ifndef GPUINSTR_ANALYZER_CLI_DESTINATION_H
#define GPUINSTR_ANALYZER_CLI_DESTINATION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

struct OutputForm {
  /// It can go to a pipe, a device or "-".
  bool IsStream = false;
  /// For a folder: matches each name in one that this command may replace.
  const char *FolderEntries = nullptr;
  /// It may take an earlier merged file's place.
  bool IsMerged = false;
};

/// Write gets a path beside Path, which replaces Path once all went well.
llvm::Error
writeWhole(const std::string &Path, const OutputForm &Form,
           llvm::function_ref<llvm::Error(const std::string &)> Write);

} // namespace gpuinstr

#endif
