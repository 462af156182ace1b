#include "ptx/Operands.h"

namespace gpuinstr::ptx {

using llvm::StringRef;

std::optional<int64_t> integerIn(StringRef Operand) {
  Operand = Operand.trim();
  Operand.consume_back("U");
  const bool IsNegative = Operand.consume_front("-");
  uint64_t Value = 0;
  if (Operand.ltrim().getAsInteger(0, Value))
    return std::nullopt;
  return static_cast<int64_t>(IsNegative ? -Value : Value);
}

unsigned bytesOfType(StringRef Type) {
  const unsigned Count = Type.consume_back("x2") ? 2 : 1;
  unsigned Bits = 0;
  if (Type.empty() || !StringRef("bsuf").contains(Type.front()) ||
      Type.ltrim("bsuf").getAsInteger(10, Bits) || Bits > 128)
    return 0;
  return Bits / 8 * Count;
}

std::optional<Address> addressIn(StringRef Operand) {
  Operand.consume_back(".unified");
  if (!Operand.consume_front("[") || !Operand.consume_back("]") ||
      Operand.contains(','))
    return std::nullopt;
  if (const std::optional<int64_t> Number = integerIn(Operand))
    return Address{"", *Number};
  const StringRef Base = Operand.take_front(Operand.find_first_of("+-"));
  StringRef Rest = Operand.substr(Base.size());
  Rest.consume_front("+");
  const std::optional<int64_t> Offset = Rest.empty() ? 0 : integerIn(Rest);
  if (!Offset)
    return std::nullopt;
  return Address{Base.trim(), *Offset};
}

Registers::Registers(const Function &Of) {
  for (const Statement &Next : Of.Body) {
    if (Next.Is != Statement::Kind::Directive || !Next.Text.starts_with(".reg"))
      continue;
    for (const StringRef Piece : splitAtCommas(Next.Text.drop_back())) {
      const auto [Declared, Count] = Piece.split('<');
      const StringRef Name = Declared.rtrim();
      (Count.empty() ? Names : Stems)
          .insert(Name.substr(Name.find_last_of(" \t\n") + 1));
    }
  }
}

bool Registers::contains(StringRef Name) const {
  return Name.starts_with("%") || Names.contains(Name) ||
         Stems.contains(Name.rtrim("0123456789"));
}

StringRef calleeOf(const Statement &Call) {
  for (const StringRef Operand : Call.Operands)
    if (!Operand.starts_with("("))
      return Operand;
  return "";
}

} // namespace gpuinstr::ptx
