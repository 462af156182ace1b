// Finds the tokens of Clang's nodes in a unit, and edits the text around them.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_SYNTAX_H
#define GPUINSTR_INSTRUMENTER_OPENCL_SYNTAX_H

#include "opencl/Unit.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace gpuinstr::opencl {

struct Syntax {
  const Unit &Code;
  const clang::ASTContext &Context;

  /// For a place in the body of a macro such as as_float, these give the first
  /// and the last token of its use.
  size_t first(clang::SourceLocation At) const;
  size_t last(clang::SourceLocation At) const;
  Span spanOf(const clang::Expr &Node) const {
    return {first(Node.getBeginLoc()), last(Node.getEndLoc())};
  }
  /// The first token of a declaration that goes on at this one. Clang leaves
  /// some qualifiers and attributes out of its own range.
  size_t startOfDeclaration(size_t Token) const;
  size_t firstOf(const clang::DeclStmt &Declaration) const {
    return startOfDeclaration(first(Declaration.getBeginLoc()));
  }
  /// Its semicolon, or closing brace.
  size_t endOf(const clang::Stmt &Statement) const;
  llvm::StringRef textOf(Span Tokens) const;
  bool isInUnit(const clang::Decl &Declared) const;
  /// With the address space that it had before it was made generic.
  clang::QualType pointeeOf(const clang::Expr &Pointer) const;
  bool isConstant(const clang::Expr &Node) const {
    return Node.isEvaluatable(Context);
  }
};

/// Whether Test holds for Root or for a node below it.
bool anyNode(const clang::Stmt *Root,
             llvm::function_ref<bool(const clang::Stmt &)> Test);

/// What encloses other text must be added before that.
class Edits {
public:
  explicit Edits(const Unit &Code) : Code(Code) {}

  void wrap(Span Tokens, std::string Opening, std::string Closing);
  /// The opening comes right after the first token, and so before any pragma.
  void wrapAfter(Span Tokens, std::string Opening, std::string Closing);
  void append(size_t Token, std::string Text);
  void replace(Span Tokens, std::string Text);
  /// Replaces __func__, since a copy of a function has another name.
  void spellOutName(Span Tokens, const std::string &Function);
  std::string applyTo(Span Tokens) const;

private:
  struct Edit {
    uint32_t Begin;
    uint32_t End;
    /// Closings are negative: at one offset they come first, the latest first.
    int64_t Order;
    std::string Text;
  };
  void add(uint32_t Begin, uint32_t End, bool Closes, std::string Text);

  const Unit &Code;
  std::vector<Edit> All;
};

} // namespace gpuinstr::opencl

#endif
