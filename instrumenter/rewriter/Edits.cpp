#include "rewriter/Edits.h"

#include "contract/SiteText.h"
#include "driver/Scratch.h"
#include "rewriter/MpiAdapter.h"
#include "rewriter/Prelude.h"
#include "rewriter/Wrappers.h"
#include "support/Invariant.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

class Planner {
public:
  Planner(const Unit &Parsed, SiteWriter &Sites, const UnitRequest &Request)
      : Parsed(Parsed), Sites(Sites), Request(Request) {}

  std::vector<Edit> plan() {
    for (const Candidate &Site : Parsed.Candidates)
      probe(Site);
    const bool HasStubs = hasLaunchStubs();
    if (Edits.empty() && !HasStubs)
      return {};
    // Copies of overloads call further functions, so the set grows as we go.
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (size_t I = 0; I < Used.size(); ++I)
      define(Used[I]);
    if (HasLaunch)
      addCode(Parsed.launchDeclaration()->End,
              launchBracket(cudaToolkitOf(Parsed)));
    if (HasStubs)
      probeStubs();
    std::string First =
        Sites.sourceTable(Parsed) + Parsed.CopiedTypes + PointerWrappers;
    if (callsMpi(Used)) {
      First += mpiAdapterDeclarations();
      addCode(Parsed.Text.size(), mpiAdapter(Parsed));
    }
    std::string All = First;
    for (const Edit &Next : Added)
      All += Next.Text;
    // After the first markers, from which compilers take the unit's name.
    const size_t FirstToken = Parsed.skipSpace(0);
    Added.insert(Added.begin(),
                 addedCode(FirstToken, FirstToken,
                           prelude(Parsed.Dialect.IsCxx, Request.Runtime, All,
                                   Parsed.Code) +
                               First));
    llvm::append_range(Added, planRepairs(Parsed));
    llvm::append_range(Added, Edits);
    return Added;
  }

private:
  void probe(const Candidate &Site) {
    const size_t First = Edits.size();
    if (Site.Is == Verdict::Call || Site.Is == Verdict::QueryAddress)
      redirect(Site,
               Site.Row->isCorrectedQuery() ? "" : quoted(Sites.text(Site)), 0,
               Edits);
    else if (Site.Is == Verdict::Launch)
      bracketLaunch(Site);
    else if (Site.Is == Verdict::ThroughPointer)
      replacePointer(Site);
    if (Request.Goal == Task::Build)
      for (Edit &Next : llvm::drop_begin(Edits, First))
        Next.Text += returnTo(Next.End);
  }

  /// Puts the text after an edit back in its column, which a program can read
  /// from std::source_location.
  std::string returnTo(size_t Offset) const {
    // GCC stops counting there, and the padding would grow as a line's square.
    constexpr size_t LastColumn = 4096;
    const size_t Column = Parsed.Text.take_front(Offset)
                              .take_back(LastColumn)
                              .rsplit('\n')
                              .second.size();
    return Column ? "\n" + Parsed.Lines.placeOf(Offset).marker() +
                        std::string(Column, ' ')
                  : "";
  }

  bool hasLaunchStubs() const {
    llvm::SmallString<256> Stubs = llvm::sys::path::parent_path(Request.Input);
    llvm::sys::path::append(Stubs, llvm::sys::path::filename(Parsed.StubsFile));
    return Parsed.StubsBegin && Parsed.launchDeclaration() &&
           llvm::StringRef(readFile(Stubs)).contains("__cudaLaunch(");
  }

  /// Which function the stubs call depends on the toolkit and its macros.
  void probeStubs() {
    llvm::SetVector<llvm::StringRef> Launchers;
    for (const Candidate &Next : Parsed.Candidates)
      if (Next.Spelling == StubLaunchHelper ||
          (Next.Row == Parsed.launchDeclaration()->Row &&
           Next.Is == Verdict::InVendorHeader))
        Launchers.insert(Next.Spelling);
    for (const llvm::StringRef Name : Launchers)
      addCode(Parsed.StubsBegin, stubWrapper(Name, Parsed));
    addCode(Parsed.StubsBegin, registrationWrapper());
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

  void replacePointer(const Candidate &Site) {
    const std::string Text = Sites.text(Site);
    const std::string Name =
        wrapperName("pointer_" + Text.substr(0, site::IdLength));
    if (PointerNames.insert(Name).second)
      PointerWrappers +=
          pointerWrapper(Name, Parsed.Pointers.at(Site.Offset), Text, Parsed);
    const size_t End = Site.Offset + Site.Spelling.size();
    const std::string Pointer =
        Parsed.Code.substr(Site.Begin, End - Site.Begin);
    Edits.push_back(
        {Site.Begin, Site.Begin,
         "((__typeof__(&*" + Pointer + "))" + Name + "((void (*)(void))"});
    Edits.push_back({End, End, "))"});
  }

  void bracketLaunch(const Candidate &Site) {
    HasLaunch = true;
    const llvm::StringRef Rest =
        llvm::StringRef(Parsed.Code)
            .slice(Site.Offset, Parsed.endOfExpression(
                                    Parsed.endOfExpression(Site.Offset) + 1));
    const bool Suspends =
        Rest.contains("co_await") || Rest.contains("co_yield");
    const std::string Bracket =
        launchOpening(Sites.text(Site), Suspends) + ", ";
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
  const UnitRequest &Request;
  std::vector<Edit> Edits;
  /// Goes ahead of a site's edit at the same offset.
  std::vector<Edit> Added;
  llvm::SetVector<llvm::StringRef> Used;
  llvm::StringSet<> PointerNames;
  std::string PointerWrappers;
  bool HasLaunch = false;
};

} // namespace

std::vector<Edit> planRepairs(const Unit &Parsed) {
  std::vector<Edit> Repairs;
  // Clang defines these again for preprocessed text, where they are plain
  // names.
  if (const auto [Begin, End] = Parsed.LanguageMark; Begin != End)
    Repairs.push_back(
        {Begin, End,
         "\n#undef linux\n#undef unix\n" + Parsed.Lines.placeOf(End).marker()});
  for (const size_t Line : Parsed.MiscountedLines)
    Repairs.push_back({Line, Line, Parsed.Lines.placeOf(Line).marker()});
  return Repairs;
}

std::vector<Edit> planEdits(const Unit &Parsed, SiteWriter &Sites,
                            const UnitRequest &Request) {
  return Planner(Parsed, Sites, Request).plan();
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
    invariant(Next.Begin <= Next.End && Next.End <= Text.size(),
              "an edit lies within the text");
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
