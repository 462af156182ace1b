// The probes that work out, from a warp's addresses, what an access costs.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_ACCESSPROBES_H
#define GPUINSTR_INSTRUMENTER_TWINS_ACCESSPROBES_H

#include "twins/Accesses.h"
#include "twins/WarpCode.h"

namespace gpuinstr::twins {

/// Declares the registers in which this many accesses wait for their probes.
void declareHeldAccesses(size_t Count, WarpCode &Code);
/// Goes before the instruction, and keeps its address and Guard under Number.
void holdAccess(const Access &Own, llvm::StringRef Guard, size_t Number,
                const ptx::Registers &Declared, WarpCode &Code);
/// Goes anywhere later in the stretch. Warps is the counter of those that reach
/// it.
void probeAccess(const Access &Own, bool IsGuarded, size_t Number,
                 uint32_t Warps, WarpCode &Code);

} // namespace gpuinstr::twins

#endif
