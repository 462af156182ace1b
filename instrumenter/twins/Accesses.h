// Says what each instruction of a function asks of memory.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_ACCESSES_H
#define GPUINSTR_INSTRUMENTER_TWINS_ACCESSES_H

#include "ptx/Operands.h"

namespace gpuinstr::twins {

struct Access {
  enum class Kind : uint8_t { Load, Store, Atomic };
  enum class Space : uint8_t { Global, Shared, Local, Generic };

  Kind Is;
  Space In;
  ptx::Address At;
  /// Those of one lane: a power of two.
  unsigned Bytes;
  /// In a matrix instruction, the first lanes each give the address of a row.
  unsigned MatrixRows = 0;
};

using Accesses = llvm::SmallVector<Access, 2>;

Accesses accessesOf(const ptx::Statement &Instruction);

/// Whether it uses memory at addresses that PTX does not show.
bool hasHiddenAccess(const ptx::Statement &Instruction);

/// Whether a block could use it to see another block's progress.
bool mayPoll(const ptx::Statement &Instruction);

} // namespace gpuinstr::twins

#endif
