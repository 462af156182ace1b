#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findFailedCalls(Adviser &Advice) {
  // After a kernel faults, every later call fails. Blame the oldest unfinished
  // launch instead of those calls.
  const std::vector<UnfinishedLine> &UnfinishedLines =
      Advice.run().UnfinishedLines;
  std::set<const Process *> Faulted;
  std::set<int64_t> FatalErrors;
  for (const UnfinishedLine &Oldest : UnfinishedLines) {
    const Process *Owner = Oldest.Of.In;
    if (!Owner->DeviceError || !Faulted.insert(Owner).second)
      continue;
    FatalErrors.insert(Owner->DeviceError);
    const uint64_t Lines =
        llvm::count_if(UnfinishedLines, [&](const UnfinishedLine &Other) {
          return Other.Of.In == Owner;
        });
    Advice.add(
        {Oldest.Of, evidence::FailedCall{Owner->DeviceError, 0, 0, Lines}});
  }
  for (const auto &[Of, Sum] : Advice.lines()) {
    // A call without a probe comes from a library, which may expect the call to
    // fail.
    if (!Sum.Failed || !Of.From || !Of.From->IsProbed ||
        FatalErrors.count(Sum.LastError.value_or(0)))
      continue;
    Advice.add(
        {Of,
         evidence::FailedCall{Sum.LastError.value_or(0), Sum.Failed, Sum.Calls},
         wholeNumber(static_cast<double>(Sum.HostNs.value_or(0)) *
                     static_cast<double>(Sum.Failed) /
                     std::max<double>(Sum.Calls, 1))});
  }
}

} // namespace gpuinstr
