#include "rewriter/Listing.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

enum class Fate : uint8_t { Probed, Hidden, Skipped, Missed, MissedInText };

struct Explanation {
  Fate Result;
  llvm::StringRef Reason;
};

const Explanation &explain(Verdict Is) {
  static const std::vector<Explanation> All = {
#define GPUINSTR_VERDICT(Name, Result, Reason) {Fate::Result, Reason},
#include "rewriter/Verdicts.def"
  };
  return All[static_cast<size_t>(Is)];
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

std::string placeOf(const Candidate &Site) {
  std::string Path = Site.Where.File->Path;
  std::replace_if(
      Path.begin(), Path.end(),
      [](char C) { return static_cast<unsigned char>(C) < ' '; }, '?');
  return Path + ':' + std::to_string(Site.OwnLine);
}

Shortfall cannotProbe(const Candidate &Site, llvm::StringRef Reason) {
  return {placeOf(Site),
          ("cannot probe " + apiNameOf(Site) + ": " + Reason).str()};
}

llvm::StringRef reasonFor(Verdict Is) { return explain(Is).Reason; }

Shortfall lineInDoubt(const Candidate &Site) {
  return {
      placeOf(Site),
      apiNameOf(Site).str() +
          " is reported at this line, though it may stand on a later line of "
          "a macro's arguments; call it outside the macro, or in a function"};
}

void listCandidates(const Unit &Parsed, llvm::raw_ostream &Out) {
  for (const Candidate &C : Parsed.Candidates) {
    const auto &[Result, Reason] = explain(C.Is);
    if (Result == Fate::Hidden)
      continue;
    const bool IsLeftToObject =
        Result == Fate::MissedInText && !Parsed.Dialect.IsFromNvcc;
    Out << placeOf(C) << ": ";
    if (C.Excluded && Result != Fate::Skipped)
      Out << "skipped " << apiNameOf(C) << ": the selection leaves it out\n";
    else if (Result == Fate::Probed || IsLeftToObject)
      Out << "probed " << apiNameOf(C) << " (" << roleOf(C.Row) << ")"
          << (C.Function.empty() ? "" : " in ") << C.Function
          << (IsLeftToObject || C.Is == Verdict::ThroughPointer
                  ? ", if it calls the API\n"
                  : "\n");
    else
      Out << (Result == Fate::Skipped ? "skipped " : "cannot probe ")
          << apiNameOf(C) << ": " << Reason << '\n';
  }
}

std::vector<Shortfall> missedInText(const Unit &Parsed) {
  std::vector<Shortfall> Missed;
  for (const Candidate &C : Parsed.Candidates) {
    const auto &[Result, Reason] = explain(C.Is);
    if (C.Excluded)
      continue;
    if (Result == Fate::Missed || Result == Fate::MissedInText)
      Missed.push_back(cannotProbe(C, Reason));
    else if (Result == Fate::Probed && C.IsLineInDoubt)
      Missed.push_back(lineInDoubt(C));
  }
  return Missed;
}

bool mayBeCall(Verdict Is) {
  return Is != Verdict::ThroughPointer && explain(Is).Result != Fate::Hidden &&
         explain(Is).Result != Fate::Skipped;
}

void showUserCode(llvm::StringRef Rewritten, const Language &Dialect,
                  const SiteWriter &Sites, llvm::raw_ostream &Out) {
  const Unit Again = lexUnit(Rewritten, "<unit>", Dialect);
  Place Expected;
  for (size_t Begin = 0; Begin < Again.Code.size();) {
    const llvm::StringRef Line =
        llvm::StringRef(Again.Code).substr(Begin).split('\n').first;
    const Place Where = Again.Lines.placeOf(Begin);
    Begin += Line.size() + 1;
    if (Line.trim().empty() || Sites.isLibrary(Where) ||
        llvm::StringRef(Where.File->Path).contains(".cudafe1."))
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
         "`include/contract/Apis.def`. Each name also covers\nits C++ "
         "overloads and the suffixes `_v2` to `_v4`, `_ptsz`, `_ptds` and "
         "`_c`. `<<<>>>` is probed as a `kernel`.\n\n"
         "NCCL calls are reported with the kind `mpi`. A function that is "
         "\"followed, not reported\" has no row in the report.\n"
         "One that \"hides the profiling flag\" is intercepted so that the "
         "program does not see the flag that gpuinstr adds.\n";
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
