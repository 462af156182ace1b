#include "advice/Adviser.h"
#include "contract/Metrics.h"
#include "views/CounterText.h"

namespace gpuinstr {

void findKernelsBelowPeak(Adviser &Given) {
  constexpr double Low = 0.5;
  constexpr double Reachable = 0.8;
  for (const KernelRow &Kernel : Given.kernels()) {
    const Counters &Counted = Kernel.Sum.Counted;
    const std::optional<Bound> Busiest = boundOf(Counted);
    // Another rule has named the cause.
    if (!Busiest || Given.hasAdviceOn(Kernel.Of))
      continue;
    const double SavingNs = Kernel.Ns * (1 - Busiest->Share / Reachable);
    if (Busiest->Share >= Low) {
      Given.note(nameOf(Kernel.Of) + " at " + Given.place(Kernel.Of) + " is " +
                 boundText(*Busiest));
      continue;
    }
    // A short kernel spends too long filling and draining the device to get
    // there.
    constexpr double ShortestNs = 20'000;
    if (Kernel.LaunchNs < ShortestNs || !Given.matters(SavingNs, Kernel))
      continue;
    std::string Evidence =
        "It reaches " + shareText(*Counted.mean("dram_utilization") / 100) +
        " of device memory's bandwidth and " +
        shareText(*Counted.mean("issue_slot_utilization") / 100) +
        " of the rate of instructions, so it mostly waits.";
    const Location *Hottest = heaviestLine(Counted, metrics::inside::Samples);
    if (const std::vector<Stall> Stalls = stallsOf(Counted); !Stalls.empty())
      Evidence +=
          " Its warps were " + Stalls.front().Meaning + " for " +
          shareText(Stalls.front().Share) + " of their time" +
          (Hottest ? ", and stood most at " + Given.place(*Hottest) : "") + ".";
    Given.say(
        {Kernel.Of, nameOf(Kernel.Of) + " is " + boundText(*Busiest) + " only",
         Evidence,
         "Keep more under way in each thread: let it handle several elements, "
         "load wider words such as float4, and "
         "issue loads well before their use.",
         wholeNumber(Kernel.Ns), wholeNumber(SavingNs), nullptr, Hottest});
  }
}

} // namespace gpuinstr
