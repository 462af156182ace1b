// A constant shift cannot correct a clock that runs too fast or too slowly.
// Such a clock is set forward wherever a message would still arrive too early.
#ifndef GPUINSTR_ANALYZER_TRACE_DRIFT_H
#define GPUINSTR_ANALYZER_TRACE_DRIFT_H

#include "trace/Messages.h"

namespace gpuinstr {

class ClockSteps {
public:
  /// From AtNs on, times are later by AddedNs, which includes all earlier
  /// steps.
  void add(uint64_t AtNs, uint64_t AddedNs);
  void shrink() { Steps.shrink_to_fit(); }
  uint64_t totalNs() const { return Steps.empty() ? 0 : Steps.back().AddedNs; }

  /// Hint remembers the last step that was used, which spares most searches.
  uint64_t apply(uint64_t Ns, size_t &Hint) const {
    if (!(Hint <= Steps.size() && (Hint == 0 || Steps[Hint - 1].AtNs <= Ns) &&
          (Hint == Steps.size() || Ns < Steps[Hint].AtNs)))
      Hint = stepsUpTo(Ns, Hint);
    return Hint ? Ns + Steps[Hint - 1].AddedNs : Ns;
  }

private:
  struct Step {
    uint64_t AtNs;
    uint64_t AddedNs;
  };
  size_t stepsUpTo(uint64_t Ns, size_t Hint) const;

  std::vector<Step> Steps;
};

struct Drift {
  /// By process.
  std::vector<ClockSteps> Steps;
  /// The sorted indices of messages that waited for each other in a circle, and
  /// so cannot have been matched correctly.
  std::vector<uint64_t> Dropped;
};

/// ShiftNs is added to each process's times first.
Drift findDrift(const MessageStore &Messages, llvm::ArrayRef<int64_t> ShiftNs);

} // namespace gpuinstr

#endif
