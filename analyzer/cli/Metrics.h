// The hardware's metrics, as far as the commands need them.
#ifndef GPUINSTR_ANALYZER_CLI_METRICS_H
#define GPUINSTR_ANALYZER_CLI_METRICS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace gpuinstr {

struct MetricFacts {
  std::string Name;
  /// "set", "short" or "long".
  const char *Kind;
  std::string Unit;
  std::string Description;
  /// Launches that it takes to collect, without replay.
  size_t Passes;
  /// What a set or a short name stands for.
  std::string StandsFor;
};

struct MetricSearch {
  /// Empty for that of this machine's first GPU.
  std::string Chip;
  /// All must be in the name or the description.
  std::vector<std::string> Words;
  bool WithBaseNames = false;
};

/// The error has a reason and, after a semicolon, its remedy.
llvm::Error checkCuptiCanCount();

/// Sets Search.Chip to the chip's own spelling.
llvm::Expected<std::vector<MetricFacts>> searchMetrics(MetricSearch &Search);

/// Why no chip can count the list. Empty if one can, or if there is no CUPTI to
/// ask.
std::optional<std::string> whyBadMetrics(const std::string &List);

} // namespace gpuinstr

#endif
