#include "cuda/twins/Figures.h"

#include "contract/Metrics.h"

namespace gpuinstr::cuda {

uint32_t shiftFor(uint64_t Blocks) {
  constexpr uint64_t FewestBlocks = 64;
  // The hash that chooses the blocks has this many bits.
  constexpr uint32_t LargestShift = 24;
  uint32_t Shift = 0;
  while (Shift < LargestShift && Blocks >> (Shift + 1) >= FewestBlocks)
    ++Shift;
  return Shift;
}

ProbeFigures figuresFrom(const twins::Manifest &About, const uint64_t *Counts,
                         uint64_t Blocks) {
  ProbeFigures All;
  const auto Add = [&](const metrics::ProbeFigure &Own, uint32_t Place,
                       double Value) {
    ProbeFigure &Sum = All[{Place, Own.Name}];
    Sum = {Own.Unit, Sum.Value + Value};
    if (!Own.PartOf.empty())
      All[{Place, Own.PartOf}].Value += Value;
  };
  for (const metrics::ProbeFigure &Own : metrics::ProbeFigures)
    Add(Own, 0, 0);
  const double Scale = static_cast<double>(Blocks) /
                       static_cast<double>(Counts[twins::SampledBlocks]);
  for (const twins::Manifest::Term &Next : About.Terms) {
    const auto *Own =
        metrics::find(metrics::ProbeFigures, About.Texts[Next.Figure]);
    const double Value =
        Scale * static_cast<double>(Counts[Next.Counter]) * Next.Factor;
    if (!Own || !Counts[Next.Counter])
      continue;
    Add(*Own, 0, Value);
    if (Next.Where)
      Add(*Own, Next.Where, Value);
  }
  return All;
}

} // namespace gpuinstr::cuda
