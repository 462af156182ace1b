#include "analysis/advice/Excess.h"

#include "analysis/Kernels.h"

namespace gpuinstr {

std::vector<Excess> findExcess(const Adviser &Advice, const KernelRow &Kernel,
                               std::string_view Made, std::string_view Ideal,
                               double CyclesEach) {
  const Counters &Counted = Kernel.Sum.Counted;
  std::vector<Excess> Found;
  for (const Location *Place : linesInOrder(Counted)) {
    const Counters::Sums &Line = Counted.Lines.at(Place);
    Found.push_back(
        {Place, Counted.mean(Line, Made), Counted.mean(Line, Ideal), 0});
  }
  if (Found.empty())
    Found.push_back({nullptr, Counted.mean(Made).value_or(0),
                     Counted.mean(Ideal).value_or(0), 0});
  // Ignore a small excess: an access that is merely misaligned already costs a
  // quarter more than the ideal.
  llvm::erase_if(Found, [](const Excess &E) {
    return E.Ideal <= 0 || E.Made < 1.9 * E.Ideal;
  });
  double All = 0;
  for (const Excess &Access : Found)
    All += Access.Made - Access.Ideal;
  const double SavingNs = Kernel.savingOfCycles(All * CyclesEach);
  if (!Advice.isWorthReporting(SavingNs, Kernel))
    return {};
  for (Excess &Access : Found)
    Access.SavingNs = SavingNs * (Access.Made - Access.Ideal) / All;
  const double Least = SavingNs / static_cast<double>(Found.size()) / 2;
  llvm::erase_if(Found, [&](const Excess &E) { return E.SavingNs < Least; });
  return Found;
}

} // namespace gpuinstr
