#include "rewriter/Listing.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

enum class Outcome : uint8_t { Probed, Hidden, Skipped, Missed };

struct Explanation {
  Outcome Result;
  llvm::StringRef Reason;
};

const Explanation &explain(Verdict Is) {
  static const std::vector<Explanation> All = {
#define GPUINSTR_VERDICT(Name, Result, Reason) {Outcome::Result, Reason},
#include "rewriter/Verdicts.def"
  };
  return All[static_cast<size_t>(Is)];
}

llvm::raw_ostream &operator<<(llvm::raw_ostream &Out, const Place &Where) {
  for (const char C : Where.File->Path)
    Out << (static_cast<unsigned char>(C) < ' ' ? '?' : C);
  return Out << ':' << Where.Line;
}

std::string roleOf(const Api *Row) {
  if (!Row)
    return "kernel";
  if (Row->isCorrectedQuery())
    return "hides the profiling flag";
  return Row->Facts.contains("BOOKKEEPING") ? "followed, not reported"
                                            : Row->Kind.lower();
}

} // namespace

void listCandidates(const Unit &Parsed, llvm::raw_ostream &Out) {
  for (const Candidate &C : Parsed.Candidates) {
    const auto &[Result, Reason] = explain(C.Is);
    if (Result == Outcome::Hidden)
      continue;
    Out << C.Where << ": ";
    if (C.Excluded && Result != Outcome::Skipped)
      Out << "skipped " << apiNameOf(C) << ": the selection leaves it out\n";
    else if (Result == Outcome::Probed)
      Out << "probed " << apiNameOf(C) << " (" << roleOf(C.Row) << ")"
          << (C.Function.empty() ? "" : " in ") << C.Function << '\n';
    else
      Out << (Result == Outcome::Skipped ? "skipped " : "cannot probe ")
          << apiNameOf(C) << ": " << Reason << '\n';
  }
}

void listMissedCalls(const Unit &Parsed, llvm::raw_ostream &Out) {
  for (const Candidate &C : Parsed.Candidates)
    if (const auto &[Result, Reason] = explain(C.Is);
        Result == Outcome::Missed && !C.Excluded)
      Out << C.Where << "\tcannot probe " << apiNameOf(C) << ": " << Reason
          << '\n';
}

void showUserCode(llvm::StringRef Rewritten, const SiteWriter &Sites,
                  llvm::raw_ostream &Out) {
  const Unit Again = lexUnit(Rewritten, "<unit>", {});
  Place Expected;
  for (size_t Begin = 0; Begin < Again.Code.size();) {
    const llvm::StringRef Line =
        llvm::StringRef(Again.Code).substr(Begin).split('\n').first;
    const Place Where = Again.Lines.placeOf(Begin);
    Begin += Line.size() + 1;
    if (Line.trim().empty() || Sites.isLibrary(Where) ||
        Where.File->isVendorHeader() || Where.File->isLaunchStub() ||
        llvm::StringRef(Where.File->Path).ends_with(".fatbin.c"))
      continue;
    if (Where.File != Expected.File || Where.Line != Expected.Line)
      Out << Where.marker();
    Out << Line << '\n';
    Expected = Where;
    ++Expected.Line;
  }
}

void describeApis(llvm::raw_ostream &Out) {
  Out << "# Probed functions\n\n"
         "`gpuinstr-rewrite --apis` prints this page from "
         "`include/gpuinstr/Apis.def`. A name also stands for\nits `_v2`, "
         "`_ptsz`, `_ptds` and `_c` forms and its C++ overloads. `<<<>>>` is "
         "probed "
         "as a `kernel`.\n";
  for (const auto &[Title, Prefix] : {std::pair{"CUDA runtime API", "cuda"},
                                      {"CUDA driver API", "cu"},
                                      {"OpenCL", "cl"},
                                      {"MPI", ""},
                                      {"NCCL", "nccl"}}) {
    std::map<std::string, std::string> NamesByRole;
    for (const Api &Row : allApis())
      if (Row.Name.take_while(llvm::isLower) == Prefix) {
        std::string &Names = NamesByRole[roleOf(&Row)];
        Names += (Names.empty() ? "`" : ", `") + Row.Name.str() + "`";
      }
    Out << "\n## " << Title << "\n\n| Kind | Functions |\n|---|---|\n";
    for (const auto &[Role, Names] : NamesByRole)
      Out << "| " << Role << " | " << Names << " |\n";
  }
}

} // namespace gpuinstr
