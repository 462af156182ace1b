// Step two: asks the syntax tree what each candidate is.
#include "rewriter/MpiAdapter.h"
#include "rewriter/Parse.h"
#include "rewriter/TypeCopier.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

using namespace clang;

/// Decides the candidates that the tree has lost to a parse error. A name that
/// nothing else in the unit bears, followed by '(', can only be the API's.
Verdict judgeByTokens(const Candidate &Lost, const Unit &Parsed,
                      bool HasNamesake) {
  if (!Lost.Row)
    return Verdict::Undecided;
  const bool IsDeclared = Parsed.declares(Lost.Spelling);
  if (Lost.FollowsMemberAccess ||
      (HasNamesake && (!IsDeclared || !Lost.ArgumentsBegin)))
    return Verdict::Namesake;
  if (!Lost.ArgumentsBegin)
    return !IsDeclared ? Verdict::Namesake
           : Parsed.Code[Parsed.skipSpace(Lost.Offset +
                                          Lost.Spelling.size())] == '<'
               ? Verdict::Undecided
               : Verdict::AddressTaken;
  return IsDeclared && !HasNamesake ? Verdict::Call : Verdict::Undecided;
}

Declaration::Result resultOf(QualType Type) {
  return Type->isVoidType()      ? Declaration::Result::Nothing
         : Type->isPointerType() ? Declaration::Result::Pointer
                                 : Declaration::Result::Status;
}

// NOLINTBEGIN(readability-identifier-naming, misc-no-recursion): a visitor
class Classifier : public RecursiveASTVisitor<Classifier> {
public:
  Classifier(Unit &Parsed, ASTContext &Context)
      : Parsed(Parsed), Context(Context), Policy(Context.getPrintingPolicy()),
        Types(Context, Parsed.CopiedTypes) {
    Policy.SuppressUnwrittenScope = true;
  }

  void run() {
    TraverseAST(Context);
    for (Candidate *Dependent : UnqualifiedDependentCalls)
      if (OwnFunctions.contains(Dependent->Spelling))
        Dependent->Is = Verdict::MayBeOverload;
    for (Candidate &C : Parsed.Candidates) {
      if (C.Is == Verdict::Undecided)
        C.Is = judgeByTokens(C, Parsed, Namesakes.contains(C.Spelling));
      if (C.Is == Verdict::Call || C.Is == Verdict::QueryAddress)
        checkDeclaration(C);
      if (C.Is == Verdict::Launch && !Parsed.launchDeclaration())
        C.Is = Verdict::NoPrototype;
    }
    if (Parsed.UsedByObject && callsMpi(Parsed.UsedByObject->keys()))
      llvm::for_each(MpiTypes,
                     [&](const char *Name) { Types.copyAlias(Name); });
  }

  bool TraverseDecl(Decl *D) {
    if (!D || isa<TranslationUnitDecl>(D))
      return Base::TraverseDecl(D);
    const auto Inside = Parsed.candidatesIn(offset(D->getBeginLoc()),
                                            offset(D->getEndLoc()) + 1);
    if (Inside.empty() && !isa<NamespaceDecl, LinkageSpecDecl>(D))
      return true;
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      enterFunction(*Function, Inside);
    return Base::TraverseDecl(D);
  }

  bool VisitNamedDecl(NamedDecl *D) {
    Candidate *C = at(D->getLocation());
    if (!C || isa<TemplateDecl>(D))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    if (Function && isApiFunction(*Function)) {
      declare(*Function, *C);
    } else if (Function && isVendorOverload(*Function)) {
      addOverload(*Function, *C);
    } else if (!isa<UsingDecl>(D) && C->Is != Verdict::InVendorHeader) {
      Namesakes.insert(C->Spelling);
      if (Function && !isa<CXXMethodDecl>(Function))
        OwnFunctions.insert(C->Spelling);
      return decide(*C, Verdict::Namesake);
    }
    return decide(*C, Verdict::Declared);
  }

  bool VisitCallExpr(CallExpr *Call) {
    if (isa<CUDAKernelCallExpr>(Call))
      return launch(*Call);
    // `(f)(x)`, `(*f)(x)` and `(&f)(x)` call f too.
    const Expr *Callee = Call->getCallee()->IgnoreParenImpCasts();
    while (const auto *Unary = dyn_cast<UnaryOperator>(Callee))
      Callee = Unary->getSubExpr()->IgnoreParenImpCasts();
    Candidate *C = nullptr;
    if (const auto *Name = dyn_cast<DeclRefExpr>(Callee))
      C = at(Name->getLocation());
    else if (const auto *Set = dyn_cast<UnresolvedLookupExpr>(Callee))
      C = at(Set->getNameLoc());
    if (C && !isa<CXXOperatorCallExpr>(Call))
      findArguments(*C, *Call->getCallee());
    if (const auto *Member = dyn_cast<MemberExpr>(Callee))
      C = at(Member->getMemberLoc());
    if (C)
      throughPointer(*C, *Callee);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) {
    Candidate *C = at(Name->getLocation());
    return !C || use(*C, *Name, isVendors(*Name->getDecl()));
  }

  bool VisitUnresolvedLookupExpr(UnresolvedLookupExpr *Name) {
    Candidate *C = at(Name->getNameLoc());
    if (!C || C->Is != Verdict::Undecided)
      return true;
    const auto IsVendors = [&](const NamedDecl *D) { return isVendors(*D); };
    use(*C, *Name, llvm::any_of(Name->decls(), IsVendors));
    if (C->Is == Verdict::Call && !llvm::all_of(Name->decls(), IsVendors))
      C->Is = Verdict::MayBeOverload;
    else if (C->Is == Verdict::Call && Name->requiresADL())
      UnqualifiedDependentCalls.push_back(C);
    return true;
  }

  bool VisitMemberExpr(MemberExpr *E) { return namesake(E->getMemberLoc()); }
  bool VisitUnresolvedMemberExpr(UnresolvedMemberExpr *E) {
    return namesake(E->getMemberLoc());
  }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *E) {
    return namesake(E->getMemberLoc());
  }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *E) {
    return namesake(E->getLocation());
  }
  bool TraverseConstructorInitializer(CXXCtorInitializer *Initializer) {
    namesake(Initializer->getMemberLocation());
    return Base::TraverseConstructorInitializer(Initializer);
  }

  // A parent is visited before its children, so these verdicts come first.
  bool VisitUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *E) {
    return E->getTypeOfArgument()->isVariableArrayType() ||
           unevaluated(E->getSourceRange());
  }
  bool VisitCXXNoexceptExpr(CXXNoexceptExpr *E) {
    return unevaluated(E->getSourceRange());
  }
  bool VisitCXXTypeidExpr(CXXTypeidExpr *E) {
    return E->isPotentiallyEvaluated() || unevaluated(E->getSourceRange());
  }
  bool VisitRequiresExpr(RequiresExpr *E) {
    return unevaluated(E->getSourceRange());
  }
  bool VisitGenericSelectionExpr(GenericSelectionExpr *E) {
    return !E->isExprPredicate() ||
           unevaluated(E->getControllingExpr()->getSourceRange());
  }
  bool VisitDecltypeTypeLoc(DecltypeTypeLoc Type) {
    return unevaluated(Type.getUnderlyingExpr()->getSourceRange());
  }
  bool VisitTypeOfExprTypeLoc(TypeOfExprTypeLoc Type) {
    return unevaluated(Type.getUnderlyingExpr()->getSourceRange());
  }

private:
  using Base = RecursiveASTVisitor<Classifier>;

  size_t offset(SourceLocation Location) const {
    const SourceManager &Sources = Context.getSourceManager();
    return Sources.getFileOffset(Sources.getExpansionLoc(Location));
  }

  size_t endOf(SourceLocation LastToken) const {
    const SourceManager &Sources = Context.getSourceManager();
    // Half of a `>>` that was split has a location of its own, one long.
    return offset(LastToken) +
           Lexer::MeasureTokenLength(Sources.getSpellingLoc(LastToken), Sources,
                                     Context.getLangOpts());
  }

  Candidate *at(SourceLocation Location) {
    const size_t Offset = offset(Location);
    const auto Found = Parsed.candidatesIn(Offset, Offset + 1);
    return Found.empty() ? nullptr : &Found.front();
  }

  static bool decide(Candidate &C, Verdict Is) {
    if (C.Is == Verdict::Undecided)
      C.Is = Is;
    return true;
  }

  bool namesake(SourceLocation Location) {
    Candidate *C = at(Location);
    return !C || decide(*C, Verdict::Namesake);
  }

  bool unevaluated(SourceRange Range) {
    for (Candidate &C : Parsed.candidatesIn(offset(Range.getBegin()),
                                            offset(Range.getEnd()) + 1))
      C.Is = C.Is == Verdict::Undecided || C.Is == Verdict::Launch
                 ? Verdict::Unevaluated
                 : C.Is;
    return true;
  }

  /// With and without their names, as declared and without typedefs.
  std::vector<std::string> parametersOf(const FunctionDecl &Function) const {
    std::array<std::vector<std::string>, 4> Forms;
    for (const ParmVarDecl *Parameter : Function.parameters()) {
      const QualType Type = Parameter->getType();
      Forms[0].push_back(Type.getAsString(Policy));
      llvm::raw_string_ostream Named(Forms[1].emplace_back());
      Parameter->getOriginalType().print(Named, Policy, Parameter->getName());
      Forms[2].push_back(Type.getCanonicalType().getAsString(Policy));
      llvm::raw_string_ostream NamedPlain(Forms[3].emplace_back());
      Type.getCanonicalType().print(NamedPlain, Policy, Parameter->getName());
    }
    const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
    std::vector<std::string> Lists;
    for (std::vector<std::string> &Form : Forms) {
      if (Function.isVariadic())
        Form.emplace_back("...");
      Lists.push_back("(" + llvm::join(Form, ", ") +
                      (Method && Method->isConst() ? ") const" : ")"));
    }
    return Lists;
  }

  void enterFunction(const FunctionDecl &Function,
                     llvm::MutableArrayRef<Candidate> Inside) {
    std::string Name;
    llvm::raw_string_ostream Stream(Name);
    Function.printQualifiedName(Stream, Policy);
    // cudafe++ gives each anonymous namespace a name.
    for (size_t At = 0; (At = Name.find("_GLOBAL__N_")) != std::string::npos;)
      Name.erase(At, std::min(Name.find("::", At), Name.size()) + 2 - At);
    const std::string ResultType = Function.getReturnType().getAsString(Policy);
    const std::vector<std::string> Parameters = parametersOf(Function);
    const bool OnDevice = Function.hasAttr<CUDAGlobalAttr>() ||
                          (Function.hasAttr<CUDADeviceAttr>() &&
                           !Function.hasAttr<CUDAHostAttr>());
    for (Candidate &C : Inside) {
      C.Function = Name;
      C.ResultType = ResultType;
      C.Parameters = Parameters;
      if (OnDevice)
        decide(C, Verdict::DeviceCode);
    }
  }

  /// A function that this unit defines is a shim of the program's.
  bool isApiFunction(const FunctionDecl &Function) const {
    return Function.isExternC() && !Function.isDefined() &&
           !(Function.hasAttr<CUDADeviceAttr>() &&
             !Function.hasAttr<CUDAHostAttr>());
  }

  bool isVendorOverload(const FunctionDecl &Function) {
    const Candidate *C = at(Function.getLocation());
    return C && C->Is == Verdict::InVendorHeader;
  }

  bool isVendors(const NamedDecl &D) {
    const FunctionDecl *Function = D.getUnderlyingDecl()->getAsFunction();
    return Function &&
           (isApiFunction(*Function) || isVendorOverload(*Function));
  }

  void findArguments(Candidate &C, const Expr &Callee) {
    const size_t Next = Parsed.skipSpace(endOf(Callee.getEndLoc()));
    if (Parsed.Code[Next] == '(')
      C.ArgumentsBegin = Next + 1;
  }

  bool use(Candidate &C, const Expr &Name, bool IsApi) {
    if (!IsApi || !C.Row)
      return !C.Row || decide(C, Verdict::Namesake);
    C.Begin = offset(Name.getBeginLoc());
    if (!C.ArgumentsBegin)
      findArguments(C, Name);
    // opencl.hpp makes its queries through the function's address.
    return decide(C, C.Row->isCorrectedQuery() && !C.ArgumentsBegin
                         ? Verdict::QueryAddress
                     : C.ArgumentsBegin ? Verdict::Call
                                        : Verdict::AddressTaken);
  }

  bool launch(const CallExpr &Call) {
    const size_t Chevrons =
        Parsed.skipSpace(endOf(Call.getCallee()->getEndLoc()));
    for (Candidate &C : Parsed.candidatesIn(Chevrons, Chevrons + 1)) {
      C.Begin = offset(Call.getBeginLoc());
      C.ArgumentsBegin = endOf(Call.getRParenLoc());
      decide(C, Verdict::Launch);
    }
    return true;
  }

  void throughPointer(Candidate &Name, const Expr &Callee);
  bool isUsable(const FunctionDecl &Function, const Candidate &Name) const;
  std::string declarator(QualType Type, const std::string &Name);
  void declare(const FunctionDecl &Function, const Candidate &Name);
  void addOverload(const FunctionDecl &Function, const Candidate &Name);
  void checkDeclaration(Candidate &Call) const;

  Unit &Parsed;
  ASTContext &Context;
  PrintingPolicy Policy;
  TypeCopier Types;
  llvm::StringSet<> Namesakes;
  /// Those namesakes that argument-dependent look-up could find.
  llvm::StringSet<> OwnFunctions;
  std::vector<Candidate *> UnqualifiedDependentCalls;
};
// NOLINTEND(readability-identifier-naming, misc-no-recursion)

bool Classifier::isUsable(const FunctionDecl &Function,
                          const Candidate &Name) const {
  if (!Name.Row || Function.isInvalidDecl() ||
      (Parsed.UsedByObject ? !Parsed.UsedByObject->contains(Name.Spelling)
                           : Function.isLocalExternDecl()))
    return false;
  // Before C23, `()` is no prototype. The calls show whether it means `(void)`.
  return Function.hasWrittenPrototype() ||
         llvm::all_of(Parsed.Candidates, [&](const Candidate &Use) {
           return Use.Spelling != Name.Spelling ||
                  (Use.ArgumentsBegin &&
                   Parsed.Code[Parsed.skipSpace(Use.ArgumentsBegin)] == ')');
         });
}

std::string Classifier::declarator(QualType Type, const std::string &Name) {
  if (Parsed.UsedByObject)
    return Types.nameOf(Type) + " " + Name;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Type.print(Out, Policy, Name);
  return Text;
}

void Classifier::declare(const FunctionDecl &Function, const Candidate &Name) {
  if (Parsed.Declarations.count(Name.Spelling) || !isUsable(Function, Name))
    return;
  Declaration &New = Parsed.Declarations[Name.Spelling];
  New.Row = Name.Row;
  New.End = Parsed.Code.find(';', offset(Function.getEndLoc())) + 1;
  llvm::raw_string_ostream Scope(New.Scope);
  Scope << "::";
  Function.printNestedNameSpecifier(Scope, Policy);
  const QualType Result = Function.getReturnType();
  New.ResultType = declarator(Result, "");
  New.Returns = resultOf(Result);
  New.Deprecated = Function.isDeprecated();
  if (Name.Is == Verdict::InVendorHeader)
    New.Toolkit = llvm::sys::path::parent_path(Name.Where.File->Path).str();
  for (const ParmVarDecl *Parameter : Function.parameters()) {
    Declaration::Parameter Copy;
    // Not const: the runtime may replace an argument.
    Copy.Declarator = declarator(Parameter->getType().getLocalUnqualifiedType(),
                                 "a" + std::to_string(New.Parameters.size()));
    New.TakesFloatingPoint |= Parameter->getType()->isFloatingType();
    if (const SourceRange Default = Parameter->getDefaultArgRange();
        Default.isValid() && !Parsed.UsedByObject)
      Copy.Default =
          llvm::StringRef(Parsed.Code)
              .slice(offset(Default.getBegin()), endOf(Default.getEnd()))
              .str();
    New.Parameters.push_back(std::move(Copy));
  }
}

/// CUPTI sees a CUDA call however it is made, so only OpenCL's need this.
void Classifier::throughPointer(Candidate &Name, const Expr &Callee) {
  const QualType Type = Callee.getType();
  const auto *Function =
      !Type.isNull() && Type->isFunctionPointerType() &&
              !Type->isDependentType()
          ? Type->getPointeeType()->getAs<FunctionProtoType>()
          : nullptr;
  if (!Function || !Name.Row || Name.Row->Backend != "OPENCL" ||
      Name.Is != Verdict::Undecided)
    return;
  Declaration Pointer;
  Pointer.Row = Name.Row;
  Pointer.ResultType = Types.nameOf(Function->getReturnType());
  Pointer.Returns = resultOf(Function->getReturnType());
  for (const QualType Parameter : Function->param_types())
    Pointer.Parameters.push_back({Types.nameOf(Parameter) + " a" +
                                      std::to_string(Pointer.Parameters.size()),
                                  ""});
  if (!Pointer.fitsRow())
    return;
  Name.Begin = offset(Callee.getBeginLoc());
  Name.Is = Verdict::ThroughPointer;
  Parsed.Pointers[Name.Offset] = std::move(Pointer);
}

void Classifier::addOverload(const FunctionDecl &Function,
                             const Candidate &Name) {
  if (!Name.Row || !Function.isThisDeclarationADefinition() ||
      Function.hasAttr<CUDADeviceAttr>() > Function.hasAttr<CUDAHostAttr>())
    return;
  const Decl *Whole = Function.getDescribedFunctionTemplate();
  Parsed.Overloads.push_back(
      {Name.Spelling, offset((Whole ? Whole : &Function)->getBeginLoc()),
       Parsed.endOfNextBlock(Name.Offset)});
}

void Classifier::checkDeclaration(Candidate &Call) const {
  const auto Known = Parsed.Declarations.find(Call.Spelling);
  if (Known == Parsed.Declarations.end()) {
    if (!Parsed.declares(Call.Spelling))
      Call.Is = Verdict::NoPrototype;
    return;
  }
  if (Known->second.End > Call.Offset)
    Call.Is = Verdict::NoPrototype;
  else if (!Known->second.fitsRow())
    Call.Is = Verdict::UnknownSignature;
}

} // namespace

void classify(Unit &Lexed) {
  parseUnit(Lexed,
            [&](ASTContext &Context) { Classifier(Lexed, Context).run(); });
}

} // namespace gpuinstr
