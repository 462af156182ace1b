#include "twins/Alignments.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Statement;

Alignment reduced(uint64_t Modulus, uint64_t Value) {
  Modulus = std::gcd(Modulus, Alignment::Largest);
  return {Modulus, Value % Modulus};
}

Alignment sum(Alignment A, Alignment B) {
  return reduced(std::min(A.Modulus, B.Modulus), A.Remainder + B.Remainder);
}

Alignment product(Alignment A, Alignment B) {
  return reduced(
      std::gcd(A.Modulus * B.Modulus,
               std::gcd(A.Modulus * B.Remainder, B.Modulus * A.Remainder)),
      A.Remainder * B.Remainder);
}

Alignment either(Alignment A, Alignment B) {
  return reduced(
      std::gcd(std::min(A.Modulus, B.Modulus), A.Remainder ^ B.Remainder),
      A.Remainder);
}

/// The low bits that are known to be 0 in one operand are 0 in the result.
Alignment bitsInBoth(Alignment A, Alignment B) {
  return reduced(std::max({std::min(A.Modulus, B.Modulus),
                           std::gcd(A.Modulus, A.Remainder),
                           std::gcd(B.Modulus, B.Remainder)}),
                 A.Remainder & B.Remainder);
}

} // namespace

llvm::SmallVector<StringRef, 4> resultsOf(const Statement &Own) {
  if (Own.Operands.empty() || Own.Operands[0].starts_with("["))
    return {};
  return ptx::splitAtCommas(Own.Operands[0].trim("{}()"));
}

Alignments::Alignments(const ptx::Function &Of, const ptx::Registers &Declared)
    : Declared(Declared) {
  for (const Statement &Next : Of.Body)
    for (const StringRef Result : resultsOf(Next))
      if (Declared.contains(Result))
        Assigned.try_emplace(Result);
  // A loop feeds its registers back, so this goes on until nothing changes.
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (const Statement &Next : Of.Body)
      if (const std::optional<Alignment> Value = resultOf(Next))
        for (const StringRef Result : resultsOf(Next))
          HasChanged |= Declared.contains(Result) && assign(Result, *Value);
}

bool Alignments::assign(StringRef Register, Alignment Value) {
  std::optional<Alignment> &Known = Assigned[Register];
  const uint64_t Before = Known ? Known->Modulus : 0;
  Known = Known ? either(*Known, Value) : Value;
  return Known->Modulus != Before;
}

std::optional<Alignment> Alignments::soFar(StringRef Operand) const {
  if (const auto Known = Assigned.find(Operand); Known != Assigned.end())
    return Known->second;
  if (Declared.contains(Operand) || Operand.starts_with("{"))
    return Alignment();
  return reduced(Alignment::Largest, ptx::integerIn(Operand).value_or(0));
}

std::optional<Alignment> Alignments::resultOf(const Statement &Own) const {
  const StringRef Operation = Own.operation();
  const bool IsOnIntegers = llvm::none_of(
      Own.Parts, [](StringRef Part) { return Part.contains('f'); });
  if (Own.Operands.size() < 2 || Own.Operands[0].starts_with("{") ||
      !IsOnIntegers || Own.has("hi") || Own.has("sat") ||
      !llvm::is_contained({"mov", "cvt", "add", "sub", "mul", "mad", "shl",
                           "and", "or", "xor", "selp"},
                          Operation))
    return Alignment();
  std::array<Alignment, 3> In;
  for (auto [Value, Operand] : llvm::zip(In, llvm::drop_begin(Own.Operands))) {
    const std::optional<Alignment> Known = soFar(Operand);
    if (!Known)
      return std::nullopt;
    Value = *Known;
  }
  const auto [A, B, C] = In;
  const uint64_t Common = std::min(A.Modulus, B.Modulus);
  if (Operation == "mov" || Operation == "cvt")
    return A;
  if (Operation == "add")
    return sum(A, B);
  if (Operation == "sub")
    return reduced(Common, A.Remainder - B.Remainder);
  if (Operation == "mul" || Operation == "mad")
    return Operation == "mul" ? product(A, B) : sum(product(A, B), C);
  if (Operation == "and")
    return bitsInBoth(A, B);
  if (Operation == "or" || Operation == "xor")
    return reduced(Common, Operation == "or" ? A.Remainder | B.Remainder
                                             : A.Remainder ^ B.Remainder);
  if (Operation == "selp")
    return either(A, B);
  const std::optional<int64_t> Shift = ptx::integerIn(Own.Operands.back());
  return Shift ? product(A, reduced(0, uint64_t{1}
                                           << std::min<uint64_t>(*Shift, 4)))
               : reduced(std::gcd(A.Modulus, A.Remainder), 0);
}

} // namespace gpuinstr::twins
