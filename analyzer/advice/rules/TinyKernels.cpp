#include "advice/Adviser.h"

namespace gpuinstr {

void findTinyKernels(Adviser &Given) {
  constexpr uint64_t FewestLaunches = 100;
  // A longer call has done more than launch: it has loaded a module, or waited.
  constexpr uint64_t LongestLaunchNs = 50'000;
  Tallies Launches;
  for (const Activity &Done : Given.activities())
    for (const HostCall &Call : Done.calls()) {
      const HostCall *Before = Call.Previous;
      // After a wait, the idle time is the wait's doing.
      if (Call.Of->Kind != GPUINSTR_KIND_KERNEL || !Call.Work || !Before ||
          Before->Of->Kind != GPUINSTR_KIND_KERNEL || !Before->Work ||
          Call.ns() > LongestLaunchNs || Before->Work->ns() >= Call.ns())
        continue;
      Tally &Sum = Launches.add(Before->Work->Of);
      const uint64_t Idle = std::min(
          Done.idleNs({Before->Work->EndNs, Call.Work->StartNs}), Call.ns());
      Sum.Ns += Before->Work->ns() + Idle;
      Sum.SavingNs += Idle;
    }
  for (const auto &[Key, Sum] : Launches.all())
    if (Sum.Calls >= FewestLaunches && Sum.SavingNs > Sum.Ns / 2 &&
        Given.matters(Sum.SavingNs))
      Given.say({*Sum.Of,
                 nameOf(*Sum.Of) + " is too short to pay for its launch",
                 countText(Sum.Calls) + " launches ran for " +
                     durationText((Sum.Ns - Sum.SavingNs) / Sum.Calls) +
                     " each, and the GPU then waited " +
                     durationText(Sum.SavingNs / Sum.Calls) + " for the next.",
                 std::string("Do more in each launch, by moving the loop into "
                             "the kernel or joining kernels") +
                     (isOpenCL(*Sum.Of) ? "."
                                        : "; or capture the launches in a CUDA "
                                          "graph, and replay that."),
                 Sum.Ns, Sum.SavingNs});
}

} // namespace gpuinstr
