// The source lines of an object's code, from its own line table.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_OBJECTLINES_H
#define GPUINSTR_INSTRUMENTER_REWRITER_OBJECTLINES_H

#include "object/ApiUses.h"

#include <memory>

namespace gpuinstr {

struct SourceLine {
  std::string File;
  unsigned Line = 0;
};

class ObjectLines {
public:
  /// Bytes must outlive it.
  explicit ObjectLines(llvm::StringRef Bytes);
  ~ObjectLines();

  /// The line is 0 if the table has none.
  SourceLine at(const ApiUse &Use) const;
  /// That line and those at which it was inlined, innermost first. Slower.
  std::vector<SourceLine> withCallers(const ApiUse &Use) const;

private:
  struct Reader;
  std::unique_ptr<Reader> Tables;
};

} // namespace gpuinstr

#endif
