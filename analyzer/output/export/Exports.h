// Writers for other tools' formats. Each writes to a new file or an empty
// folder.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_EXPORTS_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_EXPORTS_H

#include "output/WriteFile.h"
#include "trace/Trace.h"

#include <functional>

namespace gpuinstr {

/// Each exported folder has a file with this text near its start, so that our
/// exports can be told from another tool's files.
constexpr const char *Signature = "gpuinstr export";

struct ExportInput {
  const Profile &Run;
  /// Null for the formats that use only totals.
  const Trace *Events;
  /// Sentences about missing data. Each format includes them if it has a place
  /// for notes.
  std::vector<std::string> Notes;
  /// Appends to Notes, for a writer that finds something its format cannot
  /// show.
  std::function<void(const std::string &)> AddNote = [](const std::string &) {};
};

void writeChrome(const ExportInput &Input, llvm::raw_ostream &Out);
void writeFolded(const ExportInput &Input, llvm::raw_ostream &Out);
llvm::Error writeTau(const ExportInput &Input, const std::string &Folder);
llvm::Error writeTauTrace(const ExportInput &Input, const std::string &Folder);

// These are built only where their libraries were found.
void writePerfetto(const ExportInput &Input, llvm::raw_ostream &Out);
void writePprof(const ExportInput &Input, llvm::raw_ostream &Out);
llvm::Error writeOtf2(const ExportInput &Input, const std::string &Folder);
llvm::Error writeSqlite(const ExportInput &Input, const std::string &File);

} // namespace gpuinstr

#endif
