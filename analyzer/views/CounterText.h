// Hardware counters, for a terminal.
#ifndef GPUINSTR_ANALYZER_VIEWS_COUNTERTEXT_H
#define GPUINSTR_ANALYZER_VIEWS_COUNTERTEXT_H

#include "model/Kernels.h"
#include "views/Labels.h"
#include "views/Report.h"

namespace gpuinstr {

/// Different kernels' counters make no sense together.
inline bool showsCounters(const Row &Next) {
  return Next.Of.Kind == GPUINSTR_KIND_KERNEL && !Next.Of.Name.empty() &&
         !Next.Sum.Counted.Whole.empty();
}

std::string counterText(double Value, const std::string &Unit);
/// "memory-bound, at 85% of device memory's bandwidth".
std::string boundText(const Bound &Busiest);
/// The counters of the whole kernel, but for those that its lines add up to.
std::vector<std::pair<std::string, CounterValues>>
kernelCounters(const Counters &Counted);

/// What is said of a line of device code, in the order of DeviceLineTitles.
constexpr std::array<const char *, 6> DeviceLineTitles = {
    "samples", "instr", "active", "sectors", "banks", "local"};
std::vector<std::string> deviceLineFigures(const Counters &Counted,
                                           const Counters::Sums &Line);
extern const char *const DeviceLineLegend;

void printCounters(const Report &Content, const Labels &Words,
                   llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
