// Other tools' formats. Each writes to a new file or an empty folder.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_EXPORTS_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_EXPORTS_H

#include "output/WriteFile.h"
#include "trace/Trace.h"

namespace gpuinstr {

/// Written near the start of a file in each folder, to tell our exports from
/// another tool's files.
constexpr const char *Signature = "gpuinstr export";

struct ExportInput {
  const Profile &Run;
  /// Null for the formats that use only totals.
  const Trace *Events;
  /// Sentences on what is missing, which each format keeps if it has room.
  std::vector<std::string> Notes;
};

void writeChrome(const ExportInput &Input, llvm::raw_ostream &Out);
void writeFolded(const ExportInput &Input, llvm::raw_ostream &Out);
llvm::Error writeTau(const ExportInput &Input, const std::string &Folder);

// These are built only where their libraries were found.
void writePerfetto(const ExportInput &Input, llvm::raw_ostream &Out);
llvm::Error writeOtf2(const ExportInput &Input, const std::string &Folder);
llvm::Error writeSqlite(const ExportInput &Input, const std::string &File);

} // namespace gpuinstr

#endif
