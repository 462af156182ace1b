// The start of a twin, where each block learns what it has to do.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_PROLOGUE_H
#define GPUINSTR_INSTRUMENTER_TWINS_PROLOGUE_H

#include "twins/WarpCode.h"

namespace gpuinstr::twins {

/// See contract/Twins.h.
constexpr llvm::StringLiteral AddedParameters =
    ".param .u64 gpuinstr_table, .param .u64 gpuinstr_results, .param .u32 "
    "gpuinstr_shift";
constexpr llvm::StringLiteral PlainLabel = "$gpuinstr_plain";

/// A block that is to count goes on after it, and any other to PlainLabel.
void writePrologue(uint32_t Counters, WarpCode &Code, llvm::raw_ostream &Out);

} // namespace gpuinstr::twins

#endif
