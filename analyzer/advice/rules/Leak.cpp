#include "advice/Adviser.h"

namespace gpuinstr {

void findLeaks(Adviser &Given) {
  // A process that was cut short never came to its frees.
  if (!llvm::all_of(Given.run().Processes, [](const Process &P) {
        return P.Complete && !P.DeviceError;
      }))
    return;
  for (const auto &[Of, Sum] : Given.lines())
    if (Sum.Memory && Sum.Memory->UnfreedBytes && Of.From && Of.From->IsProbed)
      Given.say({Of,
                 bytesText(Sum.Memory->UnfreedBytes) + " from this " + Of.Api +
                     " was never freed",
                 "It allocated " + bytesText(Sum.Bytes) + " in " +
                     countOf(Sum.Calls, "call", "calls") +
                     ". What is not freed cannot be used again until the "
                     "program ends.",
                 isOpenCL(Of) ? "Release it after its last use, once for each "
                                "time that it was made or retained."
                              : "Free it after its last use."});
}

} // namespace gpuinstr
