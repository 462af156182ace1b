#include "advice/Adviser.h"

namespace gpuinstr {
namespace {

/// The nearest call that issued work, with only queries and the like between.
const HostCall *nearestIssuer(const HostCall &From,
                              const HostCall *HostCall::*Step) {
  constexpr unsigned Farthest = 8;
  const HostCall *Call = From.*Step;
  for (unsigned Distance = 0; Call && !Call->Work; Call = Call->*Step)
    // A wait before reading a timer is meant.
    if (++Distance == Farthest || isWait(*Call->Of) ||
        llvm::StringRef(Call->Of->Api).contains("Elapsed"))
      return nullptr;
  return Call;
}

} // namespace

void findSyncsInLoops(Adviser &Given) {
  constexpr uint64_t FewestWaits = 10;
  Tallies Waits;
  for (const Activity &Done : Given.activities())
    for (const HostCall &Wait : Done.calls()) {
      const HostCall *Before =
          isWait(*Wait.Of) ? nearestIssuer(Wait, &HostCall::Previous) : nullptr;
      const HostCall *After =
          Before ? nearestIssuer(Wait, &HostCall::Next) : nullptr;
      if (!After || deliversResult(*Before->Work->Of) ||
          Before->Work->EndNs <= Wait.StartNs)
        continue;
      // What the host does next on its own is another rule's concern.
      const uint64_t Idle =
          minus(Done.idleNs({Before->Work->EndNs, After->Work->StartNs}),
                Done.idleNs({Wait.EndNs, After->StartNs}) + BackToBackNs);
      Tally &Sum = Waits.add(Wait.Of);
      Sum.Ns += Idle;
      Sum.SavingNs += std::min(Idle, Wait.ns());
    }
  for (const auto &[Key, Sum] : Waits.all())
    if (Sum.Calls >= FewestWaits && Given.matters(Sum.SavingNs))
      Given.say(
          {*Sum.Of, Sum.Of->Api + " in a loop leaves the GPU without work",
           countOf(Sum.Calls, "time", "times") +
               " the GPU ran dry here, and then stood for " +
               durationText(Sum.Ns / Sum.Calls) + " until new work reached it.",
           std::string("Work in one ") +
               (isOpenCL(*Sum.Of) ? "in-order queue" : "stream") +
               " runs in order without a wait. Unless the host reads a result "
               "here, wait once after the loop.",
           Sum.Ns, Sum.SavingNs});
}

} // namespace gpuinstr
