#include "rewriter/ObjectPlan.h"

#include "rewriter/Entries.h"
#include "rewriter/Listing.h"
#include "rewriter/MpiAdapter.h"
#include "rewriter/Prelude.h"
#include "rewriter/Wrappers.h"

#include <set>

namespace gpuinstr {
namespace {

class Planner {
public:
  Planner(Unit &Parsed, const PlainObject &Object, SiteWriter &Sites,
          const Selection &Selected, UnitReport &Report)
      : Parsed(Parsed), Object(Object), Sites(Sites), Selected(Selected),
        Report(Report) {
    for (const Candidate &C : Parsed.Candidates)
      if (mayBeCall(C.Is))
        Written[{C.Row, C.Where.File->Path}].push_back(&C);
    for (auto &[Key, List] : Written)
      llvm::stable_sort(List, [](const Candidate *A, const Candidate *B) {
        return A->Where.Line < B->Where.Line;
      });
  }

  void placeUses() {
    for (const ApiUse &Use : Object.Uses)
      if (Use.Is == ApiUse::Form::Address && !Use.isQuery())
        noteAddress(Use);
    for (const auto &[Number, Use] : llvm::enumerate(Object.Uses))
      if (Use.Is != ApiUse::Form::Address || Use.isQuery())
        if (const std::optional<std::string> Site = siteFor(Use))
          Entries[Use.Name][*Site].push_back(entryName(Use, Number));
    // A default argument is at its caller's line in the table, for one.
    for (const Candidate &C : Parsed.Candidates)
      Report.TextWouldDoBetter |= C.Is == Verdict::Call &&
                                  Strays.count(C.Row) && !Matched.count(&C) &&
                                  !Sites.isLibrary(C.Where);
    for (const Candidate &C : Parsed.Candidates)
      if (C.Is == Verdict::ThroughPointer) {
        Report.TextWouldDoBetter = true;
        miss(C, cannotProbe(C, "it is called through a pointer, in a unit that "
                               "cannot be compiled from preprocessed text"));
      }
    Report.TextWouldDoBetter &= !Parsed.ImportsModules;
  }

  WrappersUnit wrappersUnit(const UnitRequest &Request) const {
    if (Entries.empty())
      return {};
    std::string Code;
    std::string Assembly;
    for (const auto &[Name, List] : Entries) {
      const auto Known = Parsed.Declarations.find(Name);
      const bool IsLaunch = Known == Parsed.Declarations.end();
      Code += IsLaunch ? separateLaunchWrapper(Name, cudaToolkitOf(Parsed))
                       : separateWrapperFor(Name, Known->second, Parsed);
      Assembly += !IsLaunch && Known->second.Row->isCorrectedQuery()
                      ? aliasesFor(Name, List)
                      : entriesFor(Name, List, Object.IsForArm);
    }
    if (callsMpi(llvm::make_first_range(Entries)))
      Code = mpiAdapterDeclarations() + Code + mpiAdapter(Parsed);
    // Apart, because a compiler is slow to pass a long string to its assembler.
    Code +=
        "__asm__(" + quoted(".include " + quoted(Request.entries())) + ");\n";
    return {prelude(false, Request.Runtime, Code) + Parsed.CopiedTypes + Code +
                Sites.sourceTable(Parsed),
            Assembly};
  }

private:
  using Candidates = llvm::ArrayRef<const Candidate *>;

  /// A site at a line of the table, for which the text may have no candidate.
  Candidate unwritten(const Api *Row, const SourceLine &At) {
    Candidate Site;
    Site.Row = Row;
    Site.Where = At.File.empty()
                     ? Parsed.Lines.placeOf(0)
                     : Place{&Parsed.Lines.fileLike(At.File), At.Line};
    if (At.File.empty() && Parsed.Lines.markers().size() > 1)
      Site.Where = Parsed.Lines.markers()[1].Start;
    Site.OwnLine = std::max(At.Line, 1U);
    Site.Excluded = Selected.excludes(
        {Site.Where.File->Path, {}, {}, {}, Sites.isLibrary(Site.Where)});
    return Site;
  }

  void miss(const Candidate &Site, const Shortfall &Why) {
    if (!Site.Excluded && Said.insert(Why.Place + Why.Message).second)
      Report.Missed.push_back(Why);
  }

  /// With no probe in the unit to carry that to the report, the build says it.
  void noteTaken(const Candidate &Use) {
    Sites.noteAddressTaken(Use);
    if (Use.Row->Name.starts_with("clEnqueue") &&
        llvm::all_of(Object.Uses, [](const ApiUse &Next) {
          return Next.Is == ApiUse::Form::Address;
        }))
      miss(Use,
           cannotProbe(Use, "only its address is taken here; call it directly, "
                            "or through a pointer of the same name"));
  }

  /// With some options a compiler loads an address to make the source's calls.
  void noteAddress(const ApiUse &Use) {
    const auto Taken =
        llvm::find_if(Parsed.Candidates, [&](const Candidate &C) {
          return C.Row == Use.Row && C.Is == Verdict::AddressTaken;
        });
    if (Taken != Parsed.Candidates.end()) {
      noteTaken(*Taken);
      if (llvm::none_of(Object.Uses, [&](const ApiUse &Other) {
            return Other.Row == Use.Row && Other.Is != ApiUse::Form::Address;
          }))
        Strays.insert(Use.Row);
      return;
    }
    const Candidate Site = unwritten(Use.Row, Object.Lines->at(Use));
    const bool IsCalled =
        llvm::any_of(Parsed.Candidates, [&](const Candidate &C) {
          return C.Row == Use.Row && mayBeCall(C.Is);
        });
    if (IsCalled) {
      Report.TextWouldDoBetter = true;
      miss(Site,
           cannotProbe(Site, "the compiler calls it through a register; "
                             "build without -fno-plt and -mcmodel=large"));
    } else if (Use.Row) {
      noteTaken(Site);
    }
  }

  /// The first line that a table may give the call. GCC gives one that is the
  /// argument of another the outer one's line.
  unsigned firstLineOf(const Candidate &Call) const {
    const llvm::StringRef Before =
        llvm::StringRef(Parsed.Code).take_front(Call.Begin).rtrim();
    if (Before.empty() || !llvm::StringRef("(,)").contains(Before.back()))
      return Call.Where.Line;
    const llvm::StringRef Statement =
        Before.substr(Before.find_last_of(";{}") + 1).ltrim();
    const Place Start = Parsed.Lines.placeOf(Before.size() - Statement.size());
    return Statement.count('(') > Statement.count(')') &&
                   Start.File == Call.Where.File
               ? Start.Line
               : Call.Where.Line;
  }

  /// The calls that may have this line in the table. With none, it is the one
  /// whose arguments reach down to it, since old compilers take the last
  /// token's.
  Candidates writtenAt(const Candidate &Site) {
    const Candidates InFile = Written[{Site.Row, Site.Where.File->Path}];
    const unsigned Line = Site.Where.Line;
    const size_t First =
        llvm::partition_point(
            InFile, [&](const Candidate *C) { return C->Where.Line < Line; }) -
        InFile.begin();
    const Candidates Found =
        InFile.drop_front(First).take_while([&](const Candidate *C) {
          return C->Where.Line == Line || firstLineOf(*C) <= Line;
        });
    if (!Found.empty() || !First)
      return Found;
    const Candidate &Before = *InFile[First - 1];
    const size_t Inside = Before.Row ? Before.ArgumentsBegin : Before.Offset;
    const bool Reaches =
        Inside &&
        Parsed.Lines.placeOf(Parsed.endOfExpression(Inside)).Line >= Line;
    return InFile.slice(First - 1, Reaches);
  }

  /// The vendor's C++ form of an API that holds this line, if any.
  const Api *overloadAround(const Place &Where) const {
    for (const Overload &Form : Parsed.Overloads)
      if (const Place Begin = Parsed.Lines.placeOf(Form.Begin);
          Begin.File == Where.File && Begin.Line <= Where.Line &&
          Where.Line <= Parsed.Lines.placeOf(Form.End).Line)
        return findApi(Form.Spelling);
    return nullptr;
  }

  /// A call in such a form is the user's call of that form. Unless it was
  /// inlined, the user's line has to come from the call path.
  Candidate outsideOverloads(const ApiUse &Use) {
    Candidate Site = unwritten(Use.Row, Object.Lines->at(Use));
    if (!overloadAround(Site.Where))
      return Site;
    for (const SourceLine &Next : Object.Lines->withCallers(Use)) {
      Site = unwritten(Site.Row, Next);
      const Api *Form = overloadAround(Site.Where);
      if (!Form)
        return Site;
      Site.Row = Form;
    }
    Report.TextWouldDoBetter |= !Selected.selectsAll();
    return Site;
  }

  bool isDeclared(const ApiUse &Use, const Candidate &Site) {
    const auto Known = Parsed.Declarations.find(Use.Name);
    const bool IsKnown = Known != Parsed.Declarations.end();
    if (!Use.Row || (IsKnown && Known->second.fitsRow() &&
                     !Known->second.TakesFloatingPoint))
      return true;
    Report.LacksDeclarations |= !IsKnown;
    miss(Site, cannotProbe(Site, reasonFor(IsKnown ? Verdict::UnknownSignature
                                                   : Verdict::NoPrototype)));
    return false;
  }

  /// The table cannot tell apart the calls that it gives one line.
  Candidate merged(Candidates Alike) {
    Candidate Site = *Alike.front();
    bool IsSelectionInDoubt = false;
    for (const Candidate *Next : Alike) {
      Matched.insert(Next);
      if (Next->Function != Site.Function)
        Site.Function.clear();
      Site.IsLineInDoubt |= Next->OwnLine != Site.OwnLine;
      IsSelectionInDoubt |= Next->Excluded != Site.Excluded;
    }
    Report.TextWouldDoBetter |=
        IsSelectionInDoubt ||
        Site.IsLineInDoubt != Alike.front()->IsLineInDoubt;
    Site.Excluded &= !IsSelectionInDoubt;
    if (IsSelectionInDoubt)
      miss(Site,
           {placeOf(Site), "the selection cannot leave out only some of "
                           "this line's calls; put each on its own line"});
    if (Site.IsLineInDoubt) {
      Site.OwnLine = Site.Where.Line;
      miss(Site, lineInDoubt(Site));
    }
    return Site;
  }

  /// None for a use that gets no probe; empty for one that needs no site.
  std::optional<std::string> siteFor(const ApiUse &Use) {
    const Candidate InTable = outsideOverloads(Use);
    if (!isDeclared(Use, InTable))
      return std::nullopt;
    if (Use.isQuery())
      return "";
    const Candidates Alike = writtenAt(InTable);
    // A stub's launch takes the site of the <<<>>> that is open.
    if (Alike.empty() && Object.HasLaunchStubs && InTable.Row &&
        InTable.Row->Name == "cudaLaunchKernel" &&
        !InTable.Where.File->isVendorHeader())
      return "";
    if (!InTable.Where.Line) {
      Report.TextWouldDoBetter = true;
      miss(InTable, cannotProbe(InTable, "the object's line table has no line "
                                         "for it; build with -g"));
      return std::nullopt;
    }
    if (llvm::StringRef(InTable.Where.File->Path).ends_with("cgo-gcc-prolog"))
      miss(InTable,
           {placeOf(InTable),
            Use.Name + " is called from Go, so it is "
                       "counted without its line; call it from a C function"});
    if (Alike.empty() && !InTable.Where.File->isVendorHeader())
      Strays.insert(InTable.Row);
    return Sites.text(Alike.empty() ? InTable : merged(Alike),
                      Use.Is == ApiUse::Form::TailCall);
  }

  Unit &Parsed;
  const PlainObject &Object;
  SiteWriter &Sites;
  const Selection &Selected;
  UnitReport &Report;
  /// By function and file, in order of line.
  std::map<std::pair<const Api *, llvm::StringRef>,
           std::vector<const Candidate *>>
      Written;
  std::set<const Candidate *> Matched;
  /// The functions that the object uses where the text has no call of them.
  std::set<const Api *> Strays;
  std::map<std::string, EntriesBySite> Entries;
  llvm::StringSet<> Said;
};

} // namespace

llvm::Expected<PlainObject> PlainObject::read(llvm::StringRef Bytes) {
  llvm::Expected<ElfObject> Object = ElfObject::read(Bytes);
  if (!Object)
    return Object.takeError();
  return PlainObject{
      Object->isForArm(), Object->hasSymbol("__cudaPopCallConfiguration"),
      findApiUses(*Object), std::make_unique<ObjectLines>(Bytes)};
}

void restrictToObject(Unit &Lexed, const PlainObject &Object) {
  llvm::StringSet<> &Used = Lexed.UsedByObject.emplace();
  bool UsesCuda = false;
  for (const ApiUse &Use : Object.Uses) {
    Used.insert(Use.Name);
    UsesCuda |= !Use.Row || Use.Row->Backend == "CUDA";
  }
  // A name that is not called may be declared as a loader's pointer.
  llvm::StringSet<> Pointers;
  for (const Candidate &C : Lexed.Candidates)
    if (C.Is == Verdict::Undecided && !C.ArgumentsBegin)
      Pointers.insert(C.Spelling);
  // A CUDA overload may reach the object under another function's name.
  for (Candidate &C : Lexed.Candidates)
    if (C.Is == Verdict::Undecided && C.Row && !Used.contains(C.Spelling) &&
        !Pointers.contains(C.Spelling) &&
        !(UsesCuda && C.Row->Backend == "CUDA"))
      C.Is = Verdict::Uncompiled;
}

WrappersUnit planWrappers(Unit &Parsed, const PlainObject &Object,
                          SiteWriter &Sites, const Selection &Selected,
                          const UnitRequest &Request, UnitReport &Report) {
  Planner Plan(Parsed, Object, Sites, Selected, Report);
  Plan.placeUses();
  return Plan.wrappersUnit(Request);
}

} // namespace gpuinstr
