#include "advice/Adviser.h"

namespace gpuinstr {

// An allocation is a repeat if an earlier block of its line has been freed.
void findAllocationsInLoops(Adviser &Given) {
  constexpr uint64_t FewestRepeats = 4;
  Tallies Repeats;
  for (const Activity &Done : Given.activities()) {
    std::map<uint64_t, const HostCall *> Live;
    std::multimap<const Subject *, const HostCall *> Frees;
    for (const HostCall &Call : Done.calls()) {
      if (Call.Of->Kind == GPUINSTR_KIND_FREE) {
        if (const auto Block = Live.extract(Call.Address))
          Frees.emplace(Block.mapped()->Of, &Call);
      } else if (Call.Of->Kind == GPUINSTR_KIND_ALLOC && Call.Address) {
        Live[Call.Address] = &Call;
        const auto Free = Frees.extract(Call.Of);
        // A pool is the usual cure.
        if (!Free || llvm::StringRef(Call.Of->Api).ends_with("Async"))
          continue;
        Tally &Sum = Repeats.add(Call.Of, Free.mapped()->Of);
        Sum.Ns += Call.ns() + Free.mapped()->ns();
        Sum.SavingNs += Done.idleNs(Call) + Done.idleNs(*Free.mapped());
      }
    }
  }
  for (const auto &[Key, Sum] : Repeats.all())
    if (Sum.Calls >= FewestRepeats && Given.matters(Sum.SavingNs))
      Given.say(
          {*Sum.Of,
           Sum.Of->Api + " allocates again and again what is then freed",
           countOf(Sum.Calls, "time", "times") + " it followed a free at " +
               Given.place(*Sum.Other) + ". The two took " +
               durationText(Sum.Ns) + ", and the GPU was idle for " +
               durationText(Sum.SavingNs) + " of that.",
           std::string("Allocate once before the loop, and free after it") +
               (isOpenCL(*Sum.Of) ? "."
                                  : "; or take device memory from a pool, with "
                                    "cudaMallocAsync."),
           Sum.Ns, Sum.SavingNs, nullptr, &Sum.Other->From->Where});
}

} // namespace gpuinstr
