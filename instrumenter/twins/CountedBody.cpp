#include "twins/CountedBody.h"

#include "twins/Arithmetic.h"
#include "twins/CallGraph.h"
#include "twins/Merging.h"
#include "twins/ProbeQueue.h"
#include "twins/Products.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Statement;
using Kind = Statement::Kind;

std::vector<bool> findOuterVariables(const ptx::Function &Own) {
  std::vector<bool> AreVariables;
  int Depth = 0;
  for (const Statement &Next : Own.Body) {
    Depth += (Next.Is == Kind::OpenScope) - (Next.Is == Kind::CloseScope);
    AreVariables.push_back(!Depth && (Next.Text.starts_with(".shared") ||
                                      Next.Text.starts_with(".local")));
  }
  return AreVariables;
}

Passages probeStretch(WarpCode &Code) {
  Code.begin();
  const uint32_t Warps = Code.addOne();
  Code.emit("popc.b32 #n, #active");
  const uint32_t Lanes = Code.addNumber();
  Code.end();
  return {Warps, Lanes};
}

void probeBranch(const Statement &Own, WarpCode &Code) {
  if (Own.operation() == "brx" && !Own.Operands.empty()) {
    Code.begin();
    Code.match("#live", Own.Operands[0]);
  } else if (Own.operation() == "bra" && !Own.Guard.empty()) {
    Code.begin({Own.Guard.str()});
  } else {
    return;
  }
  Code.emit("setp.ne.and.b32 #leads, #live, #active, #leads");
  Code.Figures.add(Figure::DivergentBranches, Code.addOne());
  Code.end();
}

void writeCallOfCopy(const Statement &Call, StringRef Copy,
                     llvm::raw_ostream &Out) {
  const StringRef Callee = ptx::calleeOf(Call);
  const StringRef Last = Call.Operands.back();
  const StringRef Arguments = Last == Callee ? "" : Last.trim("()").trim();
  Out << '\t' << Call.Text.take_front(Callee.begin() - Call.Text.begin())
      << Copy << ", (" << Arguments << (Arguments.empty() ? "" : ", ")
      << TableRegister << ");\n";
}

} // namespace

void writeVariables(const ptx::Function &Own, llvm::raw_ostream &Out) {
  for (const auto &[Next, IsVariable] :
       llvm::zip(Own.Body, findOuterVariables(Own)))
    if (IsVariable)
      Out << '\t' << Next.Text << '\n';
}

void writePlainBody(const ptx::Function &Own, llvm::raw_ostream &Out) {
  for (const auto &[Next, IsVariable] :
       llvm::zip(Own.Body, findOuterVariables(Own)))
    if (!IsVariable && Next.Is != Kind::Location)
      Out << '\t' << Next.Text << '\n';
}

void writeCountedBody(const ptx::Function &Own, const Copies &Callees,
                      WarpCode &Code, llvm::raw_ostream &Out) {
  const ptx::Registers Declared(Own);
  Code.emit("mov.u32 #lane, %laneid");
  Code.emit("mov.u32 #lower, %lanemask_lt");
  const std::vector<Accesses> All = mergedAccessesOf(Own, Declared);
  ProbeQueue Probes(All, Declared, Code);
  std::optional<Passages> Ran;
  for (const auto &[Next, IsVariable, Made, IsProductPending] : llvm::zip(
           Own.Body, findOuterVariables(Own), All, findPendingProducts(Own))) {
    if (Next.Is == Kind::Location)
      Code.Figures.moveTo(Next.Text);
    if (IsVariable || Next.Is == Kind::Location)
      continue;
    if (Next.Is == Kind::Instruction) {
      Ran = Ran ? *Ran : probeStretch(Code);
      addInstruction(Next, *Ran, Code.Figures);
      for (const Access &Each : Made)
        Probes.add(Each, Next.Guard, Ran->Warps);
    }
    Probes.pass(Next);
    if (!IsProductPending)
      Out << Probes.take();
    probeBranch(Next, Code);
    if (Next.operation() == "call") {
      const StringRef Callee = ptx::calleeOf(Next);
      if (const auto Copy = Callees.find(Callee); Copy != Callees.end()) {
        writeCallOfCopy(Next, Copy->second, Out);
        continue;
      }
      if (!isBuiltIn(Callee))
        Code.Figures.add(Figure::UnfollowedCalls, Ran->Warps);
    }
    Out << '\t' << Next.Text << '\n';
    if (endsStretch(Next))
      Ran.reset();
  }
  Out << Probes.take();
}

} // namespace gpuinstr::twins
