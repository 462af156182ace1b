#include "advice/Adviser.h"

namespace gpuinstr {

void findFailedCalls(Adviser &Given) {
  for (const auto &[Of, Sum] : Given.lines()) {
    // A library may try a call, and be ready for it to fail.
    if (!Sum.Failed || !Of.From || !Of.From->IsProbed)
      continue;
    const bool IsLaunch = Of.Api == "<<<>>>";
    Given.say({Of,
               (IsLaunch ? "the launch of " + nameOf(Of) : Of.Api) +
                   " failed with " + errorText(Sum.LastError.value_or(0)),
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
