#ifndef GPUINSTR_INSTRUMENTER_REWRITER_RAWLEXER_H
#define GPUINSTR_INSTRUMENTER_REWRITER_RAWLEXER_H

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

namespace gpuinstr {

/// Clang's lexer over text that a zero byte follows, with no preprocessor.
class RawLexer {
public:
  explicit RawLexer(llvm::StringRef Text)
      : Raw(clang::SourceLocation(), Options, Text.begin(), Text.begin(),
            Text.end()) {}

  void next() { Raw.LexFromRawLexer(Token); }
  void seek(size_t Offset) { Raw.seek(Offset, false); }

  clang::tok::TokenKind kind() const { return Token.getKind(); }
  bool startsLine() const { return Token.isAtStartOfLine(); }
  size_t offset() { return Raw.getCurrentBufferOffset() - Token.getLength(); }
  size_t end() { return Raw.getCurrentBufferOffset(); }
  llvm::StringRef word() const { return Token.getRawIdentifier(); }
  bool isWord() const { return kind() == clang::tok::raw_identifier; }
  /// 1 for an opening bracket of any kind, and -1 for a closing one.
  int nesting() const {
    using namespace clang::tok;
    return Token.isOneOf(l_paren, l_square, l_brace) -
           Token.isOneOf(r_paren, r_square, r_brace);
  }

private:
  /// One dialect lexes them all: it only has to find names, braces and
  /// literals.
  static clang::LangOptions anyDialect() {
    clang::LangOptions Any;
    Any.CPlusPlus = Any.CPlusPlus11 = Any.CPlusPlus14 = true;
    Any.LineComment = Any.RawStringLiterals = Any.Digraphs = true;
    Any.DollarIdents = Any.CUDA = true;
    return Any;
  }

  const clang::LangOptions Options = anyDialect();
  clang::Lexer Raw;
  clang::Token Token;
};

} // namespace gpuinstr

#endif
