#include "advice/Adviser.h"

namespace gpuinstr {

namespace {

/// After a kernel's fault every call fails, and none of them is to blame.
void sayFault(Adviser &Given, const Process &Owner) {
  const std::vector<Suspect> &All = Given.run().Suspects;
  const auto IsOwn = [&](const Suspect &Next) { return Next.Of.In == &Owner; };
  const Subject &Oldest = llvm::find_if(All, IsOwn)->Of;
  Given.say({Oldest,
             "the device failed with " + errorText(Owner.DeviceError) +
                 ", perhaps in " + nameOf(Oldest),
             "This is the oldest of " +
                 countOf(llvm::count_if(All, IsOwn), "line", "lines") +
                 " whose launches are not known to have finished; 'gpuinstr "
                 "report' lists them. Every later call failed.",
             "Check the kernel's indices and pointers; for CUDA, "
             "compute-sanitizer finds the instruction."});
}

} // namespace

void findFailedCalls(Adviser &Given) {
  std::set<const Process *> Faulted;
  std::set<int64_t> FatalErrors;
  for (const Suspect &Next : Given.run().Suspects)
    if (Next.Of.In->DeviceError && Faulted.insert(Next.Of.In).second) {
      FatalErrors.insert(Next.Of.In->DeviceError);
      sayFault(Given, *Next.Of.In);
    }
  for (const auto &[Of, Sum] : Given.lines()) {
    // A library may try a call, and be ready for it to fail.
    if (!Sum.Failed || !Of.From || !Of.From->IsProbed ||
        FatalErrors.count(Sum.LastError.value_or(0)))
      continue;
    const bool IsLaunch = Of.Api == "<<<>>>";
    Given.say({Of,
               (IsLaunch ? "the launch of " + nameOf(Of) : Of.Api) +
                   " failed with " + errorText(Of, Sum.LastError.value_or(0)),
               countText(Sum.Failed) + " of " +
                   countOf(Sum.Calls, "call", "calls") +
                   " failed, so the program's results may be wrong.",
               IsLaunch ? "Check cudaGetLastError() after the launch, and mend "
                          "its configuration. The error may also "
                          "be that of an earlier kernel."
                        : "Check the status that it returns, and mend its "
                          "arguments. The error may also be that of "
                          "earlier work.",
               wholeNumber(static_cast<double>(Sum.Host.Sum.value_or(0)) *
                           static_cast<double>(Sum.Failed) /
                           std::max<double>(Sum.Calls, 1))});
  }
}

} // namespace gpuinstr
