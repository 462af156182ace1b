// The context in which every rule runs: the run's data, the thresholds for what
// is worth reporting, and the findings so far.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVISER_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVISER_H

#include "analysis/advice/Advice.h"
#include "analysis/advice/KernelRow.h"
#include "analysis/advice/Tallies.h"
#include "trace/Activity.h"

namespace gpuinstr {

class Adviser {
public:
  explicit Adviser(const Trace &Events);

  const Profile &run() const { return Events.profile(); }
  const Trace &events() const { return Events; }
  /// The run's totals, grouped by source line.
  const std::vector<Row> &lines() const { return Lines; }
  /// The totals grouped by source line and by device model, for rules that use
  /// a device's limits.
  const std::vector<Row> &linesByModel() const { return LinesByModel; }
  /// The rows of linesByModel() that launch a kernel which the user can change.
  const std::vector<KernelRow> &kernels() const { return Kernels; }
  /// The indices of the processes whose events show when the device was idle.
  const std::vector<size_t> &tracedProcesses() const { return Traced; }

  /// Whether a saving on the host is worth a change to the program.
  bool isWorthReporting(uint64_t SavingNs) const;
  bool isWorthReporting(double SavingNs, const KernelRow &Kernel) const;

  void add(Finding New);
  void addNearPeak(const Subject &Of, const Bound &Busiest) {
    Result.NearPeak.emplace_back(Of, Busiest);
  }
  /// Whether an earlier rule has already given performance advice on these
  /// launches.
  bool hasAdviceOn(const Subject &Of) const;

  /// Shows the visitor the calls of the traced processes that have used a GPU.
  void watchCalls(ActivityVisitor &Visitor);
  Verdict finish();

private:
  const Trace &Events;
  const std::vector<Row> Lines;
  const std::vector<Row> LinesByModel;
  std::vector<KernelRow> Kernels;
  double AllKernelsNs = 0;
  std::vector<size_t> Traced;
  Verdict Result;
};

/// A rule that needs the calls in order.
class CallRule : public ActivityVisitor {
public:
  /// Adds the rule's findings. Called after the rule has seen every call.
  virtual void conclude(Adviser &Advice) = 0;
};

/// Whether the work brings data to the host, which may be waiting to read it.
bool deliversResult(const Subject &Of);
/// Whether the call is a copy that waited for its work to finish. If the
/// recording does not say whether the call blocks (Trait::MayBlock), it counts
/// as blocking when its work ended before the call did.
bool isBlockingCopy(const HostCall &Call);

#define RULE(Facts, Function, ...) void Function(Adviser &Advice);
#define CALL_RULE(Facts, Function, ...)                                        \
  std::unique_ptr<CallRule> Function(const Adviser &Advice);
#include "analysis/advice/Rules.def"

} // namespace gpuinstr

#endif
