// Searches and validates hardware metrics for the commands.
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
  /// The number of launches needed to collect the metric, without replay.
  size_t Passes;
  /// What a set or a short name stands for.
  std::string StandsFor;
};

struct MetricSearch {
  /// The chip's name. If it is empty, this machine's first GPU is used.
  std::string Chip;
  /// Every word must occur in a metric's name or description.
  std::vector<std::string> Words;
  bool WithBaseNames = false;
};

/// Checks that CUPTI can collect counters. An error has a reason and, after a
/// semicolon, a remedy.
llvm::Error checkCuptiCanCount();

/// Returns the matching metrics, and sets Search.Chip to CUPTI's name for the
/// chip that was searched.
llvm::Expected<std::vector<MetricFacts>> searchMetrics(MetricSearch &Search);

/// Returns an error message if the list is empty, or has a metric that no chip
/// has. Without CUPTI, only the form of the names is checked.
std::optional<std::string> whyBadMetrics(const std::string &List);

} // namespace gpuinstr

#endif
