// What to change in a program, and at which line.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H

#include "analysis/advice/Evidence.h"
#include "trace/Trace.h"

namespace gpuinstr {

struct Rule {
  const char *Name;
  /// It finds something that is wrong, and not just slow.
  bool IsFault;
  const char *Description;
};
inline constexpr Rule Rules[] = {
#define RULE(Facts, Function, ...) {__VA_ARGS__},
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
};

/// Has one alternative for each rule, in the order of Rules. The template's
/// first parameter only lets each row of the table begin with a comma.
template <typename, typename... Types> using VariantOf = std::variant<Types...>;
using Evidence = VariantOf<void
#define RULE(Facts, ...) , evidence::Facts
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
                           >;

struct Finding {
  /// The calls that it is about.
  Subject Of;
  Evidence Facts;
  /// The time that the problem takes now, and how much of it the change saves.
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
  /// Most time at stake first.
  std::vector<Finding> Findings;
  /// The kernels that are already near a peak of the device.
  std::vector<std::pair<Subject, Bound>> NearPeak;
  /// The run's devices are not all alike, so a finding that depends on a
  /// device's limits holds only for that model.
  bool HasSeveralModels = false;

  // What could not be judged.
  /// Some process lacks events or device times.
  bool LacksEvents = false;
  /// Some CUDA kernels have no counters.
  bool LacksCounters = false;
  /// Work that could not be joined with its call; see visitActivity.
  uint64_t LateWork = 0;
};

Verdict advise(const Trace &Events);

} // namespace gpuinstr

#endif
