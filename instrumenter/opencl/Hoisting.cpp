#include "opencl/Hoisting.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSet.h"

namespace gpuinstr::opencl {
namespace {

bool mustBeOutermost(const clang::Decl *Declared) {
  const auto *Variable = llvm::dyn_cast<clang::VarDecl>(Declared);
  return Variable && llvm::is_contained({clang::LangAS::opencl_local,
                                         clang::LangAS::opencl_constant},
                                        Variable->getType().getAddressSpace());
}

/// Whether it gets the same value wherever it stands.
bool canMove(const clang::Decl *Declared, const Syntax &In) {
  const auto *Variable = llvm::dyn_cast<clang::VarDecl>(Declared);
  return !Variable || mustBeOutermost(Variable) || !Variable->hasInit() ||
         In.isConstant(*Variable->getInit());
}

std::vector<llvm::StringRef> namesDeclaredBy(const clang::DeclStmt &Statement) {
  std::vector<llvm::StringRef> Names;
  for (const clang::Decl *Declared : Statement.decls()) {
    if (const auto *Named = llvm::dyn_cast<clang::NamedDecl>(Declared))
      Names.push_back(Named->getName());
    if (const auto *Kind = llvm::dyn_cast<clang::EnumDecl>(Declared))
      for (const clang::EnumConstantDecl *Value : Kind->enumerators())
        Names.push_back(Value->getName());
  }
  return Names;
}

void addWordsOf(Span Tokens, const Unit &Code, llvm::StringSet<> &Words) {
  for (size_t At = Tokens.First; At <= Tokens.Last; ++At)
    if (const llvm::StringRef Before = Code.spelling(At - 1);
        Before != "." && Before != "->")
      Words.insert(Code.spelling(At));
}

} // namespace

llvm::Expected<std::vector<const clang::DeclStmt *>>
declarationsToHoist(const clang::CompoundStmt &Body, const Syntax &In) {
  std::vector<const clang::DeclStmt *> Hoisted;
  llvm::StringSet<> Needed;
  for (const clang::Stmt *Next : llvm::reverse(Body.body()))
    if (const auto *Own = llvm::dyn_cast<clang::DeclStmt>(Next);
        Own && (llvm::any_of(Own->decls(), mustBeOutermost) ||
                llvm::any_of(namesDeclaredBy(*Own), [&](llvm::StringRef Name) {
                  return Needed.contains(Name);
                }))) {
      Hoisted.insert(Hoisted.begin(), Own);
      addWordsOf({In.firstOf(*Own), In.endOf(*Own)}, In.Code, Needed);
    }
  for (const clang::DeclStmt *Own : Hoisted) {
    const clang::SourceManager &Sources = In.Context.getSourceManager();
    const std::vector<llvm::StringRef> Names = namesDeclaredBy(*Own);
    // An earlier use of such a name means something outside the kernel.
    const bool WouldHide = anyNode(&Body, [&](const clang::Stmt &Node) {
      const auto *Use = llvm::dyn_cast<clang::DeclRefExpr>(&Node);
      return Use && llvm::is_contained(Names, Use->getDecl()->getName()) &&
             !Use->getDecl()->getParentFunctionOrMethod() &&
             Sources.isBeforeInTranslationUnit(Use->getLocation(),
                                               Own->getEndLoc());
    });
    if (WouldHide || !llvm::all_of(Own->decls(), [&](const clang::Decl *Next) {
          return canMove(Next, In);
        }))
      return llvm::createStringError("the declaration of " + Names.back() +
                                     " cannot be moved to the kernel's start");
  }
  return Hoisted;
}

} // namespace gpuinstr::opencl
