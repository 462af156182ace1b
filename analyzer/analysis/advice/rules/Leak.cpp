#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findLeaks(Adviser &Given) {
  // A process that ended early never reached its frees, so it would show false
  // leaks.
  if (!llvm::all_of(Given.run().Processes, [](const Process &Owner) {
        return Owner.Complete && !Owner.DeviceError;
      }))
    return;
  for (const auto &[Of, Sum] : Given.lines())
    if (Sum.UnfreedBytes > 0U && Of.From && Of.From->IsProbed)
      Given.add({Of, evidence::Leak{*Sum.UnfreedBytes, Sum.Bytes, Sum.Calls}});
}

} // namespace gpuinstr
