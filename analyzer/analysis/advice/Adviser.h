// The context in which every rule runs: the run's data, the thresholds for what
// is worth reporting, and the findings so far.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVISER_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVISER_H

#include "analysis/advice/Advice.h"
#include "analysis/advice/KernelRow.h"
#include "analysis/advice/Tallies.h"
#include "analysis/advice/Timers.h"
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
  /// The launches of each size in those rows, of the kernels that the user can
  /// change.
  const std::vector<KernelRow> &kernels() const { return Kernels; }
  /// Those of them that did not run on a CPU.
  auto gpuKernels() const {
    return llvm::make_filter_range(
        Kernels, [](const KernelRow &Own) { return !Own.isOnCpu(); });
  }
  /// The indices of the processes whose events show when the device was idle.
  const std::vector<size_t> &tracedProcesses() const { return Traced; }

  /// Whether a saving on the host is worth a change to the program.
  bool isWorthReporting(uint64_t SavingNs) const;

  /// Null if the run has no events, or too many.
  const Replay *replay() const { return Again.get(); }
  /// Whether the source reads a clock just after this wait.
  bool isForTimer(const Subject &Wait);

  /// A finding without a remedy gets one that takes its estimate off its work.
  void add(Finding New);
  /// Whether a saving in these launches is worth a change to the kernel.
  bool isWorthReporting(const KernelRow &Kernel, double SavingNs) const;
  /// Adds a finding on a kernel, if its saving is worth a change.
  void addOnKernel(const KernelRow &Kernel, Evidence Facts, double SavingNs,
                   const Location *Instead = nullptr,
                   std::vector<const Location *> AlsoAt = {});
  /// Whether an earlier rule has already given advice on these
  /// launches.
  bool hasAdviceOn(const KernelRow &Kernel) const;
  /// Takes back the finding of Like's rule on these launches and no others, for
  /// a rule that has the same cause.
  std::optional<Finding> withdraw(const KernelRow &Kernel,
                                  const Evidence &Like);
  const std::vector<Finding> &findings() const { return Result.Findings; }

  /// Shows the visitor the calls of the traced processes that have used a GPU.
  void watchCalls(ActivityVisitor &Visitor);
  Verdict finish();

private:
  void addKernels(const Row &Line);
  void judgeKernels();

  const Trace &Events;
  const std::vector<Row> Lines;
  const std::vector<Row> LinesByModel;
  std::vector<KernelRow> Kernels;
  std::vector<KernelRow> LibraryKernels;
  double AllKernelsNs = 0;
  std::vector<size_t> Traced;
  std::unique_ptr<const Replay> Again;
  HostTimers Timers{run()};
  Verdict Result;
};

/// A rule that needs the calls in order.
class CallRule : public ActivityVisitor {
public:
  /// Adds the rule's findings. Called after the rule has seen every call.
  virtual void conclude(Adviser &Advice) = 0;
};

/// Chooses the calls and the work of some lines, for a remedy.
std::function<bool(const Subject &)> linesOf(std::vector<Subject> Lines);

/// A finding on all the lines of a loop, at the one that loses most.
Finding findingOn(const Loop &Lines, Evidence Facts, Change::Kind Remedy);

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
