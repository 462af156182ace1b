// Writes the string that stands for a site (contract/SiteText.h). It
// needs no declaration, so it is valid wherever a call is, and it has no
// counter, so an inline function is the same in every unit.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_SITES_H
#define GPUINSTR_INSTRUMENTER_REWRITER_SITES_H

#include "driver/RewriterProtocol.h"
#include "rewriter/Unit.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {

/// The function as the user knows it, or "<<<>>>".
llvm::StringRef apiNameOf(const Candidate &Site);

/// Whether a report would lack something if the function were called through a
/// pointer. CUPTI sees CUDA's launches, copies and device memory however they
/// are asked for.
bool isMissedThroughPointer(const Api &Row);

/// The folder of the CUDA headers that the unit uses, or empty.
llvm::StringRef cudaToolkitOf(const Unit &Parsed);

class SiteWriter {
public:
  SiteWriter(const Unit &Parsed, const UnitRequest &Request);

  std::string text(const Candidate &Site, bool IsTailCall = false);
  /// From now on the unit's sites carry that news to the report.
  void noteAddressTaken(const Candidate &Use);
  /// A declaration that makes site::SourcesSection.
  std::string sourceTable(const Unit &Parsed) const;
  /// Whether the place is a system's or a toolkit's, and so not the user's.
  bool isLibrary(const Place &Where) const;

private:
  llvm::StringRef libraryFolder(const SourceFile &File) const;
  /// As -ffile-prefix-map has it in the line tables.
  std::string mapped(llvm::StringRef Path) const;
  const std::string &fileFields(const SourceFile &File);

  const Command &PrefixMaps;
  std::string Toolkit;
  std::string Directory;
  std::string UnseenCalls;
  std::vector<std::string> LibraryFolders;
  llvm::DenseMap<const SourceFile *, std::string> FieldsByFile;
};

} // namespace gpuinstr

#endif
