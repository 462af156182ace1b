// Other tools' formats. Each writes to a new file or an empty folder.
#ifndef GPUINSTR_ANALYZER_EXPORT_EXPORTS_H
#define GPUINSTR_ANALYZER_EXPORT_EXPORTS_H

#include "model/Profile.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// Near the start of a file in each folder, to tell ours from another tool's.
constexpr const char *Signature = "gpuinstr export";

void writeChrome(Profile &Run, llvm::raw_ostream &Out);
void writeFolded(Profile &Run, llvm::raw_ostream &Out);
llvm::Error writeTau(Profile &Run, const std::string &Folder);

// These are built only where their libraries were found.
void writePerfetto(Profile &Run, llvm::raw_ostream &Out);
llvm::Error writeOtf2(Profile &Run, const std::string &Folder);
llvm::Error writeSqlite(Profile &Run, const std::string &File);

/// Creates Path, and fails if anything could not be written.
llvm::Error writeFile(const std::string &Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write);

} // namespace gpuinstr

#endif
