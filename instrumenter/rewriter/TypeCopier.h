// Writes the types of an API's parameters again as plain C, so that wrappers
// compile with no header: the same toolkit's types, in a few lines.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_TYPECOPIER_H
#define GPUINSTR_INSTRUMENTER_REWRITER_TYPECOPIER_H

#include "clang/AST/Type.h"
#include "llvm/ADT/DenseMap.h"

#include <string>

namespace gpuinstr {

class TypeCopier {
public:
  TypeCopier(clang::ASTContext &Context, std::string &Definitions)
      : Context(Context), Definitions(Definitions) {}

  /// A name for the type, whose definition is added if it needs one.
  std::string nameOf(clang::QualType Type);
  /// Copies a typedef of the file's scope under its own name, if there is one.
  void copyAlias(const char *Name);

private:
  std::string describe(const clang::Type &Type);
  std::string fieldsOf(const clang::RecordDecl &Record);
  std::string newName();

  clang::ASTContext &Context;
  std::string &Definitions;
  llvm::DenseMap<const clang::Type *, std::string> Names;
  unsigned NamesMade = 0;
};

} // namespace gpuinstr

#endif
