// Most of a unit's parse would go to prototypes that nothing uses: the C
// library's mathematics, CUDA's intrinsics. This finds them by their tokens.
// Whatever it does not recognise as one function's declaration is kept.
#include "rewriter/Prune.h"

#include "rewriter/RawLexer.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

using clang::tok::TokenKind;

/// One declaration at namespace scope.
struct Piece {
  size_t Begin = 0;
  size_t End = 0;
  /// Its range of the unit's words.
  size_t FirstWord = 0;
  size_t EndWord = 0;
  /// Empty unless it declares this one function and nothing else.
  llvm::StringRef Name;
};

class Splitter {
public:
  explicit Splitter(llvm::StringRef Code) : Tokens(Code) {}

  void run() {
    for (Tokens.next(); Tokens.kind() != TokenKind::eof; Tokens.next()) {
      if (Open.Tokens++ == 0)
        Open.Begin = Tokens.offset();
      // `int (*Handler)(int)` has no name before its first bracket.
      Open.IsUnclear |= Depth == 1 && Previous == TokenKind::l_paren &&
                        Tokens.kind() == TokenKind::star;
      if (Tokens.kind() == TokenKind::raw_identifier)
        word();
      else
        punctuation();
      BeforePrevious = std::exchange(Previous, Tokens.kind());
    }
    close({});
  }

  std::vector<Piece> Pieces;
  std::vector<llvm::StringRef> Words;

private:
  void word() {
    Words.push_back(Tokens.word());
    if (Depth)
      return;
    Open.IsNamespace |= Words.back() == "namespace";
    Open.IsUsing |= Words.back() == "using";
    Open.IsUnclear |= Words.back() == "operator" || Words.back() == "try" ||
                      Words.back() == "typedef";
  }

  void punctuation() {
    switch (Tokens.kind()) {
    case TokenKind::l_paren:
      if (!Depth)
        considerName();
      [[fallthrough]];
    case TokenKind::l_square:
      ++Depth;
      return;
    case TokenKind::r_paren:
    case TokenKind::r_square:
      Depth -= Depth > 0;
      return;
    case TokenKind::l_brace:
      if (!Depth && (Open.IsNamespace || Previous == TokenKind::string_literal))
        return close({});
      Open.IsUnclear |= !Depth++ && Open.Name.empty();
      return;
    case TokenKind::r_brace:
      if (!Depth || (Depth == 1 && !Open.Name.empty()))
        close(Open.Name);
      Depth -= Depth > 0;
      return;
    default:
      if (!Depth)
        outsideBrackets();
    }
  }

  void outsideBrackets() {
    switch (Tokens.kind()) {
    case TokenKind::semi:
      return close(Open.IsUsing && !Open.IsNamespace &&
                           Previous == TokenKind::raw_identifier
                       ? Words.back()
                       : Open.Name);
    case TokenKind::less:
      ++Open.Angles;
      return;
    case TokenKind::greatergreater:
      --Open.Angles;
      [[fallthrough]];
    case TokenKind::greater:
      --Open.Angles;
      return;
    case TokenKind::comma:
    case TokenKind::equal:
    case TokenKind::colon:
      Open.IsUnclear |= Open.Angles <= 0;
      return;
    default:
      return;
    }
  }

  void considerName() {
    if (!Open.Name.empty() || Open.Angles ||
        Previous != TokenKind::raw_identifier ||
        Words.back() == "__attribute__")
      return;
    Open.Name = Words.back();
    // A member's definition, or what follows a constructor's initialisers.
    Open.IsUnclear |=
        Open.Tokens < 3 || BeforePrevious == TokenKind::coloncolon;
    Open.IsUnclear |= llvm::is_contained({"alignas", "_Alignas", "_Atomic",
                                          "decltype", "__decltype", "typeof",
                                          "__typeof", "__typeof__", "requires"},
                                         Open.Name);
  }

  void close(llvm::StringRef Name) {
    Pieces.push_back({Open.Begin, Tokens.offset() + 1,
                      Pieces.empty() ? 0 : Pieces.back().EndWord, Words.size(),
                      Open.IsUnclear ? "" : Name});
    Open = {};
  }

  struct OpenPiece {
    size_t Begin = 0;
    size_t Tokens = 0;
    int Angles = 0;
    llvm::StringRef Name;
    bool IsNamespace = false;
    bool IsUsing = false;
    bool IsUnclear = false;
  };

  RawLexer Tokens;
  OpenPiece Open;
  unsigned Depth = 0;
  TokenKind Previous = TokenKind::unknown;
  TokenKind BeforePrevious = TokenKind::unknown;
};

} // namespace

std::string withoutUnusedFunctions(const Unit &Lexed) {
  Splitter Split(Lexed.Code);
  Split.run();
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<const Piece *, 2>> Unused;
  std::vector<const Piece *> Kept;
  for (const Piece &Next : Split.Pieces) {
    // The language itself calls these, for loops and structured bindings.
    if (llvm::is_contained({"", "begin", "end", "get"}, Next.Name) ||
        !Lexed.candidatesIn(Next.Begin, Next.End).empty())
      Kept.push_back(&Next);
    else
      Unused[Next.Name].push_back(&Next);
  }
  while (!Kept.empty()) {
    const Piece &User = *Kept.back();
    Kept.pop_back();
    for (size_t I = User.FirstWord; I < User.EndWord; ++I)
      if (const auto Used = Unused.find(Split.Words[I]); Used != Unused.end()) {
        llvm::append_range(Kept, Used->second);
        Unused.erase(Used);
      }
  }
  std::string Code = Lexed.Code;
  for (const auto &[Name, Pieces] : Unused)
    for (const Piece *Next : Pieces)
      std::fill(&Code[Next->Begin], &Code[Next->End], ' ');
  return Code;
}

} // namespace gpuinstr
