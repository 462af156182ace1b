#include "opencl/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpuinstr::opencl {
namespace {

constexpr uint32_t MostSlots = 1 << 14;

struct Extent {
  /// The slots of one round, and the rounds that are logged.
  uint32_t Size = 0;
  uint32_t Rounds = 1;
  /// Of each part.
  std::vector<uint32_t> Offsets;
};

/// An inner loop logs 16 rounds, and the loops around it as many as then fit.
uint32_t roundsToLog(uint32_t Size) {
  constexpr uint32_t MostRounds = 16;
  constexpr uint32_t SlotsOfLoop = 256;
  return std::clamp(SlotsOfLoop / Size, 1U, MostRounds);
}

void findCallees(Outline &Program) {
  for (Function &Caller : llvm::make_second_range(Program.Functions))
    for (uint32_t Index = Caller.FirstScope; Index < Caller.EndScope; ++Index)
      for (Scope::Part &Next : Program.Scopes[Index].Parts) {
        const auto Callee = Program.Functions.find(Next.Callee);
        if (Callee != Program.Functions.end())
          Next.Inner = Callee->second.FirstScope;
        else if (!Next.Callee.empty())
          Caller.Refusal = "it calls " +
                           Next.Callee.substr(0, Next.Callee.find(' ')) +
                           ", whose source is not in the program";
      }
}

/// A scope that reaches a recursive function keeps the size 0.
std::vector<Extent> measure(const std::vector<Scope> &Scopes) {
  std::vector<Extent> All(Scopes.size());
  const auto IsKnown = [&](const Scope::Part &Next) {
    return Next.Inner != NoScope && All[Next.Inner].Size;
  };
  for (bool HasGrown = true; std::exchange(HasGrown, false);)
    for (auto [Own, Found] : llvm::zip(Scopes, All)) {
      if (Found.Size || !llvm::all_of(Own.Parts, IsKnown))
        continue;
      Found.Size = Own.OwnSlots;
      for (const Scope::Part &Next : Own.Parts) {
        Found.Offsets.push_back(Found.Size);
        const Extent &Inner = All[Next.Inner];
        Found.Size =
            std::min(Found.Size + Inner.Size * Inner.Rounds, MostSlots + 1);
      }
      Found.Rounds = Own.IsLoop ? roundsToLog(Found.Size) : 1;
      HasGrown = true;
    }
  return All;
}

using Reached = llvm::SetVector<const std::string *>;

Reached functionsReachedFrom(const std::string &Key, const Outline &Program) {
  Reached All;
  All.insert(&Key);
  for (size_t Done = 0; Done < All.size(); ++Done) {
    const Function &Caller = Program.Functions.at(*All[Done]);
    for (uint32_t Index = Caller.FirstScope; Index < Caller.EndScope; ++Index)
      for (const Scope::Part &Next : Program.Scopes[Index].Parts)
        if (const auto Callee = Program.Functions.find(Next.Callee);
            Callee != Program.Functions.end())
          All.insert(&Callee->first);
  }
  return All;
}

KernelTwin describe(const Reached &Functions, const Outline &Program,
                    const std::vector<Extent> &Extents) {
  const Function &Kernel = Program.Functions.at(*Functions.front());
  KernelTwin Twin{Kernel.Name, "", Kernel.Parameters};
  Twin.Slots = Extents[Kernel.FirstScope].Size;
  if (!Twin.Slots)
    Twin.Refusal = "it calls a recursive function";
  if (Twin.Slots > MostSlots)
    Twin.Refusal = "it has over 16,384 branches and accesses, once its "
                   "functions are inlined";
  bool Polls = false;
  bool HasOpenLoop = false;
  for (const std::string *Key : Functions) {
    const Function &Next = Program.Functions.at(*Key);
    if (!Next.Refusal.empty())
      Twin.Refusal = Next.Refusal;
    Polls |= Next.Polls;
    HasOpenLoop |= Next.HasOpenLoop;
    for (uint32_t Index = Next.FirstScope; Index < Next.EndScope; ++Index)
      llvm::append_range(Twin.Counters, Program.Made.Scopes[Index]);
  }
  Twin.MayAwaitGroups = Polls && HasOpenLoop;
  if (Twin.Refusal.empty())
    Twin.Visits.push_back({Kernel.FirstScope, 0});
  for (size_t Done = 0; Done < Twin.Visits.size(); ++Done) {
    const Visit Outer = Twin.Visits[Done];
    for (const auto &[Next, Offset] : llvm::zip(
             Program.Scopes[Outer.Scope].Parts, Extents[Outer.Scope].Offsets))
      for (uint32_t Round = 0; Round < Extents[Next.Inner].Rounds; ++Round)
        Twin.Visits.push_back(
            {Next.Inner,
             Outer.FirstSlot + Offset + Round * Extents[Next.Inner].Size});
  }
  return Twin;
}

} // namespace

Layout layOut(Outline &Program) {
  findCallees(Program);
  const std::vector<Extent> Extents = measure(Program.Scopes);
  Layout Result;
  for (const auto &[Index, Own, Found] :
       llvm::enumerate(Program.Scopes, Extents)) {
    if (Own.IsLoop)
      Result.Macros += llvm::formatv(
          "#define gpuinstr_size_{0} {1}\n#define gpuinstr_logged_{0} {2}\n",
          Index, Found.Size, Found.Rounds);
    for (const auto &[Next, Offset] : llvm::zip(Own.Parts, Found.Offsets))
      Result.Macros += llvm::formatv("#define gpuinstr_offset_{0} {1}\n",
                                     Next.Number, Offset);
  }
  for (const auto &[Key, Kernel] : Program.Functions) {
    if (!Kernel.IsKernel)
      continue;
    const Reached Functions = functionsReachedFrom(Key, Program);
    if (Program.Made.Kernels.emplace_back(describe(Functions, Program, Extents))
            .Refusal.empty())
      for (const std::string *Next : Functions)
        Result.Used.insert(*Next);
  }
  return Result;
}

} // namespace gpuinstr::opencl
