// What to change in a program, and at which line.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H

#include "analysis/advice/Evidence.h"
#include "trace/Trace.h"

namespace gpuinstr {

struct Rule {
  const char *Name;
  /// The rule finds an error in the program, rather than a cause of slowness.
  bool IsFault;
  const char *Description;
};
inline constexpr Rule Rules[] = {
#define RULE(Facts, Function, ...) {__VA_ARGS__},
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
};

/// Evidence has one alternative for each rule, in the order of Rules. VariantOf
/// ignores its first parameter, which lets each row of Rules.def expand to a
/// comma followed by a type.
template <typename, typename... Types> using VariantOf = std::variant<Types...>;
using Evidence = VariantOf<void
#define RULE(Facts, ...) , evidence::Facts
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
                           >;

struct Finding {
  /// The calls that the finding is about.
  Subject Of;
  Evidence Facts;
  /// The time that the problem costs now, and how much of that time the advised
  /// change would save.
  uint64_t AtStakeNs = 0;
  Count SavingNs = {};
  /// The line to change, if that is not the line of the calls.
  const Location *Instead = nullptr;
  /// Another line that the evidence mentions.
  const Location *Related = nullptr;

  const Rule &rule() const { return Rules[Facts.index()]; }
  const Location &where() const { return Instead ? *Instead : Of.From->Where; }
};

struct Verdict {
  /// Sorted by AtStakeNs, largest first.
  std::vector<Finding> Findings;
  /// The kernels that are already near a peak of the device.
  std::vector<std::pair<Subject, Bound>> NearPeak;
  /// The run's devices are not all alike, so a finding that depends on a
  /// device's limits holds only for that model.
  bool HasSeveralModels = false;

  // The remaining members say what the rules could not judge.
  /// Some process lacks events or device times.
  bool LacksEvents = false;
  /// Some CUDA kernels have no counters.
  bool LacksCounters = false;
  /// The number of device operations that could not be joined with their calls;
  /// see visitActivity.
  uint64_t LateWork = 0;
};

/// With a filter, the rules judge the whole run, and the verdict has the
/// findings at the lines that the filter keeps.
Verdict advise(const Trace &Events);

} // namespace gpuinstr

#endif
