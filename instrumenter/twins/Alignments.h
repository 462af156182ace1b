// Finds the low bits of registers that are the same whatever the inputs.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_ALIGNMENTS_H
#define GPUINSTR_INSTRUMENTER_TWINS_ALIGNMENTS_H

#include "ptx/Operands.h"

namespace gpuinstr::twins {

/// A value is Remainder more than a multiple of Modulus, a power of two.
struct Alignment {
  static constexpr uint64_t Largest = 16;

  uint64_t Modulus = 1;
  uint64_t Remainder = 0;
};

class Alignments {
public:
  Alignments(const ptx::Function &Of, const ptx::Registers &Declared);

  /// A variable is taken to lie at a multiple of the largest modulus.
  Alignment of(llvm::StringRef Operand) const {
    return soFar(Operand).value_or(Alignment());
  }

private:
  /// Empty for a register none of whose assignments has been followed yet.
  std::optional<Alignment> soFar(llvm::StringRef Operand) const;
  std::optional<Alignment> resultOf(const ptx::Statement &Instruction) const;
  /// Returns whether less is now known of the register.
  bool assign(llvm::StringRef Register, Alignment Value);

  const ptx::Registers &Declared;
  llvm::StringMap<std::optional<Alignment>> Assigned;
};

/// The registers that an instruction writes.
llvm::SmallVector<llvm::StringRef, 4>
resultsOf(const ptx::Statement &Instruction);

} // namespace gpuinstr::twins

#endif
