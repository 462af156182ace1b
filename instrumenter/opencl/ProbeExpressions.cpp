#include "opencl/Arithmetic.h"
#include "opencl/Flow.h"
#include "opencl/Prober.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpuinstr::opencl {
namespace {

using clang::LangAS;
using llvm::dyn_cast;
using llvm::isa;

/// A pointer to such a member would promise an alignment that it lacks.
bool isPackedMember(const clang::Stmt &Node) {
  const auto *Member = dyn_cast<clang::MemberExpr>(&Node);
  const auto *Field =
      Member ? dyn_cast<clang::FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field && (Field->hasAttr<clang::PackedAttr>() ||
                   Field->getParent()->hasAttr<clang::PackedAttr>() ||
                   Field->getParent()->hasAttr<clang::MaxFieldAlignmentAttr>());
}

/// The vector that this is a component of, or a pointer to it; else null.
const clang::Expr *vectorOf(const clang::Expr &Node) {
  if (const auto *Part = dyn_cast<clang::ExtVectorElementExpr>(&Node))
    return Part->getBase()->IgnoreParens();
  const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(&Node);
  return Element && Element->getBase()->getType()->isVectorType()
             ? Element->getBase()->IgnoreParens()
             : nullptr;
}

/// A twin is another program, and would have its own copy of such a variable.
const clang::VarDecl *programVariableIn(const clang::Stmt &Node) {
  const auto *Use = dyn_cast<clang::DeclRefExpr>(&Node);
  const auto *Variable =
      Use ? dyn_cast<clang::VarDecl>(Use->getDecl()) : nullptr;
  return Variable && !Variable->getType().isConstQualified() &&
                 Variable->getType().getAddressSpace() == LangAS::opencl_global
             ? Variable
             : nullptr;
}

} // namespace

void Prober::visitExpression(const clang::Stmt &Node, Position At) {
  if (isa<clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr>(Node))
    return;
  if (const auto *Statements = dyn_cast<clang::StmtExpr>(&Node))
    return statement(Statements->getSubStmt(), At);
  if (const auto *Choice = dyn_cast<clang::GenericSelectionExpr>(&Node))
    return expression(Choice->getResultExpr(), At);
  if (const clang::VarDecl *Variable = programVariableIn(Node))
    Own.Refusal =
        "it uses the program's global variable " + Variable->getNameAsString();
  if (isa<clang::BlockExpr>(Node))
    Own.Refusal = "it uses a block, as for enqueue_kernel";
  if (const auto *Value = dyn_cast<clang::Expr>(&Node))
    for (const auto &[To, Factor] : arithmeticOf(*Value, In))
      add(To, Factor, In.first(Value->getExprLoc()), At);
  if (const auto *Choice = dyn_cast<clang::ConditionalOperator>(&Node);
      Choice && !Choice->getCond()->getType()->isVectorType()) {
    visitOptional(*Choice->getTrueExpr(), At);
    visitOptional(*Choice->getFalseExpr(), At);
    return expression(Choice->getCond(), At);
  }
  if (const auto *Binary = dyn_cast<clang::BinaryOperator>(&Node)) {
    if (Binary->isLogicalOp() && !Binary->getType()->isVectorType()) {
      visitOptional(*Binary->getRHS(), At);
      return expression(Binary->getLHS(), At);
    }
    if (Binary->isAssignmentOp())
      visitAccess(*Binary->getLHS(), Binary->isCompoundAssignmentOp(), true,
                  At);
  } else if (const auto *Unary = dyn_cast<clang::UnaryOperator>(&Node)) {
    if (Unary->isIncrementDecrementOp())
      visitAccess(*Unary->getSubExpr(), true, true, At);
  } else if (const auto *Cast = dyn_cast<clang::CastExpr>(&Node)) {
    if (Cast->getCastKind() == clang::CK_LValueToRValue)
      visitAccess(*Cast->getSubExpr(), true, false, At);
  } else if (const auto *Recast = dyn_cast<clang::AsTypeExpr>(&Node)) {
    // Clang puts no cast around the operand of as_float and the like.
    if (Recast->getSrcExpr()->isLValue())
      visitAccess(*Recast->getSrcExpr(), true, false, At);
  } else if (const auto *Call = dyn_cast<clang::CallExpr>(&Node)) {
    visitCall(*Call, At);
  }
  for (const clang::Stmt *Child : Node.children())
    expression(Child, At);
}

// A part with only integer arithmetic on variables is not worth a region, and
// compilers mostly work it out whether it is needed or not.
void Prober::visitOptional(const clang::Expr &Part, Position At) {
  const auto Matters = [&](const clang::Stmt &Node) {
    const auto *Value = dyn_cast<clang::Expr>(&Node);
    return Value &&
           (isa<clang::CallExpr>(Node) || arithmeticOf(*Value, In).size() > 2 ||
            !llvm::is_contained({LangAS::Default, LangAS::opencl_private},
                                Value->getType().getAddressSpace()));
  };
  if (anyNode(&Part, Matters)) {
    At = newRegion(At);
    Text.wrap(In.spanOf(Part), "(" + runText(At) + ", ", ")");
  }
  expression(&Part, At);
}

std::optional<Access::Space> Prober::spaceOf(clang::QualType Object,
                                             size_t Token, Position At) {
  switch (Object.getAddressSpace()) {
  case LangAS::opencl_global:
    return Access::Space::Global;
  case LangAS::opencl_local:
    return Access::Space::Local;
  case LangAS::opencl_constant:
    return Access::Space::Constant;
  case LangAS::opencl_generic:
    add(Figure::UnfollowedAccesses, 1, Token, At);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

// The expression is evaluated once, and keeps its type.
uint32_t Prober::log(const clang::Expr &Node, bool TakesAddress, Position At) {
  const uint32_t Slot = Program.Scopes[At.Scope].OwnSlots++;
  const Span Tokens = In.spanOf(Node);
  const std::string Name = llvm::formatv("gpuinstr_{0}_{1}", At.Scope, Slot);
  // An addition makes a pointer of an array, but void pointers allow none.
  const std::string Type =
      TakesAddress ? ("&(" + In.textOf(Tokens) + ")").str()
      : Node.IgnoreParenImpCasts()->getType()->isArrayType()
          ? ("(" + In.textOf(Tokens) + ") + 0").str()
          : ("(void)0, (" + In.textOf(Tokens) + ")").str();
  Text.wrap(Tokens,
            std::string(TakesAddress ? "(*" : "(") + "({ __typeof__(" + Type +
                ") " + Name + (TakesAddress ? " = &(" : " = ("),
            "); gpuinstr_log(" + slotText(At.Scope, Slot) + ", " + Name +
                "); " + Name + "; }))");
  return Slot;
}

// Clang reads a whole vector to get a component, and to set one.
void Prober::visitAccess(const clang::Expr &Object, bool Loads, bool Stores,
                         Position At) {
  const clang::Expr *Whole = Object.IgnoreParens();
  while (const clang::Expr *Vector =
             Whole->isLValue() ? vectorOf(*Whole) : nullptr)
    Whole = Vector;
  const bool IsComponent = Whole != Object.IgnoreParens();
  const bool IsPointer = !Whole->isLValue();
  const clang::QualType Type =
      IsPointer ? Whole->getType()->getPointeeType() : Whole->getType();
  const size_t Token = In.first(Object.getBeginLoc());
  const std::optional<Access::Space> Space =
      Type.isNull() ? std::nullopt : spaceOf(Type, Token, At);
  if (!Space || Type->isOpenCLSpecificType() ||
      (isa<clang::DeclRefExpr>(Whole) && Type.isConstQualified() &&
       !Type->isRecordType()))
    return;
  ReadsVolatile |=
      Loads && Space == Access::Space::Global && Type.isVolatileQualified();
  uint32_t Slot = NoSlot;
  if (Space != Access::Space::Constant && !anyNode(Whole, isPackedMember)) {
    // After a cast to a vector type, "(a).x" would be read as a literal's part.
    if (IsComponent)
      Text.wrap(In.spanOf(Object), "(", ")");
    Slot = log(*Whole, !IsPointer, At);
  }
  Access Made{
      Access::Kind::Load,
      *Space,
      placeOf(Token, At),
      static_cast<uint32_t>(In.Context.getTypeSizeInChars(Type).getQuantity()),
      Slot,
      0};
  std::vector<Access> &All = Program.Made.Regions[At.Region].Accesses;
  All.insert(All.end(), Loads + (Stores && IsComponent), Made);
  Made.Does = Access::Kind::Store;
  All.insert(All.end(), Stores, Made);
}

void Prober::visitCall(const clang::CallExpr &Call, Position At) {
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee)
    return;
  if (!In.isInUnit(*Callee))
    return visitBuiltin(Call, Callee->getName(), At);
  const size_t Name =
      In.first(Call.getCallee()->IgnoreParenImpCasts()->getExprLoc());
  if (isKernel(*Callee))
    return add(Figure::UnfollowedCalls, 1, Name, At);
  Text.append(Name, ProbedSuffix);
  Text.append(In.spanOf(*Call.getCallee()).Last + 1,
              "gpuinstr_own, " + addPart(At.Scope, NoScope, In.keyOf(*Callee)) +
                  (Call.getNumArgs() ? "," : ""));
}

void Prober::visitBuiltin(const clang::CallExpr &Call, llvm::StringRef Name,
                          Position At) {
  const size_t Token = In.first(Call.getBeginLoc());
  const auto ReachesMemory = [](const clang::Expr *Argument) {
    const clang::QualType Type = Argument->IgnoreParenImpCasts()->getType();
    return Type->isPointerType() &&
           Type->getPointeeType().getAddressSpace() != LangAS::opencl_private;
  };
  if (isBarrier(Name))
    add(Figure::Barriers, 1, Token, At);
  else if (Name.starts_with("read_image"))
    add(Figure::ImageReads, 1, Token, At);
  else if (Name.starts_with("write_image"))
    add(Figure::ImageWrites, 1, Token, At);
  else if (Name.starts_with("vload") || Name.starts_with("vstore"))
    visitVectorAccess(Call, Name, At);
  else if (Name.starts_with("atom") && Call.getNumArgs() &&
           Call.getArg(0)->getType()->isPointerType())
    visitAtomic(Call, Name, At);
  else if (Name != "printf" && Name != "prefetch" && !Name.starts_with("to_") &&
           llvm::any_of(Call.arguments(), ReachesMemory))
    add(Figure::UnfollowedAccesses, 1, Token, At);
}

/// These functions end with an offset and a pointer.
void Prober::visitVectorAccess(const clang::CallExpr &Call,
                               llvm::StringRef Name, Position At) {
  const clang::Expr &Pointer = *Call.getArg(Call.getNumArgs() - 1);
  const clang::QualType Element = In.pointeeOf(Pointer);
  const size_t Token = In.first(Call.getBeginLoc());
  const std::optional<Access::Space> Space = spaceOf(Element, Token, At);
  if (!Space)
    return;
  uint32_t Count = 1;
  Name.drop_until(llvm::isDigit).consumeInteger(10, Count);
  const auto Size = static_cast<uint32_t>(
      In.Context.getTypeSizeInChars(Element).getQuantity());
  const bool IsPadded = Count == 3 && Name.contains("a_half");
  Access Made{Name.starts_with("vload") ? Access::Kind::Load
                                        : Access::Kind::Store,
              *Space,
              placeOf(Token, At),
              Count * Size,
              NoSlot,
              (IsPadded ? 4 : Count) * Size};
  if (Space != Access::Space::Constant) {
    Made.Slot = log(Pointer, false, At);
    log(*Call.getArg(Call.getNumArgs() - 2), false, At);
  }
  Program.Made.Regions[At.Region].Accesses.push_back(Made);
}

void Prober::visitAtomic(const clang::CallExpr &Call, llvm::StringRef Name,
                         Position At) {
  const clang::QualType Object = In.pointeeOf(*Call.getArg(0));
  const size_t Token = In.first(Call.getBeginLoc());
  const std::optional<Access::Space> Space = spaceOf(Object, Token, At);
  const auto Operand = [&](unsigned Index) {
    return Index < Call.getNumArgs() ? In.textOf(In.spanOf(*Call.getArg(Index)))
                                     : "";
  };
  const bool IsExchange =
      Name.contains("cmpxchg") || Name.contains("compare_exchange");
  Exchanges |= IsExchange;
  if (Space != Access::Space::Local)
    Own.Polls |= IsExchange ? Operand(1) == Operand(2)
                            : At.IsInLoopTest || Name.contains("_load") ||
                                  (Operand(1) == "0" && !Name.contains("xchg"));
  if (!Space)
    return;
  const Access Made{Access::Kind::Atomic,
                    *Space,
                    placeOf(Token, At),
                    static_cast<uint32_t>(
                        In.Context.getTypeSizeInChars(Object).getQuantity()),
                    log(*Call.getArg(0), false, At),
                    0};
  Program.Made.Regions[At.Region].Accesses.push_back(Made);
}

} // namespace gpuinstr::opencl
