// Hardware counters, for a terminal.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_COUNTERTEXT_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_COUNTERTEXT_H

#include "analysis/Kernels.h"
#include "output/Labels.h"
#include "output/Report.h"

namespace gpuinstr {

std::string counterText(double Value, const std::string &Unit);
/// "memory-bound, at 85% of device memory's bandwidth".
std::string boundText(const Bound &Busiest);
/// Says how kernel probes have counted; empty for the hardware's counters.
std::string sourceText(const CounterSet &Counted);
/// Returns the counters to list for a whole kernel. Those that only serve the
/// per-line figures, such as samples and stalls, are left out.
std::vector<std::pair<std::string, CounterValues>>
kernelCounters(const Counters &Counted);

/// The columns shown for a line of device code. deviceLineFigures returns its
/// values in this order.
constexpr std::array<const char *, 11> DeviceLineTitles = {
    "samples", "runs",   "instr",   "ops",   "active", "taken",
    "loads",   "stores", "sectors", "banks", "local"};
std::vector<std::string> deviceLineFigures(const CounterSet &Counted,
                                           const Counters::Sums &Line);
/// Explains those columns, for the kinds of kernel that the run has counted.
std::string deviceLineLegend(const Profile &Run);

void printCounters(const Report &Content, const Labels &Words,
                   llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
