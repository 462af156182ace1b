// Chooses how many blocks count, and turns their counts into figures.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_FIGURES_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_FIGURES_H

#include "contract/Twins.h"

#include <map>

namespace gpuinstr::cuda {

struct ProbeFigure {
  std::string_view Unit;
  double Value = 0;
};
/// By the manifest's place, and by name. Place 0 is the whole kernel, which has
/// every figure.
using ProbeFigures =
    std::map<std::pair<uint32_t, std::string_view>, ProbeFigure>;

/// The shift that leaves from 64 to 128 blocks counting, or all of a small
/// grid.
uint32_t shiftFor(uint64_t Blocks);

/// The figures are scaled from the blocks that have counted to all Blocks.
ProbeFigures figuresFrom(const twins::Manifest &About, const uint64_t *Counts,
                         uint64_t Blocks);

} // namespace gpuinstr::cuda

#endif
