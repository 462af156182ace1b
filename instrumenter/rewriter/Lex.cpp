// Step one: a pass of Clang's raw lexer, which most units never get beyond.
#include "contract/ApiName.h"
#include "driver/RewriterProtocol.h"
#include "object/ApiUses.h"
#include "rewriter/RawLexer.h"
#include "rewriter/Unit.h"

namespace gpuinstr {
namespace {

using clang::tok::TokenKind;

/// Mark is the list that ends LanguageMarkText. What is undefined gives 0.
unsigned long numberIn(llvm::StringRef Mark, size_t Index) {
  for (; Index > 0; --Index)
    Mark = Mark.split(',').second;
  unsigned long Value = 0;
  Mark = Mark.ltrim("( \t\r\n");
  return Mark.consumeInteger(10, Value) ? 0 : Value;
}

Language languageFrom(llvm::StringRef Mark) {
  const auto Number = [&](size_t Index) { return numberIn(Mark, Index); };
  const bool IsCxx = Number(0) != 0;
  const unsigned long Version = Number(IsCxx ? 0 : 1);
  using Release = std::pair<unsigned long, const char *>;
  // A draft's number lies between those of two standards.
  const std::vector<Release> Releases =
      IsCxx ? std::vector<Release>{{199711, "++98"},   {201103, "++11"},
                                   {201402, "++14"},   {201703, "++17"},
                                   {202002, "++20"},   {202302, "++23"},
                                   {ULONG_MAX, "++2c"}}
            : std::vector<Release>{{199409, "89"},
                                   {199901, "99"},
                                   {201112, "11"},
                                   {201710, "17"},
                                   {ULONG_MAX, "2x"}};
  const auto Standard = llvm::find_if(
      Releases, [&](const Release &R) { return Version <= R.first; });
  return {IsCxx, Number(3) != 0,
          std::string(Number(2) ? "c" : "gnu") + Standard->second};
}

class CandidateLexer {
public:
  explicit CandidateLexer(Unit &Into) : Into(Into), Raw(Into.Text) {}

  void run() {
    for (next(); Raw.kind() != TokenKind::eof;) {
      if (Raw.kind() == TokenKind::hash && Raw.startsLine()) {
        directive();
        continue;
      }
      if (!SkippedLevels)
        token();
      Previous = Raw.kind();
      next();
    }
  }

private:
  void next() {
    Raw.next();
    Offset = Raw.offset();
  }

  void directive() {
    const size_t End = std::min(Into.Text.find('\n', Offset), Into.Text.size());
    const llvm::StringRef Line = Into.Text.slice(Offset, End);
    if (Into.Dialect.IsFromNvcc)
      nvccDirective(Line);
    if (!SkippedLevels) {
      Into.Lines.addDirective(Line, End + 1);
      if (Line.starts_with("#pragma omp") || Line.starts_with("#pragma acc"))
        clauses(End);
    }
    // Clang needs none of them but its own pragmas, and -g3 leaves #defines.
    if (!Line.starts_with("#pragma clang force_cuda"))
      blank(End - Line.size(), End);
    Raw.seek(End);
    next();
  }

  /// nvcc leaves device code in, between #if 0 and #endif. It does the same
  /// with the toolkit's types, which it includes instead; those are wanted.
  void nvccDirective(llvm::StringRef Line) {
    if (SkippedLevels
            ? Line.starts_with("#if")
            : Line.starts_with("#if 0") &&
                  !Into.Lines.markers().back().Start.File->holdsCudaTypes()) {
      if (SkippedLevels++ == 0)
        SkippedFrom = Offset;
    } else if (SkippedLevels && Line.starts_with("#endif")) {
      if (--SkippedLevels == 0)
        blank(SkippedFrom, Offset);
    } else if (Line.consume_front("#include \"") &&
               Line.ends_with(".stub.c\"")) {
      Into.StubsBegin = Offset;
      Into.StubsFile = Line.drop_back();
    }
  }

  void clauses(size_t End) {
    for (next(); Offset < End; next())
      if (const Api *Row = Raw.isWord() ? findApi(Raw.word()) : nullptr)
        add(Raw.word(), Row, Verdict::InPragma);
  }

  void blank(size_t Begin, size_t End) {
    std::fill(&Into.Code[Begin], &Into.Code[End], ' ');
  }

  /// After a raw string, Clang writes its line breaks a second time.
  void recountAfterLiteral() {
    if (!MiscountsRawStrings ||
        !Into.Text.slice(Offset, Raw.end()).contains('\n'))
      return;
    const size_t NextLine = Into.Text.find('\n', Raw.end()) + 1;
    Into.Lines.renumber(NextLine, Into.Lines.placeOf(Offset).Line + 1);
    Into.MiscountedLines.push_back(NextLine);
  }

  void languageMark() {
    const size_t Begin = Offset;
    for (; Raw.kind() != TokenKind::l_paren && Raw.kind() != TokenKind::eof;)
      if (next(); Raw.kind() == TokenKind::hash)
        directive();
    const size_t End = Into.Text.find(')', Offset) + 1;
    const llvm::StringRef Mark = Into.Text.slice(Offset, End);
    if (Into.LanguageMark.second == 0) {
      Into.LanguageMark = {Begin, End};
      Into.Dialect = languageFrom(Mark);
    }
    MiscountsRawStrings = numberIn(Mark, 4) != Into.Lines.placeOf(Offset).Line;
    blank(Begin, End);
  }

  void token() {
    switch (Raw.kind()) {
    case TokenKind::l_brace:
      OpenBraces.push_back(Into.Braces.size());
      Into.Braces.emplace_back(Offset, Into.Text.size() - 1);
      break;
    case TokenKind::r_brace:
      if (!OpenBraces.empty())
        Into.Braces[OpenBraces.pop_back_val()].second = Offset;
      break;
    case TokenKind::lesslessless:
      // `operator<<<T>` is the only other way to come by this token.
      if (Into.Dialect.IsCuda && LastWord != "operator")
        add("<<<", nullptr, Verdict::Undecided);
      break;
    case TokenKind::raw_identifier:
      LastWord = Raw.word();
      identifier(LastWord);
      return;
    default:
      if (clang::tok::isStringLiteral(Raw.kind()))
        recountAfterLiteral();
      break;
    }
    LastWord = {};
  }

  void identifier(llvm::StringRef Name) {
    if (const Api *Row = findApi(Name)) {
      Into.PerThreadStream |= splitApiName(Name).PerThreadStream;
      add(Name, Row, Verdict::Undecided);
    } else if (Name == "import") {
      Into.ImportsModules |= Into.Dialect.IsCxx;
    } else if (!Name.starts_with("__")) {
      return;
    } else if (Name == LaunchConfiguration) {
      add(Name, nullptr,
          Previous == TokenKind::l_paren ? Verdict::Launch
                                         : Verdict::Generated);
    } else if (Name == StubLaunchHelper) {
      add(Name, nullptr, Verdict::Generated);
    } else if (Name == LanguageMarkName) {
      languageMark();
    }
  }

  void add(llvm::StringRef Spelling, const Api *Row, Verdict Is) {
    Candidate New;
    New.Offset = New.Begin = Offset;
    New.Spelling = Spelling;
    New.Row = Row;
    New.Where = Into.Lines.placeOf(Offset);
    New.OwnLine = New.Where.Line;
    New.FollowsMemberAccess =
        Previous == TokenKind::period || Previous == TokenKind::arrow;
    New.Is = Is;
    if (New.Where.File->isVendorHeader()) {
      New.Is = Verdict::InVendorHeader;
    } else if (Previous == TokenKind::coloncolon &&
               Into.Text.substr(Offset + Spelling.size())
                   .starts_with("(0, 0, 0, 0, 0, 0);}")) {
      // cudafe++ plants this in each template kernel, at the user's line.
      New.Is = Verdict::Generated;
    }
    Into.Candidates.push_back(std::move(New));
  }

  Unit &Into;
  RawLexer Raw;
  size_t Offset = 0;
  TokenKind Previous = TokenKind::unknown;
  llvm::StringRef LastWord;
  llvm::SmallVector<size_t> OpenBraces;
  unsigned SkippedLevels = 0;
  size_t SkippedFrom = 0;
  bool MiscountsRawStrings = false;
};

} // namespace

Unit lexUnit(llvm::StringRef Text, llvm::StringRef Path, Language Assumed) {
  Unit Result;
  Result.Text = Text;
  Result.Code = Text.str();
  Result.Dialect = std::move(Assumed);
  Result.Lines.start(Text, Path);
  CandidateLexer(Result).run();
  for (Candidate &Found : Result.Candidates) {
    const size_t Next = Result.skipSpace(Found.Offset + Found.Spelling.size());
    if (Result.Code[Next] == '(')
      Found.ArgumentsBegin = Next + 1;
  }
  return Result;
}

} // namespace gpuinstr
