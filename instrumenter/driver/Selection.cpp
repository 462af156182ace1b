#include "driver/Selection.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

/// The whole of Text. AnyRun matches any text, and '?' any one character.
bool matches(llvm::StringRef Pattern, llvm::StringRef Text, char AnyRun) {
  size_t P = 0;
  size_t LastRun = llvm::StringRef::npos;
  size_t RunEnd = 0;
  for (size_t T = 0; T < Text.size();) {
    if (P < Pattern.size() && Pattern[P] == AnyRun) {
      LastRun = ++P;
      RunEnd = T;
    } else if (P < Pattern.size() &&
               (Pattern[P] == '?' || Pattern[P] == Text[T])) {
      ++P;
      ++T;
    } else if (LastRun != llvm::StringRef::npos) {
      P = LastRun;
      T = ++RunEnd;
    } else {
      return false;
    }
  }
  return Pattern.substr(P).find_first_not_of(AnyRun) == llvm::StringRef::npos;
}

/// People space a signature as they like: `int *`, `int*`, `( void )`.
std::string canonical(llvm::StringRef Signature) {
  const auto IsWordy = [](char C) {
    return llvm::isAlnum(C) || llvm::StringRef("_#?").contains(C);
  };
  std::string Result;
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Signature, Words, " \t");
  for (const llvm::StringRef Word : Words)
    Result += (!Result.empty() && IsWordy(Result.back()) &&
                       (IsWordy(Word.front()) || Word.front() == ':')
                   ? " "
                   : "") +
              Word.str();
  if (const size_t Void = Result.find("(void)"); Void != std::string::npos)
    Result.erase(Void + 1, 4);
  for (const llvm::StringRef Unnamed :
       {"(anonymous namespace)::", "{anonymous}::", "<unnamed>::"})
    for (size_t At = 0; (At = Result.find(Unnamed)) != std::string::npos;)
      Result.erase(At, Unnamed.size());
  // A name may start with the global scope's ::.
  for (size_t At = 0; (At = Result.find("::", At)) != std::string::npos;
       At += 2)
    if (At == 0 || llvm::StringRef(" *&(,").contains(Result[At - 1]))
      Result.erase(At, 2);
  return Result;
}

bool matchesRoutine(llvm::StringRef Pattern, const SiteScope &Site) {
  std::vector<std::string> Forms = {Site.Function.str()};
  for (const std::string &Parameters : Site.Parameters) {
    Forms.push_back(Site.Function.str() + Parameters);
    Forms.push_back(Site.ResultType.str() + " " + Forms.back());
  }
  Forms.push_back(Site.ResultType.str() + " " + Site.Function.str());
  return !Site.Function.empty() &&
         llvm::any_of(Forms, [&](const std::string &Form) {
           return matches(Pattern, canonical(Form), '#');
         });
}

/// A # in a parameter list is a wildcard, and so is one between a result and a
/// name, as in `void # (int)` or `void #step`.
llvm::StringRef withoutComment(llvm::StringRef Line, bool IsFile) {
  int Depth = 0;
  for (size_t At = 1; At < Line.size(); ++At) {
    Depth += (Line[At] == '(') - (Line[At] == ')');
    if (Line[At] != '#' || !llvm::isSpace(Line[At - 1]) || (Depth && !IsFile))
      continue;
    const llvm::StringRef After = Line.substr(At + 1);
    if (IsFile || Line.take_front(At).contains(')') ||
        (!After.empty() && llvm::isSpace(After.front()) &&
         !After.ltrim().starts_with("(")))
      return Line.take_front(At).rtrim();
  }
  return Line;
}

/// Without a comment, its quotes, the position and " C" that TAU's own listings
/// put after a routine, or what a declaration has around it. None if a quote is
/// left open.
std::optional<llvm::StringRef> patternIn(llvm::StringRef Line, bool IsFile) {
  if (Line.consume_front("\"")) {
    if (!Line.contains('"'))
      return std::nullopt;
    Line = Line.split('"').first;
  } else {
    Line = withoutComment(Line, IsFile);
    Line = Line.split(" //").first;
  }
  if (IsFile)
    return Line.rtrim();
  Line = Line.split(" [{").first.rtrim();
  Line.consume_back(" C");
  Line = Line.rtrim(" \t;{");
  for (const char *Word :
       {"extern \"C\" ", "extern ", "static ", "inline ", "virtual "})
    Line.consume_front(Word);
  return Line;
}

/// Why an entry is likely to match nothing; or null.
const char *doubtAbout(llvm::StringRef Routine) {
  const auto [Name, Parameters] = Routine.split('(');
  if (Parameters.empty() && !Routine.contains('#') && Routine.contains('*'))
    return "this line is ignored: among routines the wildcard is #, not *";
  if (Routine.count('(') != Routine.count(')'))
    return "this line is ignored: its brackets do not match";
  if (Parameters.empty() && Name.contains(','))
    return "this line is ignored: write each routine on a line of its own";
  if (Parameters.empty() && Name.contains(" #") && !Name.contains("::") &&
      !Name.ends_with("#"))
    return "this is read as a result and a name with a wildcard; for a "
           "comment, "
           "put a space after the #";
  if (Name.contains('<') && !Name.contains("operator") &&
      Name.rtrim().ends_with(">"))
    return "this line is ignored: name a template without its arguments";
  return nullptr;
}

bool matchesFile(llvm::StringRef Pattern, llvm::StringRef File) {
  if (!Pattern.contains('/'))
    return matches(Pattern, llvm::sys::path::filename(File), '*');
  // A build may name the file otherwise, so a relative pattern may match the
  // end of its path.
  llvm::SmallString<256> Absolute(File);
  std::ignore = llvm::sys::fs::make_absolute(Absolute);
  llvm::sys::path::remove_dots(Absolute, true);
  Pattern.consume_front("./");
  return matches(Pattern, File, '*') || matches(Pattern, Absolute, '*') ||
         matches("*/" + Pattern.str(), Absolute, '*');
}

/// Editors on Windows save with a byte-order mark, and some as UTF-16.
std::string decoded(llvm::StringRef Bytes) {
  std::string Text;
  const llvm::ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(Raw) || Bytes.size() % 2 ||
      !llvm::convertUTF16ToUTF8String(Raw, Text))
    Text = Bytes.substr(Bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
  for (size_t At = 0; (At = Text.find("\xc2\xa0", At)) != std::string::npos;)
    Text.replace(At, 2, " ");
  if (Text.find('\n') == std::string::npos)
    std::replace(Text.begin(), Text.end(), '\r', '\n');
  return Text;
}

} // namespace

llvm::Expected<Selection> Selection::read(const std::string &Path) {
  if (Path.empty())
    return Selection();
  const auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return llvm::createStringError("cannot read the selection " + Path + ": " +
                                   File.getError().message());
  return parse((*File)->getBuffer(), Path);
}

Selection::Patterns *Selection::listNamed(llvm::StringRef Name) {
  return Name == "INCLUDE_LIST"        ? &IncludedRoutines
         : Name == "EXCLUDE_LIST"      ? &ExcludedRoutines
         : Name == "FILE_INCLUDE_LIST" ? &IncludedFiles
         : Name == "FILE_EXCLUDE_LIST" ? &ExcludedFiles
                                       : nullptr;
}

Selection Selection::parse(llvm::StringRef Bytes, const std::string &Path) {
  Selection Result;
  std::string Section;
  unsigned SectionLine = 0;
  unsigned Number = 0;
  const auto Complain = [&](unsigned Line, const std::string &Message) {
    Result.Problems.push_back({Path + ":" + std::to_string(Line), Message});
  };
  const auto EndSection = [&] {
    if (!Section.empty())
      Complain(SectionLine, "BEGIN_" + Section + " has no END_" + Section);
  };
  const std::string Text = decoded(Bytes);
  for (llvm::StringRef Line : llvm::split(Text, '\n')) {
    ++Number;
    Line = Line.trim();
    if (Line.empty() || Line.starts_with("#"))
      continue;
    const std::string Upper = Line.split('#').first.rtrim().upper();
    llvm::StringRef Marker = Upper;
    const bool Begins = Marker.consume_front("BEGIN_");
    const bool IsMarker =
        (Begins || Marker.consume_front("END_")) &&
        (Result.listNamed(Marker) || Marker == "INSTRUMENT_SECTION");
    if (IsMarker && Begins) {
      EndSection();
      Section = Marker;
      SectionLine = Number;
    } else if (IsMarker) {
      if (Marker != Section)
        Complain(Number,
                 "END_" + Marker.str() + " has no BEGIN_" + Marker.str());
      Section.clear();
    } else if (Patterns *List = Result.listNamed(Section)) {
      const bool IsFile = llvm::StringRef(Section).starts_with("FILE");
      const std::optional<llvm::StringRef> Pattern = patternIn(Line, IsFile);
      const char *Doubt = Pattern && !IsFile ? doubtAbout(*Pattern) : nullptr;
      if (!Pattern)
        Complain(Number, "this line is ignored: its quote is not closed");
      else if (Doubt)
        Complain(Number, Doubt);
      if (Pattern && !llvm::StringRef(Doubt).contains("ignored"))
        List->push_back(IsFile ? Pattern->str() : canonical(*Pattern));
    } else {
      Complain(Number,
               Section.empty()
                   ? "this line is ignored: it is in no list, and starts none"
                   : "this line is ignored: only GPU calls are probed, so "
                     "there are no instrument commands");
    }
  }
  EndSection();
  return Result;
}

bool Selection::excludes(const SiteScope &Site) const {
  const auto NamesRoutine = [&](const Patterns &List) {
    return llvm::any_of(
        List, [&](const std::string &P) { return matchesRoutine(P, Site); });
  };
  const auto NamesFile = [&](const Patterns &List) {
    return llvm::any_of(
        List, [&](const std::string &P) { return matchesFile(P, Site.File); });
  };
  if (NamesRoutine(ExcludedRoutines) || NamesFile(ExcludedFiles))
    return true;
  // Thrust works for whoever calls it, and that may be an included routine.
  return !Site.InLibrary &&
         ((!IncludedRoutines.empty() && !NamesRoutine(IncludedRoutines)) ||
          (!IncludedFiles.empty() && !NamesFile(IncludedFiles)));
}

} // namespace gpuinstr
