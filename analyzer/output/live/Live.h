// A running program's figures, for a terminal and for Prometheus.
#ifndef GPUINSTR_ANALYZER_OUTPUT_LIVE_LIVE_H
#define GPUINSTR_ANALYZER_OUTPUT_LIVE_LIVE_H

#include "analysis/Pace.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

struct LiveReport {
  const Profile &Run;
  Pace Lately;
  std::vector<GpuState> Gpus;
};

/// Shows the first Top lines, or all of them if Top is 0.
void printScreen(const LiveReport &Content, size_t Top, llvm::raw_ostream &Out);
/// In Prometheus's text format, version 0.0.4.
void printPrometheus(const LiveReport &Content, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
