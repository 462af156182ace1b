// Step one: a pass of Clang's raw lexer, which most units never get beyond.
#include "driver/RewriterProtocol.h"
#include "gpuinstr/ApiName.h"
#include "rewriter/RawLexer.h"
#include "rewriter/Unit.h"

namespace gpuinstr {
namespace {

using clang::tok::TokenKind;

/// Mark is "(__cplusplus, __STDC_VERSION__, __STRICT_ANSI__, __CUDA__)", with
/// those that are defined replaced.
Language languageFrom(llvm::StringRef Mark) {
  llvm::SmallVector<llvm::StringRef, 4> Fields;
  Mark.split(Fields, ',');
  Fields.resize(4);
  const auto Number = [&](size_t Index) {
    unsigned long Value = 0;
    llvm::StringRef Field = Fields[Index].ltrim("( \t\r\n");
    return Field.consumeInteger(10, Value) ? 0 : Value;
  };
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
    Into.Lines.addDirective(Line, End + 1);
    // Clang needs none of them but its own pragmas, and -g3 leaves #defines.
    if (!Line.starts_with("#pragma clang force_cuda"))
      std::fill_n(&Into.Code[Offset], Line.size(), ' ');
    Raw.seek(End);
    next();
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
    case TokenKind::semi:
      if (OpenBraces.empty())
        LastDeclarationEnd = Offset + 1;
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
      break;
    }
    LastWord = {};
  }

  void identifier(llvm::StringRef Name) {
    if (const Api *Row = findApi(Name)) {
      Into.PerThreadStream |= splitApiName(Name).PerThreadStream;
      add(Name, Row, Verdict::Undecided);
    } else if (!Name.starts_with("__")) {
      return;
    } else if (Name == "__cudaPushCallConfiguration") {
      add(Name, nullptr,
          Previous == TokenKind::l_paren ? Verdict::Launch
                                         : Verdict::Generated);
    } else if (Name == "__cudaLaunchKernel_helper" ||
               Name == "__cudaRegisterFunction") {
      add(Name, nullptr, Verdict::Generated);
    } else if (Name == LanguageMarkName && Into.LanguageMark.second == 0) {
      const size_t End = Into.Text.find(')', Offset) + 1;
      Into.LanguageMark = {Offset, End};
      Into.Dialect = languageFrom(Into.Text.slice(Offset + Name.size(), End));
      std::fill(&Into.Code[Offset], &Into.Code[End], ' ');
    }
  }

  void add(llvm::StringRef Spelling, const Api *Row, Verdict Is) {
    Candidate New;
    New.Offset = New.Begin = Offset;
    New.Spelling = Spelling;
    New.Row = Row;
    New.Where = Into.Lines.placeOf(Offset);
    New.FollowsMemberAccess =
        Previous == TokenKind::period || Previous == TokenKind::arrow;
    New.Is = Is;
    if (New.Where.File->isVendorHeader()) {
      New.Is = Verdict::InVendorHeader;
    } else if (New.Where.File->isLaunchStub()) {
      New.Is = Spelling == "__cudaRegisterFunction" ? Verdict::Registration
                                                    : Verdict::StubLaunch;
      if (Into.StubsBegin == 0)
        Into.StubsBegin = LastDeclarationEnd;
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
  size_t LastDeclarationEnd = 0;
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
