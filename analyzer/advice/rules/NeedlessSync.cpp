#include "advice/Adviser.h"

namespace gpuinstr {
namespace {

/// The wait or blocking copy that has just left the device idle.
const HostCall *earlierWait(const HostCall &Wait, const Activity &Done) {
  constexpr unsigned Farthest = 8;
  const HostCall *Call = Wait.Previous;
  for (unsigned Distance = 0; Call && !Call->Work && !isWait(*Call->Of);
       Call = Call->Previous)
    // These may give the device something to do that has no times.
    if (++Distance == Farthest || Call->Of->Kind != GPUINSTR_KIND_OTHER)
      return nullptr;
  if (!Call ||
      (Call->Work &&
       (!deliversResult(*Call->Work->Of) || Call->Work->EndNs > Call->EndNs ||
        llvm::StringRef(Call->Of->Api).contains("Async"))))
    return nullptr;
  // Another stream may have had work, even if it finished in time.
  if (!Call->Work && Call->Of->OnStream &&
      Call->Of->OnStream != Wait.Of->OnStream)
    return nullptr;
  const Span Since{Call->EndNs, Wait.EndNs};
  return Call->Of->OnDevice == Wait.Of->OnDevice &&
                 Done.idleNs(Since) == Since.ns()
             ? Call
             : nullptr;
}

} // namespace

void findNeedlessSyncs(Adviser &Given) {
  Tallies Waits;
  for (const Activity &Done : Given.activities())
    for (const HostCall &Wait : Done.calls())
      if (const HostCall *Earlier =
              isWait(*Wait.Of) ? earlierWait(Wait, Done) : nullptr)
        Waits.add(Wait.Of, Earlier->Of).Ns += Wait.ns();
  for (const auto &[Key, Sum] : Waits.all())
    if (Sum.Calls > 1 && Given.matters(Sum.Ns))
      Given.say({*Sum.Of, Sum.Of->Api + " waits for nothing",
                 countOf(Sum.Calls, "time", "times") + " the " +
                     Sum.Other->Api + " at " + Given.place(*Sum.Other) +
                     " had already waited, and no work was issued in between.",
                 "Remove it.", Sum.Ns, Sum.Ns, nullptr,
                 &Sum.Other->From->Where});
}

} // namespace gpuinstr
