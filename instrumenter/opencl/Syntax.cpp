#include "opencl/Syntax.h"

#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"

namespace gpuinstr::opencl {

size_t Syntax::first(clang::SourceLocation At) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  return Code.tokenAt(Sources.getFileOffset(Sources.getFileLoc(At)));
}

size_t Syntax::last(clang::SourceLocation At) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  while (At.isMacroID())
    At = Sources.isMacroArgExpansion(At)
             ? Sources.getImmediateSpellingLoc(At)
             : Sources.getImmediateExpansionRange(At).getEnd();
  return first(At);
}

size_t Syntax::startOfDeclaration(size_t Token) const {
  while (Token > 0 && !llvm::is_contained<llvm::StringRef>(
                          {";", "{", "}"}, Code.spelling(Token - 1)))
    --Token;
  return Token;
}

size_t Syntax::endOf(const clang::Stmt &Statement) const {
  const clang::Stmt *Last = &Statement;
  while (llvm::isa<clang::IfStmt, clang::ForStmt, clang::WhileStmt,
                   clang::SwitchStmt, clang::SwitchCase, clang::LabelStmt,
                   clang::AttributedStmt>(Last))
    for (const clang::Stmt *Child : Last->children())
      Last = Child ? Child : Last;
  const bool HasItsEnd =
      llvm::isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt>(Last);
  return last(Last->getEndLoc()) + (HasItsEnd ? 0 : 1);
}

llvm::StringRef Syntax::textOf(Span Tokens) const {
  return llvm::StringRef(Code.Text).slice(Code.Tokens.at(Tokens.First).Begin,
                                          Code.Tokens.at(Tokens.Last).End);
}

bool Syntax::isInUnit(const clang::Decl &Declared) const {
  return !Declared.isImplicit() &&
         Context.getSourceManager().isInMainFile(Declared.getLocation());
}

clang::QualType Syntax::pointeeOf(const clang::Expr &Pointer) const {
  const clang::Expr *Given = &Pointer;
  while (const auto *Cast = llvm::dyn_cast<clang::ImplicitCastExpr>(Given)) {
    if (!Cast->getSubExpr()->getType()->isPointerType())
      break;
    Given = Cast->getSubExpr();
  }
  return Context.getAddrSpaceQualType(
      Context.removeAddrSpaceQualType(Pointer.getType()->getPointeeType()),
      Given->getType()->getPointeeType().getAddressSpace());
}

bool anyNode(const clang::Stmt *Root,
             llvm::function_ref<bool(const clang::Stmt &)> Test) {
  for (llvm::SmallVector<const clang::Stmt *> Ahead = {Root}; !Ahead.empty();)
    if (const clang::Stmt *Next = Ahead.pop_back_val()) {
      if (Test(*Next))
        return true;
      Ahead.append(Next->child_begin(), Next->child_end());
    }
  return false;
}

void Edits::add(uint32_t Begin, uint32_t End, bool Closes, std::string Text) {
  const auto Number = static_cast<int64_t>(All.size()) + 1;
  All.push_back({Begin, End, Closes ? -Number : Number, std::move(Text)});
}

void Edits::wrap(Span Tokens, std::string Opening, std::string Closing) {
  const uint32_t Begin = Code.Tokens.at(Tokens.First).Begin;
  const uint32_t End = Code.Tokens.at(Tokens.Last).End;
  add(Begin, Begin, false, std::move(Opening));
  add(End, End, true, std::move(Closing));
}

void Edits::wrapAfter(Span Tokens, std::string Opening, std::string Closing) {
  append(Tokens.First, std::move(Opening));
  const uint32_t End = Code.Tokens.at(Tokens.Last).End;
  add(End, End, true, std::move(Closing));
}

void Edits::append(size_t Token, std::string Text) {
  const uint32_t End = Code.Tokens.at(Token).End;
  add(End, End, false, std::move(Text));
}

void Edits::replace(Span Tokens, std::string Text) {
  add(Code.Tokens.at(Tokens.First).Begin, Code.Tokens.at(Tokens.Last).End,
      false, std::move(Text));
}

void Edits::spellOutName(Span Tokens, const std::string &Function) {
  for (size_t At = Tokens.First; At <= Tokens.Last; ++At)
    if (Code.spelling(At) == "__func__" || Code.spelling(At) == "__FUNCTION__")
      replace({At, At}, '"' + Function + '"');
}

std::string Edits::applyTo(Span Tokens) const {
  std::vector<const Edit *> Sorted;
  llvm::append_range(Sorted, llvm::make_pointer_range(All));
  llvm::sort(Sorted, [](const Edit *A, const Edit *B) {
    return std::tie(A->Begin, A->End, A->Order) <
           std::tie(B->Begin, B->End, B->Order);
  });
  const llvm::StringRef Whole = Code.Text;
  uint32_t At = Code.Tokens.at(Tokens.First).Begin;
  const uint32_t End = Code.Tokens.at(Tokens.Last).End;
  std::string Text;
  for (const Edit *Next : Sorted)
    if (Next->Begin >= At && Next->End <= End) {
      Text += Whole.slice(At, Next->Begin);
      Text += Next->Text;
      At = Next->End;
    }
  return Text + Whole.slice(At, End).str();
}

} // namespace gpuinstr::opencl
