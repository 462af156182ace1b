// The figures that follow from how often an instruction runs.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_ARITHMETIC_H
#define GPUINSTR_INSTRUMENTER_TWINS_ARITHMETIC_H

#include "twins/Figures.h"

namespace gpuinstr::twins {

/// The counters of a stretch of code without branches: the warps that ran it,
/// and their active lanes.
struct Passages {
  uint32_t Warps;
  uint32_t Lanes;
};

void addInstruction(const ptx::Statement &Instruction, Passages Ran,
                    FigureTable &Into);

} // namespace gpuinstr::twins

#endif
