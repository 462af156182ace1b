#include "rewriter/Unit.h"

#include "rewriter/RawLexer.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

constexpr size_t LongestExpression = 1 << 14;

bool Declaration::fitsRow() const {
  constexpr size_t QueryParameters = 5;
  return Row->isCorrectedQuery() ? Parameters.size() == QueryParameters
                                 : Parameters.size() >= Row->parametersNeeded();
}

llvm::MutableArrayRef<Candidate> Unit::candidatesIn(size_t Begin, size_t End) {
  const auto FirstFrom = [&](size_t Offset) {
    return llvm::partition_point(
               Candidates,
               [&](const Candidate &C) { return C.Offset < Offset; }) -
           Candidates.begin();
  };
  const size_t First = FirstFrom(Begin);
  return llvm::MutableArrayRef(Candidates)
      .slice(First, FirstFrom(std::max(Begin, End)) - First);
}

const Declaration *Unit::launchDeclaration() const {
  for (const auto &[Spelling, Function] : Declarations)
    if (Function.Row->Name == "cudaLaunchKernel")
      return &Function;
  return nullptr;
}

bool Unit::declares(llvm::StringRef Spelling) const {
  return Declarations.count(Spelling) ||
         llvm::any_of(Overloads, [&](const Overload &Form) {
           return Form.Spelling == Spelling;
         });
}

size_t Unit::endOfNextBlock(size_t From) const {
  const auto Next = llvm::partition_point(
      Braces, [&](const auto &Pair) { return Pair.first < From; });
  return Next == Braces.end() ? Code.size() : Next->second + 1;
}

size_t Unit::skipSpace(size_t From) const {
  return std::min(Code.find_first_not_of(" \t\r\n\f\v", From), Code.size());
}

size_t Unit::endOfExpression(size_t From) const {
  const std::string Rest = Code.substr(From, LongestExpression);
  RawLexer Tokens(Rest);
  int Depth = 0;
  for (Tokens.next(); Tokens.kind() != clang::tok::eof; Tokens.next()) {
    Depth += Tokens.nesting();
    if (Depth < 0 || (Depth == 0 && Tokens.kind() == clang::tok::semi))
      break;
  }
  return From + Tokens.offset();
}

bool needsParsing(const Unit &Lexed) {
  return Lexed.UsedByObject || Lexed.StubsBegin ||
         llvm::any_of(Lexed.Candidates, [](const Candidate &C) {
           return C.Is != Verdict::InVendorHeader && C.Is != Verdict::Generated;
         });
}

} // namespace gpuinstr
