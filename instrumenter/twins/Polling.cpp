#include "twins/Polling.h"

#include "twins/Accesses.h"
#include "twins/Alignments.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Function;
using ptx::Statement;

/// With a fence in its loop, a plain load can poll too.
bool isFence(const Statement &Own) {
  return llvm::is_contained({"membar", "fence"}, Own.operation());
}

llvm::StringSet<> registersReadIn(const Function &Own) {
  llvm::StringSet<> Read;
  for (const Statement &Next : Own.Body)
    for (const StringRef Operand :
         llvm::ArrayRef(Next.Operands).drop_front(!resultsOf(Next).empty()))
      for (const StringRef Part : ptx::splitAtCommas(Operand.trim("{}()[]")))
        Read.insert(Part.split('+').first);
  return Read;
}

bool pollsInLoop(const Function &Kernel) {
  const llvm::StringSet<> Read = registersReadIn(Kernel);
  const auto IsRead = [&](StringRef Result) { return Read.contains(Result); };
  llvm::StringMap<size_t> PollsBefore;
  size_t Polls = 0;
  for (const Statement &Next : Kernel.Body) {
    Polls += isFence(Next) ||
             (mayPoll(Next) && llvm::any_of(resultsOf(Next), IsRead));
    if (Next.Is == Statement::Kind::Label)
      PollsBefore[Next.Text.drop_back().trim()] = Polls;
    if (Next.operation() == "bra" && !Next.Operands.empty())
      if (const auto Earlier = PollsBefore.find(Next.Operands[0]);
          Earlier != PollsBefore.end() && Earlier->second < Polls)
        return true;
  }
  return false;
}

} // namespace

// A called function is taken to be in a loop, and an unknown one to poll.
bool mayAwaitBlocks(const Function &Kernel, const CallGraph &Calls) {
  return pollsInLoop(Kernel) || Calls.callsUnknown(Kernel) ||
         llvm::any_of(Calls.reachedFrom(Kernel), [&](const Function *Callee) {
           return Calls.callsUnknown(*Callee) ||
                  llvm::any_of(Callee->Body, mayPoll) ||
                  llvm::any_of(Callee->Body, isFence);
         });
}

} // namespace gpuinstr::twins
