#include "twins/Twins.h"

#include "twins/CallGraph.h"
#include "twins/CountedBody.h"
#include "twins/Polling.h"
#include "twins/Prologue.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using llvm::Twine;
using ptx::Function;
using ptx::Statement;

template <typename Test>
bool hasStatement(const Function &Own, const CallGraph &Calls, Test Holds) {
  return llvm::any_of(Own.Body, Holds) ||
         llvm::any_of(Calls.reachedFrom(Own), [&](const Function *Callee) {
           return llvm::any_of(Callee->Body, Holds);
         });
}

std::string whyNoTwin(const ptx::Module &Code, const Function &Kernel,
                      const CallGraph &Calls) {
  constexpr unsigned NewestVersion = 9;
  if (Code.MajorVersion > NewestVersion || !Code.HasWideAddresses)
    return "its version of PTX is not known";
  if (Code.IsDebugBuild)
    return "it was compiled with -G";
  if (Kernel.Attributes.contains("cluster"))
    return "it runs in clusters";
  if (declares(Kernel, ".global") || declares(Kernel, ".const"))
    return "a twin could not share the variables that its assembly declares";
  if (hasStatement(Kernel, Calls, [](const Statement &Next) {
        return Next.operation() == "setmaxnreg";
      }))
    return "it deals out its registers itself";
  return "";
}

/// The most registers with which a block can be as large as with Used.
unsigned registerLimitFor(unsigned Used) {
  for (const unsigned Limit : {64, 72, 80, 96, 128, 168})
    if (Used <= Limit)
      return Limit;
  return 255;
}

std::string attributesOfTwin(const Function &Kernel, bool MakesCalls,
                             const Circumstances &Given) {
  // The link would fail if a limit were lower than what a callee needs.
  if (Given.IsRelocatable && MakesCalls)
    return "";
  const StringRef Own = Kernel.Attributes;
  const unsigned Used = Given.Registers.lookup(Kernel.Name);
  if (!Used || Own.contains("ntid") || Own.contains(".maxnreg"))
    return Own.str();
  return (Own + "\n.maxnreg " + Twine(registerLimitFor(Used))).str();
}

std::string parametersOf(const Function &Own, StringRef Added) {
  std::string List = "(\n\t";
  for (const StringRef Parameter : Own.Parameters)
    List += (Parameter + ",\n\t").str();
  return (List + Added + ")\n").str();
}

void writeCopies(const CallGraph::Functions &Followed, const Copies &Names,
                 WarpCode &Code, llvm::raw_ostream &Out) {
  // They are all declared first, so that their order does not matter.
  for (const bool Defines : {false, true})
    for (const Function *Own : Followed) {
      Out << ".func " << Own->Results << ' ' << Names.at(Own->Name)
          << parametersOf(*Own, ".param .u64 gpuinstr_table");
      Out << Own->Attributes << (Defines ? "{\n" : ";\n");
      if (!Defines)
        continue;
      writeVariables(*Own, Out);
      Code.declareRegisters();
      Code.emit("ld.param.u64 #table, [gpuinstr_table]");
      writeCountedBody(*Own, Names, Code, Out);
      Out << "}\n";
    }
}

void startKernel(const Twine &Signature, StringRef Attributes,
                 std::string &Declarations, llvm::raw_ostream &Out) {
  Declarations += (Signature + "; ").str();
  Out << Signature << Attributes << "\n{\n";
}

Manifest writeTwin(const ptx::Module &Module, const Function &Kernel,
                   const CallGraph &Calls, const Circumstances &Given,
                   std::string &Declarations, llvm::raw_ostream &Out) {
  const CallGraph::Functions Followed = Calls.followedFrom(Kernel);
  Copies Names;
  for (const Function *Own : Followed)
    Names[Own->Name] =
        (Kernel.Name + Mark + "copy_" + Twine(Names.size())).str();
  FigureTable Figures(Module);
  WarpCode Code(Module, Figures, Out);
  writeCopies(Followed, Names, Code, Out);

  // It is written first, because the choice depends on the table's size.
  std::string Counted;
  llvm::raw_string_ostream CountedOut(Counted);
  WarpCode CountedCode(Module, Figures, CountedOut);
  writeCountedBody(Kernel, Names, CountedCode, CountedOut);
  Manifest Made = std::move(Figures).finish();
  Made.Parameters = Kernel.Parameters.size();
  Made.MayAwaitBlocks = mayAwaitBlocks(Kernel, Calls);

  const bool MakesCalls = llvm::any_of(Kernel.Body, [](const Statement &Next) {
    return Next.operation() == "call";
  });
  startKernel(Kernel.Linkage + " .entry " + Made.nameOfTwin(Kernel.Name) +
                  parametersOf(Kernel, AddedParameters),
              attributesOfTwin(Kernel, MakesCalls, Given), Declarations, Out);
  writeVariables(Kernel, Out);
  Code.declareRegisters();
  writePrologue(Made.Counters, Code, Out);
  // Each body has a scope of its own, for its labels and registers.
  Out << "{\n" << Counted << "}\n\tret;\n" << PlainLabel << ":\n{\n";
  writePlainBody(Kernel, Out);
  Out << "}\n\tret;\n}\n";
  return Made;
}

} // namespace

Additions writeTwins(const ptx::Module &Code, const Circumstances &Given) {
  const CallGraph Calls(Code);
  Additions Result;
  llvm::raw_string_ostream Out(Result.Text);
  Out << '\n';
  for (const Function &Kernel : Code.Functions) {
    if (!Kernel.IsKernel)
      continue;
    const size_t Start = Result.Text.size();
    std::string Refusal = Given.Refusals.lookup(Kernel.Name);
    if (Refusal.empty())
      Refusal = whyNoTwin(Code, Kernel, Calls);
    Manifest Made;
    std::string Declarations;
    if (Refusal.empty())
      Made = writeTwin(Code, Kernel, Calls, Given, Declarations, Out);
    if (Made.Counters > MostCounters) {
      Result.Text.resize(Start);
      Declarations.clear();
      Made = {};
      Refusal = "it is too large";
    }
    Made.Refusal = Refusal;
    startKernel(Kernel.Linkage + " .entry " + Kernel.Name + ManifestMark +
                    Made.write() + "()",
                "", Declarations, Out);
    Out << "\tret;\n}\n";
    Result.Declarations += Declarations;
    Result.Kernels.push_back({Kernel.Name, Refusal, Start, Result.Text.size()});
  }
  return Result;
}

// ptxas numbers the module's addresses as it meets them in the kernel that is
// declared last. That must still be the same kernel.
std::string Additions::joinedWith(const ptx::Module &Code,
                                  StringRef Source) const {
  std::string OneLine = Declarations;
  std::replace(OneLine.begin(), OneLine.end(), '\n', ' ');
  return (Source.take_front(Code.FirstKernelOffset) + OneLine +
          Source.substr(Code.FirstKernelOffset) + Text)
      .str();
}

} // namespace gpuinstr::twins
