#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findLeaks(Adviser &Advice) {
  // A process that ended early never reached its frees, so it would show false
  // leaks. So would one whose frees may not have been seen.
  if (!llvm::all_of(Advice.run().Processes, [](const Process &Owner) {
        return Owner.Complete && !Owner.DeviceError && !Owner.IsBlind;
      }))
    return;
  for (const auto &[Of, Sum] : Advice.lines())
    if (Sum.UnfreedBytes > 0U && Of.From && Of.From->IsProbed)
      Advice.add({Of, evidence::Leak{*Sum.UnfreedBytes, Sum.Bytes, Sum.Calls}});
}

} // namespace gpuinstr
