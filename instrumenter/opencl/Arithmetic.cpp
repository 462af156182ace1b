#include "opencl/Arithmetic.h"

namespace gpuinstr::opencl {
namespace {

using Counts = llvm::SmallVector<std::pair<Figure, uint32_t>>;

struct Numbers {
  uint32_t Lanes = 1;
  /// 0 unless they are floating-point numbers.
  uint64_t Bits = 0;

  Numbers(clang::QualType Type, const clang::ASTContext &Context) {
    if (const auto *Vector = Type->getAs<clang::VectorType>()) {
      Lanes = Vector->getNumElements();
      Type = Vector->getElementType();
    }
    if (Type->isRealFloatingType())
      Bits = Context.getTypeSize(Type);
  }

  void addFlops(uint32_t Flops, Counts &To) const {
    if (Bits)
      To.emplace_back(Bits == 64   ? Figure::DoubleFlops
                      : Bits == 32 ? Figure::SingleFlops
                                   : Figure::HalfFlops,
                      Flops);
    if (Bits == 64)
      To.emplace_back(Figure::Doubles, Lanes);
  }
};

void addOperator(const clang::BinaryOperator &Node, const Syntax &In,
                 Counts &To) {
  const auto *Compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&Node);
  const clang::BinaryOperatorKind Kind =
      Compound
          ? clang::BinaryOperator::getOpForCompoundAssignment(Node.getOpcode())
          : Node.getOpcode();
  const Numbers Of(Compound ? Compound->getComputationResultType()
                            : Node.getType(),
                   In.Context);
  if (Kind == clang::BO_Add || Kind == clang::BO_Sub || Kind == clang::BO_Mul)
    Of.addFlops(Of.Lanes, To);
  else if (Kind == clang::BO_Div && Of.Bits)
    To.emplace_back(Figure::SpecialFunctions, Of.Lanes);
  else if ((Kind == clang::BO_Div || Kind == clang::BO_Rem) &&
           !In.isConstant(*Node.getRHS()))
    To.emplace_back(Figure::Divisions, Of.Lanes);
  if (Compound && Of.Bits == 64 &&
      Numbers(Node.getType(), In.Context).Bits != 64)
    To.emplace_back(Figure::DoubleConversions, 2 * Of.Lanes);
}

bool isSpecialFunction(llvm::StringRef Name) {
  static constexpr llvm::StringLiteral Starts[] = {
      "native_", "half_",  "fast_",    "acos",     "asin",  "atan",   "cbrt",
      "cos",     "erf",    "exp",      "fmod",     "hypot", "lgamma", "log",
      "pow",     "rem",    "rootn",    "rsqrt",    "sin",   "sqrt",   "tan",
      "tgamma",  "length", "distance", "normalize"};
  return llvm::any_of(
      Starts, [&](llvm::StringRef Start) { return Name.starts_with(Start); });
}

void addBuiltin(const clang::CallExpr &Call, const Syntax &In, Counts &To) {
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || In.isInUnit(*Callee) || !Call.getNumArgs())
    return;
  const llvm::StringRef Name = Callee->getName();
  const Numbers Of(Call.getArg(0)->getType(), In.Context);
  if (Name == "fma" || Name == "mad")
    Of.addFlops(2 * Of.Lanes, To);
  else if (Name == "dot")
    Of.addFlops(2 * Of.Lanes - 1, To);
  else if (Name == "mix")
    Of.addFlops(3 * Of.Lanes, To);
  else if (Name == "cross")
    Of.addFlops(9, To);
  else if (Of.Bits && isSpecialFunction(Name))
    To.emplace_back(Figure::SpecialFunctions,
                    Numbers(Call.getType(), In.Context).Lanes);
}

} // namespace

Counts arithmeticOf(const clang::Expr &Node, const Syntax &In) {
  const auto *Unary = llvm::dyn_cast<clang::UnaryOperator>(&Node);
  const auto *Cast = llvm::dyn_cast<clang::CastExpr>(&Node);
  const bool IsOperation =
      Unary || llvm::isa<clang::BinaryOperator, clang::CallExpr,
                         clang::ArraySubscriptExpr>(Node);
  const bool Converts = Cast && Cast->getCastKind() == clang::CK_FloatingCast;
  Counts All;
  if ((!IsOperation && !Converts) || (Node.isPRValue() && In.isConstant(Node)))
    return All;
  const Numbers Result(Node.getType(), In.Context);
  if (IsOperation)
    All = {{Figure::ItemOperations, 1}, {Figure::Operations, 1}};
  if (const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(&Node))
    addOperator(*Binary, In, All);
  else if (const auto *Call = llvm::dyn_cast<clang::CallExpr>(&Node))
    addBuiltin(*Call, In, All);
  else if (Unary && Unary->isIncrementDecrementOp())
    Result.addFlops(Result.Lanes, All);
  else if (Converts &&
           (Result.Bits == 64 ||
            Numbers(Cast->getSubExpr()->getType(), In.Context).Bits == 64))
    All.emplace_back(Figure::DoubleConversions, Result.Lanes);
  return All;
}

} // namespace gpuinstr::opencl
