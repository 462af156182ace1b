// An OpenCL source after preprocessing. It has no macros of the user's, so
// every expression in it can be wrapped.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_UNIT_H
#define GPUINSTR_INSTRUMENTER_OPENCL_UNIT_H

#include "contract/OpenCLTwins.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace gpuinstr::opencl {

struct Token {
  uint32_t Begin;
  uint32_t End;
  Place From;
};

struct Unit {
  /// Some space follows every token.
  std::string Text;
  /// Pragmas are in the text, but have no tokens.
  std::vector<Token> Tokens;
  std::vector<SourceFile> Files;
  std::vector<std::string> ClangFlags;
  /// For the device's compiler.
  std::string Options;

  auto fields() { return std::tie(Text, Tokens, Files, ClangFlags, Options); }

  /// The index of the token that holds this offset, or of the next one.
  size_t tokenAt(size_t Offset) const {
    return llvm::partition_point(
               Tokens, [&](const Token &Own) { return Own.End <= Offset; }) -
           Tokens.begin();
  }
  llvm::StringRef spelling(size_t Index) const {
    return Index < Tokens.size() ? llvm::StringRef(Text).slice(
                                       Tokens[Index].Begin, Tokens[Index].End)
                                 : "";
  }
};

/// The indices of a first and a last token.
struct Span {
  size_t First;
  size_t Last;
};

} // namespace gpuinstr::opencl

#endif
