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

bool isBlockingCopy(const HostCall &Call) {
  return Call.Work && Call.Of->Kind == GPUINSTR_KIND_COPY &&
         (isOpenCL(*Call.Of)
              ? Call.EndNs >= Call.Work->EndNs
              : !llvm::StringRef(Call.Of->Api).contains("Async"));
}

void addWait(const HostCall &Wait, const Activity &Done, Tallies &Waits) {
  const HostCall *Before = nearestIssuer(Wait, &HostCall::Previous);
  const HostCall *After =
      Before ? nearestIssuer(Wait, &HostCall::Next) : nullptr;
  // Copies that follow one another are another rule's concern.
  if (!After || Before->Work->EndNs <= Wait.StartNs ||
      (Wait.Work && Before->Of->Kind == GPUINSTR_KIND_COPY))
    return;
  // So is what the host does next on its own.
  const uint64_t Idle =
      minus(Done.idleNs({Before->Work->EndNs, After->Work->StartNs}),
            Done.idleNs({Wait.EndNs, After->StartNs}) + BackToBackNs);
  Tally &Sum = Waits.add(Wait.Work ? Wait.Work->Of : Wait.Of);
  Sum.Ns += Idle;
  Sum.SavingNs += std::min(Idle, Wait.ns());
}

std::string changeFor(const Subject &Of) {
  if (deliversResult(Of))
    return "Read the result back only every few rounds, or let the next kernel "
           "use it on the device.";
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return "Copy without blocking, from memory that stays as it is until the "
           "copy has run; or pass a small value as the kernel's argument.";
  return std::string("Work in one ") +
         (isOpenCL(Of) ? "in-order queue" : "stream") +
         " runs in order without a wait. Unless the host reads a result here, "
         "wait once after the loop.";
}

} // namespace

void findSyncsInLoops(Adviser &Given) {
  constexpr uint64_t FewestWaits = 10;
  Tallies Waits;
  for (const Activity &Done : Given.activities()) {
    bool AwaitsResult = false;
    for (const HostCall &Call : Done.calls()) {
      const bool Blocks = isWait(*Call.Of) || isBlockingCopy(Call);
      if (Blocks && !(AwaitsResult && Call.Previous))
        addWait(Call, Done, Waits);
      AwaitsResult = !Blocks && ((AwaitsResult && Call.Previous) ||
                                 (Call.Work && deliversResult(*Call.Work->Of)));
    }
  }
  for (const auto &[Key, Sum] : Waits.all()) {
    // A result may well be needed in every round, so only a great loss is told.
    if (Sum.Calls < FewestWaits || !Given.matters(Sum.SavingNs) ||
        (deliversResult(*Sum.Of) && Sum.SavingNs / 3 < Given.run().busyNs()))
      continue;
    Given.say({*Sum.Of,
               (Sum.Of->Kind == GPUINSTR_KIND_COPY ? "a blocking " : "") +
                   Sum.Of->Api + " in a loop leaves the GPU without work",
               countOf(Sum.Calls, "time", "times") +
                   " the GPU ran dry here, and then stood for " +
                   durationText(Sum.Ns / Sum.Calls) +
                   " until new work reached it.",
               changeFor(*Sum.Of), Sum.Ns, Sum.SavingNs});
  }
}

} // namespace gpuinstr
