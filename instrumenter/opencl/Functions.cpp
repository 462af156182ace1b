#include "opencl/Functions.h"

#include "opencl/Hoisting.h"

#include "clang/AST/TypeLoc.h"

namespace gpuinstr::opencl {
namespace {

/// The declaration up to its body, with a longer name and more parameters.
std::string headOf(const clang::FunctionDecl &Declared, Span Head,
                   const ParsedUnit &In) {
  Edits Text(In.Code);
  const clang::FunctionTypeLoc Type = Declared.getFunctionTypeLoc();
  if (!Type)
    return "";
  const Span List{In.first(Type.getLParenLoc()), In.first(Type.getRParenLoc())};
  const char *Comma = Declared.param_empty() ? "" : ", ";
  if (Declared.param_empty() && List.Last - List.First == 2)
    Text.replace({List.First + 1, List.First + 1}, "");
  const size_t Name = In.first(Declared.getLocation());
  if (isKernel(Declared)) {
    Text.append(Name, std::string(TwinSuffix));
    Text.wrap({List.Last, List.Last},
              Comma +
                  std::string("__global unsigned *restrict gpuinstr_buffer, "
                              "uint4 gpuinstr_plan"),
              "");
    return Text.applyTo(Head);
  }
  Text.append(Name, ProbedSuffix);
  Text.append(List.First, std::string("__private gpuinstr_state *gpuinstr_own, "
                                      "unsigned gpuinstr_first") +
                              Comma);
  return "gpuinstr_inlined " + Text.applyTo(Head);
}

std::string twinBodyOf(const clang::CompoundStmt &Body, const ParsedUnit &In,
                       Outline &Program, Function &Own) {
  std::vector<const clang::DeclStmt *> Hoisted;
  if (llvm::Error Problem = declarationsToHoist(Body, In).moveInto(Hoisted))
    Own.Refusal = llvm::toString(std::move(Problem));
  const Span Braces{In.first(Body.getLBracLoc()), In.endOf(Body)};
  Edits Plain(In.Code);
  Plain.spellOutName(Braces, Own.Name);
  std::string Text = "{\n";
  for (const clang::DeclStmt *Next : Hoisted) {
    const Span Tokens{In.firstOf(*Next), In.endOf(*Next)};
    Text += In.textOf(Tokens).str() + "\n";
    Plain.replace(Tokens, "");
  }
  return Text + "if (!gpuinstr_counts(gpuinstr_plan))\n" +
         Plain.applyTo(Braces) + "\nelse {\ngpuinstr_start;\n" +
         Prober(In, Program, Own).probe(Body, Hoisted) +
         "\ngpuinstr_end;\n}\n}";
}

void noteCalledKernels(const clang::Stmt &Body, Outline &Program) {
  anyNode(&Body, [&](const clang::Stmt &Node) {
    const auto *Call = llvm::dyn_cast<clang::CallExpr>(&Node);
    if (const auto *Callee = Call ? Call->getDirectCallee() : nullptr;
        Callee && isKernel(*Callee))
      Program.CalledKernels.push_back(Callee->getNameAsString());
    return false;
  });
}

Declaration probeFunction(const clang::FunctionDecl &Declared,
                          const ParsedUnit &In, Outline &Program) {
  const size_t First = In.startOfDeclaration(In.first(Declared.getBeginLoc()));
  Declaration Found{In.keyOf(Declared), {First, First}, "", isKernel(Declared)};
  if (!Declared.doesThisDeclarationHaveABody()) {
    while (In.Code.spelling(Found.Tokens.Last) != ";")
      ++Found.Tokens.Last;
    if (!Found.IsKernel)
      Found.Probed = headOf(Declared, Found.Tokens, In);
    return Found;
  }
  const auto &Body = llvm::cast<clang::CompoundStmt>(*Declared.getBody());
  noteCalledKernels(Body, Program);
  Function &Own = Program.Functions[Found.Key] = {Declared.getNameAsString()};
  Own.IsKernel = Found.IsKernel;
  Own.Parameters = Declared.getNumParams();
  Found.Tokens.Last = In.endOf(Body);
  Found.Probed =
      headOf(Declared, {First, In.first(Body.getLBracLoc()) - 1}, In) + " " +
      (Own.IsKernel ? twinBodyOf(Body, In, Program, Own)
                    : Prober(In, Program, Own).probe(Body, {}));
  return Found;
}

} // namespace

std::vector<Declaration> probeFunctions(const ParsedUnit &In,
                                        Outline &Program) {
  std::vector<Declaration> All;
  for (const clang::Decl *Next : In.Context.getTranslationUnitDecl()->decls())
    if (const auto *Declared = llvm::dyn_cast<clang::FunctionDecl>(Next);
        Declared && In.isInUnit(*Declared))
      All.push_back(probeFunction(*Declared, In, Program));
  return All;
}

} // namespace gpuinstr::opencl
