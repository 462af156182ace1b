#include "analysis/advice/Adviser.h"

namespace gpuinstr {
namespace {

/// The wait or blocking copy that has just left the device idle; null if none
/// has.
const HostCall *earlierWait(const HostCall &Wait) {
  const HostCall *Call = Wait.Previous;
  for (size_t Distance = 1; Call && !Call->Work && !Call->Of->isWait();
       Call = Call->Previous)
    // A call of any other kind may have given the device work that has no
    // times.
    if (++Distance == HostCall::Reach || Call->Of->Kind != GPUINSTR_KIND_OTHER)
      return nullptr;
  if (!Call)
    return nullptr;
  if (Call->Work &&
      (!isBlockingCopy(*Call) || !deliversResult(*Call->Work->Of) ||
       Call->Work->End.Ns > Call->End.Ns))
    return nullptr;
  // A wait for one stream says nothing about another, even if that finished in
  // time.
  if (!Call->Work && Call->Of->OnStream &&
      Call->Of->OnStream != Wait.Of->OnStream)
    return nullptr;
  const Interval Since{Call->End, Wait.End};
  return Call->Of->OnDevice == Wait.Of->OnDevice && Since.idleNs() == Since.ns()
             ? Call
             : nullptr;
}

class NeedlessSyncs final : public CallRule {
public:
  void call(const HostCall &Call) override {
    if (const HostCall *Earlier =
            Call.Of->isWait() ? earlierWait(Call) : nullptr)
      Waits.add(Call.Of, Earlier->Of).Ns += Call.ns();
  }

  void conclude(Adviser &Given) override {
    for (const Tally &Sum : Waits.all())
      if (Sum.Calls > 1 && Given.matters(Sum.Ns))
        Given.add({*Sum.Of, evidence::NeedlessSync{Sum.Calls, Sum.Other},
                   Sum.Ns, Sum.Ns, nullptr, &Sum.Other->From->Where});
  }

private:
  Tallies Waits;
};

} // namespace

std::unique_ptr<CallRule> watchNeedlessSyncs(const Adviser &) {
  return std::make_unique<NeedlessSyncs>();
}

} // namespace gpuinstr
