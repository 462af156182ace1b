// Reads the operands and the types of PTX instructions.
#ifndef GPUINSTR_INSTRUMENTER_PTX_OPERANDS_H
#define GPUINSTR_INSTRUMENTER_PTX_OPERANDS_H

#include "ptx/Module.h"

#include "llvm/ADT/StringSet.h"

namespace gpuinstr::ptx {

std::optional<int64_t> integerIn(llvm::StringRef Operand);

/// The bytes of a type such as f32 or bf16x2; 0 for any other word.
unsigned bytesOfType(llvm::StringRef Type);

struct Address {
  /// A register or a variable; empty if the address is a number.
  llvm::StringRef Base;
  int64_t Offset = 0;
};
/// Reads an operand such as [%rd1+8].
std::optional<Address> addressIn(llvm::StringRef Operand);

/// Tells a function's registers from variables. Those of inline assembly need
/// not start with a percent sign.
class Registers {
public:
  explicit Registers(const Function &Of);
  bool contains(llvm::StringRef Name) const;

private:
  llvm::StringSet<> Names;
  /// The r of r<8>, which declares r0 to r7.
  llvm::StringSet<> Stems;
};

/// The function that a call names; a register if the call is indirect.
llvm::StringRef calleeOf(const Statement &Call);

} // namespace gpuinstr::ptx

#endif
