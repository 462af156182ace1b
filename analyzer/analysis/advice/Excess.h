// Finds the lines of a kernel that make more memory transactions than their
// data needs.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EXCESS_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_EXCESS_H

#include "analysis/advice/Adviser.h"

namespace gpuinstr {

struct Excess {
  /// Null for code without -lineinfo.
  const Location *Line;
  /// The actual and the ideal number of transactions per launch.
  double Made;
  double Ideal;
  double SavingNs;
};

/// Returns the lines at which the counter Made is about twice the counter Ideal
/// or more, if the saving is worth a change. CyclesEach is the cost of one
/// transaction.
std::vector<Excess> findExcess(const Adviser &Advice, const KernelRow &Kernel,
                               std::string_view Made, std::string_view Ideal,
                               double CyclesEach);

} // namespace gpuinstr

#endif
