#include "rewriter/Edits.h"

#include "gpuinstr/SiteText.h"
#include "rewriter/MpiAdapter.h"
#include "rewriter/Wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace gpuinstr {
namespace {

class Planner {
public:
  Planner(const Unit &Parsed, SiteWriter &Sites)
      : Parsed(Parsed), Sites(Sites) {}

  std::vector<Edit> plan() {
    for (const Candidate &Site : Parsed.Candidates)
      probe(Site);
    if (Edits.empty())
      return {};
    // Copies of overloads call further functions, so the set grows as we go.
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (size_t I = 0; I < Used.size(); ++I)
      define(Used[I]);
    if (HasLaunch)
      addCode(Parsed.launchDeclaration()->End,
              launchBracket(cudaToolkitOf(Parsed)));
    // After the first markers, from which compilers take the unit's name.
    const size_t FirstToken = Parsed.skipSpace(0);
    if (llvm::any_of(Used, [](llvm::StringRef Name) {
          return Name.starts_with("MPI_");
        })) {
      Added.insert(Added.begin(),
                   addedCode(FirstToken, FirstToken, mpiAdapterDeclarations()));
      addCode(Parsed.Text.size(), mpiAdapter(Parsed));
    }
    Added.insert(Added.begin(), addedCode(FirstToken, FirstToken,
                                          prelude(Parsed.Dialect) +
                                              Sites.sourceTable(Parsed)));
    if (const auto [Begin, End] = Parsed.LanguageMark; Begin != End)
      Added.push_back({Begin, End, ""});
    llvm::append_range(Added, Edits);
    return Added;
  }

private:
  void probe(const Candidate &Site) {
    switch (Site.Is) {
    case Verdict::Call:
    case Verdict::QueryAddress:
      redirect(Site, Site.Row->isCorrectedQuery() ? "" : Sites.literal(Site), 0,
               Edits);
      break;
    case Verdict::Launch:
      bracketLaunch(Site);
      break;
    case Verdict::StubLaunch:
      if (!std::exchange(HasStub, true))
        addCode(Parsed.StubsBegin, stubWrapper(Site.Spelling, Parsed));
      // The stub has just stored its kernel's host function in __f.
      Edits.push_back(
          {Site.Offset, Site.ArgumentsBegin, wrapperName("stub") + "(__f, "});
      break;
    case Verdict::Registration:
      if (!std::exchange(HasRegistration, true))
        addCode(Parsed.StubsBegin, registrationWrapper(Site.Spelling));
      Edits.push_back({Site.Offset, Site.Offset + Site.Spelling.size(),
                       wrapperName(Site.Spelling)});
      break;
    default:
      break;
    }
  }

  /// Renames the function, and puts First, if any, ahead of its arguments.
  void redirect(const Candidate &Name, const std::string &First, size_t Base,
                std::vector<Edit> &Into) {
    Used.insert(Name.Spelling);
    // A using-declaration may have brought the function, and not its wrapper,
    // into the scope that the qualifier names.
    const auto Known = Parsed.Declarations.find(Name.Spelling);
    const bool Requalify =
        Name.Begin != Name.Offset && Known != Parsed.Declarations.end() &&
        !Parsed.Text.slice(Name.Begin, Name.Offset).contains('\n');
    Into.push_back({(Requalify ? Name.Begin : Name.Offset) - Base,
                    Name.Offset + Name.Spelling.size() - Base,
                    (Requalify ? " " + Known->second.Scope : "") +
                        wrapperName(Name.Spelling)});
    if (First.empty())
      return;
    const size_t At = Name.ArgumentsBegin;
    const bool IsAlone = Parsed.Code[Parsed.skipSpace(At)] == ')';
    Into.push_back({At - Base, At - Base, First + (IsAlone ? "" : ", ")});
  }

  void bracketLaunch(const Candidate &Site) {
    HasLaunch = true;
    const std::string Bracket =
        LaunchBracket.str() + "(" + Sites.literal(Site) + "), ";
    if (!Parsed.Dialect.IsCuda) {
      // cudafe++ has put the configuration call in parentheses of its own.
      Edits.push_back({Site.Offset, Site.Offset, Bracket});
      return;
    }
    Edits.push_back({Site.Begin, Site.Begin, "(" + Bracket});
    Edits.push_back({Site.ArgumentsBegin, Site.ArgumentsBegin, ")"});
  }

  void define(llvm::StringRef Spelling) {
    if (const auto Known = Parsed.Declarations.find(Spelling);
        Known != Parsed.Declarations.end())
      addCode(Known->second.End, wrapperFor(Spelling, Known->second, Parsed));
    for (const Overload &Form : Parsed.Overloads)
      if (Form.Spelling == Spelling)
        addCode(Form.End, copyWithSite(Form));
  }

  /// With a copy of each overload, overload resolution among the wrappers picks
  /// what it did among the originals. A copy hands the user's site on to the C
  /// function's wrapper, so the call counts once.
  std::string copyWithSite(const Overload &Form) {
    std::vector<Edit> Inside;
    for (const Candidate &Name : Parsed.candidatesIn(Form.Begin, Form.End))
      if (Name.Row && Name.ArgumentsBegin)
        redirect(Name,
                 (Inside.empty() ? "const char *" : "") + SiteParameter.str(),
                 Form.Begin, Inside);
    // From Code, which has no line markers. These edits cannot overlap.
    return llvm::cantFail(applyEdits(
               llvm::StringRef(Parsed.Code).slice(Form.Begin, Form.End),
               std::move(Inside))) +
           "\n";
  }

  void addCode(size_t Offset, const std::string &Code) {
    // The declaration before it may be in an extern "C" block.
    Added.push_back(addedCode(
        Offset, Offset,
        Parsed.Dialect.IsCxx ? "extern \"C++\" {\n" + Code + "}\n" : Code));
  }

  /// Marked as a system header, so that it raises no warnings.
  Edit addedCode(size_t Begin, size_t End, const std::string &Code) const {
    return {Begin, End,
            "\n# 1 " + quoted(site::AddedCodeFile) + " 3\n" + Code +
                Parsed.Lines.placeOf(End).marker()};
  }

  const Unit &Parsed;
  SiteWriter &Sites;
  std::vector<Edit> Edits;
  /// Goes ahead of a site's edit at the same offset.
  std::vector<Edit> Added;
  llvm::SetVector<llvm::StringRef> Used;
  bool HasLaunch = false;
  bool HasStub = false;
  bool HasRegistration = false;
};

} // namespace

std::vector<Edit> planEdits(const Unit &Parsed, SiteWriter &Sites) {
  return Planner(Parsed, Sites).plan();
}

llvm::Expected<std::string> applyEdits(llvm::StringRef Text,
                                       std::vector<Edit> Edits) {
  llvm::stable_sort(Edits, [](const Edit &A, const Edit &B) {
    return std::tie(A.Begin, A.End) < std::tie(B.Begin, B.End);
  });
  std::string Result;
  Result.reserve(Text.size() + Text.size() / 8);
  size_t Copied = 0;
  for (const Edit &Next : Edits) {
    if (Next.Begin < Copied)
      return llvm::createStringError("two edits overlap");
    Result += Text.slice(Copied, Next.Begin);
    Result += Next.Text;
    Copied = Next.End;
  }
  Result += Text.substr(Copied);
  return Result;
}

} // namespace gpuinstr
