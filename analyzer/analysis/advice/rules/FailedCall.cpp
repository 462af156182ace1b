#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findFailedCalls(Adviser &Given) {
  // After a kernel faults, every later call fails. Blame the oldest unfinished
  // launch instead of those calls.
  const std::vector<Suspect> &Suspects = Given.run().Suspects;
  std::set<const Process *> Faulted;
  std::set<int64_t> FatalErrors;
  for (const Suspect &Oldest : Suspects) {
    const Process *Owner = Oldest.Of.In;
    if (!Owner->DeviceError || !Faulted.insert(Owner).second)
      continue;
    FatalErrors.insert(Owner->DeviceError);
    const uint64_t Lines = llvm::count_if(
        Suspects, [&](const Suspect &Other) { return Other.Of.In == Owner; });
    Given.add(
        {Oldest.Of, evidence::FailedCall{Owner->DeviceError, 0, 0, Lines}});
  }
  for (const auto &[Of, Sum] : Given.lines()) {
    // A call without a probe comes from a library, which may expect the call to
    // fail.
    if (!Sum.Failed || !Of.From || !Of.From->IsProbed ||
        FatalErrors.count(Sum.LastError.value_or(0)))
      continue;
    Given.add(
        {Of,
         evidence::FailedCall{Sum.LastError.value_or(0), Sum.Failed, Sum.Calls},
         wholeNumber(static_cast<double>(Sum.HostNs.value_or(0)) *
                     static_cast<double>(Sum.Failed) /
                     std::max<double>(Sum.Calls, 1))});
  }
}

} // namespace gpuinstr
