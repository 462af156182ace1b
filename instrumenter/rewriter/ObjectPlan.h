// Step three, for a unit whose plain object is kept: gives each call in the
// object a site, and writes a C unit of wrappers for them. The object says
// which calls there are, and where; the text adds types, names and exact lines.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_OBJECTPLAN_H
#define GPUINSTR_INSTRUMENTER_REWRITER_OBJECTPLAN_H

#include "driver/Selection.h"
#include "rewriter/ObjectLines.h"
#include "rewriter/Sites.h"

namespace gpuinstr {

struct PlainObject {
  /// Fails unless Bytes is an object that can be changed. Bytes must outlive
  /// it.
  static llvm::Expected<PlainObject> read(llvm::StringRef Bytes);

  bool IsForArm = false;
  /// Those are what Clang makes of a kernel, for the host.
  bool HasLaunchStubs = false;
  std::vector<ApiUse> Uses;
  std::unique_ptr<ObjectLines> Lines;
};

/// Before classify: spares it the code that the compiler did not emit.
void restrictToObject(Unit &Lexed, const PlainObject &Object);

/// Both are empty when nothing is probed.
struct WrappersUnit {
  std::string Code;
  /// Assembly, which Code includes.
  std::string Entries;
};

WrappersUnit planWrappers(Unit &Parsed, const PlainObject &Object,
                          SiteWriter &Sites, const Selection &Selected,
                          const UnitRequest &Request, UnitReport &Report);

} // namespace gpuinstr

#endif
