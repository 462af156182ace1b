// Finds the lines of a kernel that ask more of memory than their data needs.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EXCESS_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EXCESS_H

#include "analysis/advice/Adviser.h"

namespace gpuinstr {

struct Excess {
  /// Null for code without -lineinfo.
  const Location *Line;
  /// For each launch.
  double Made;
  double Ideal;
  double SavingNs;
};

/// Those that make at least twice the ideal number, and are worth changing.
std::vector<Excess> findExcess(const Adviser &Given, const KernelRow &Kernel,
                               std::string_view Made, std::string_view Ideal,
                               double CyclesEach);

} // namespace gpuinstr

#endif
