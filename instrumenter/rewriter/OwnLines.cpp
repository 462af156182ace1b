#include "rewriter/OwnLines.h"

#include "driver/Scratch.h"
#include "rewriter/Expansion.h"
#include "rewriter/RawLexer.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

using clang::tok::TokenKind;

struct SourceToken {
  size_t Offset;
  unsigned Line;
  TokenKind Kind;
  int Nesting;
  /// None unless it is an API's name, or with a null row starts a launch.
  std::optional<const Api *> Names;
};

/// A source file as it was written, with spaces for its directives.
struct WrittenFile {
  explicit WrittenFile(const SourceFile &File)
      // A #line directive can name anything, a pipe or a device too.
      : Text(llvm::sys::fs::is_regular_file(File.Path) ? readFile(File.Path)
                                                       : "") {
    const std::string Original = Text;
    RawLexer Raw(Original);
    unsigned Line = 1;
    bool InDirective = false;
    for (size_t Counted = 0; Raw.next(), Raw.kind() != TokenKind::eof;) {
      Line +=
          llvm::StringRef(Original).slice(Counted, Raw.offset()).count('\n');
      Counted = Raw.offset();
      if (Raw.startsLine())
        InDirective = Raw.kind() == TokenKind::hash;
      if (InDirective)
        std::replace_if(
            &Text[Raw.offset()], &Text[Raw.end()],
            [](char C) { return C != '\n'; }, ' ');
      else
        Tokens.push_back(
            {Raw.offset(), Line, Raw.kind(), Raw.nesting(), nameIn(Raw)});
    }
  }

  static std::optional<const Api *> nameIn(const RawLexer &Raw) {
    if (const Api *Row = Raw.isWord() ? findApi(Raw.word()) : nullptr)
      return Row;
    if (Raw.kind() == TokenKind::lesslessless)
      return nullptr;
    return std::nullopt;
  }

  /// The tokens that may have been moved up to Line, and those on it.
  llvm::ArrayRef<SourceToken> spanFrom(unsigned Line,
                                       bool JoinsStatements) const {
    const llvm::ArrayRef<SourceToken> Rest(
        &*llvm::partition_point(
            Tokens, [&](const SourceToken &T) { return T.Line < Line; }),
        Tokens.data() + Tokens.size());
    size_t Count = 0;
    for (int Depth = 0; Count < Rest.size(); ++Count) {
      const TokenKind Last = Count ? Rest[Count - 1].Kind : TokenKind::semi;
      const TokenKind Next = Rest[Count].Kind;
      const bool GoesOn =
          JoinsStatements
              ? !llvm::is_contained(
                    {TokenKind::semi, TokenKind::l_brace, TokenKind::r_brace},
                    Last)
              : Last == TokenKind::raw_identifier && Next == TokenKind::l_paren;
      if (Rest[Count].Line > Line && Depth == 0 && !GoesOn)
        break;
      if (Next == TokenKind::l_paren || Next == TokenKind::r_paren)
        Depth = std::max(Depth + Rest[Count].Nesting, 0);
    }
    return Rest.take_front(Count);
  }

  std::string Text;
  std::vector<SourceToken> Tokens;
};

/// Some lines of a file, with the candidates that the compiler has on them.
struct Span {
  Passage Written;
  std::vector<Candidate *> Candidates;
};

std::vector<unsigned> linesOf(const Api *Row, llvm::ArrayRef<Mention> Among) {
  std::vector<unsigned> Lines;
  for (const Mention &Next : Among)
    if (Next.Row == Row)
      Lines.push_back(Next.Line);
  return Lines;
}

/// Gives the candidates of each function the lines of its mentions, in order.
void assignLines(const Span &Lines, llvm::ArrayRef<Mention> Mentions) {
  llvm::MapVector<const Api *, std::vector<Candidate *>> ByRow;
  for (Candidate *Next : Lines.Candidates)
    ByRow[Next->Row].push_back(Next);
  for (const auto &[Row, Found] : ByRow) {
    const std::vector<unsigned> Own = linesOf(Row, Mentions);
    // A line that no candidate has may be in code that #if leaves out.
    const bool HasOtherLines =
        llvm::any_of(Own, [&, &Found = Found](unsigned Line) {
          return llvm::none_of(
              Found, [&](const Candidate *C) { return C->Where.Line == Line; });
        });
    for (const auto &[Index, Next] : llvm::enumerate(Found))
      if (Own.size() == Found.size())
        Next->OwnLine = Own[Index];
      else if (Next->Where.Line == Lines.Written.FirstLine)
        Next->IsLineInDoubt = HasOtherLines;
  }
}

/// False if a macro may have added, repeated or reordered calls.
bool isSettledBy(llvm::ArrayRef<Mention> Literal, const Span &Lines) {
  return Literal.size() == Lines.Candidates.size() &&
         llvm::all_of(llvm::zip(Literal, Lines.Candidates),
                      [&](const auto &Pair) {
                        const auto &[Written, Found] = Pair;
                        return Written.Row == Found->Row &&
                               (Written.Line == Found->Where.Line ||
                                linesOf(Written.Row, Literal).size() == 1);
                      });
}

/// Rest is one inclusion's candidates, in order. Adds what needs the macros.
void examine(const WrittenFile &File, llvm::ArrayRef<Candidate *> Rest,
             bool JoinsStatements, std::vector<Span> &Unsettled) {
  while (!Rest.empty()) {
    const unsigned First = Rest.front()->Where.Line;
    const auto Tokens = File.spanFrom(First, JoinsStatements);
    const unsigned Last = Tokens.empty() ? First : Tokens.back().Line;
    Span Lines{{First, {}}, Rest.take_while([&](const Candidate *C) {
                 return C->Where.Line >= First && C->Where.Line <= Last;
               })};
    Rest = Rest.drop_front(Lines.Candidates.size());
    if (Last == First)
      continue;
    std::vector<Mention> Literal;
    for (const SourceToken &Next : Tokens)
      if (Next.Names)
        Literal.push_back({*Next.Names, Next.Line});
    assignLines(Lines, Literal);
    if (isSettledBy(Literal, Lines))
      continue;
    const size_t Begin = Tokens.front().Offset;
    const size_t End = &Tokens.back() == &File.Tokens.back()
                           ? File.Text.size()
                           : Tokens.end()->Offset;
    Lines.Written = {Tokens.front().Line, File.Text.substr(Begin, End - Begin)};
    Unsettled.push_back(std::move(Lines));
  }
}

} // namespace

void findOwnLines(Unit &Parsed, const Command &MacroCommand) {
  llvm::MapVector<const SourceFile *, std::vector<Candidate *>> ByFile;
  for (Candidate &C : Parsed.Candidates)
    if (!llvm::is_contained(
            {Verdict::InVendorHeader, Verdict::Generated, Verdict::InPragma},
            C.Is))
      ByFile[C.Where.File].push_back(&C);
  std::vector<Span> Unsettled;
  for (const auto &[File, Candidates] : ByFile)
    if (!File->IsSystemHeader &&
        !llvm::all_of(Candidates, [](const Candidate *C) {
          return C->Is == Verdict::Uncompiled;
        }))
      examine(WrittenFile(*File), Candidates, Parsed.Dialect.IsFromNvcc,
              Unsettled);
  if (Unsettled.empty())
    return;
  std::vector<Passage> Passages;
  Passages.reserve(Unsettled.size());
  for (const Span &Next : Unsettled)
    Passages.push_back(Next.Written);
  const auto Expanded = expandPassages(Passages, MacroCommand);
  for (const auto &[Index, Next] : llvm::enumerate(Unsettled)) {
    for (Candidate *C : Next.Candidates) {
      C->OwnLine = C->Where.Line;
      C->IsLineInDoubt = !Expanded && C->Where.Line == Next.Written.FirstLine;
    }
    if (Expanded)
      assignLines(Next, (*Expanded)[Index]);
  }
}

} // namespace gpuinstr
