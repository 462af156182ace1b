#include "analysis/advice/Adviser.h"

namespace gpuinstr {
namespace {

/// An allocation is a repeat if an earlier block from its line has been freed.
class AllocationsInLoops final : public CallRule {
public:
  void beginProcess(const KernelPhase &) override {
    Live.clear();
    Frees.clear();
  }

  void call(const HostCall &Call) override {
    if (Call.Of->Kind == GPUINSTR_KIND_FREE) {
      if (const auto Block = Live.extract(Call.Address);
          Block && Frees.size() < ActivityWindow)
        Frees.emplace(Block.mapped(), Free{Call, Call.Of});
    } else if (Call.Of->Kind == GPUINSTR_KIND_ALLOC && Call.Address) {
      if (Live.size() < ActivityWindow)
        Live[Call.Address] = Call.Of;
      const auto Earlier = Frees.extract(Call.Of);
      // An allocation from a memory pool already follows this rule's advice.
      if (!Earlier || Call.Of->Means.has(Trait::UsesPool))
        return;
      const Free &Freed = Earlier.mapped();
      Tally &Sum = Repeats.add(Call.Of, Freed.Of);
      Sum.Ns += Call.ns() + Freed.ns();
      Sum.SavingNs += Call.idleNs() + Freed.idleNs();
    }
  }

  void conclude(Adviser &Advice) override {
    constexpr uint64_t FewestRepeats = 4;
    for (const Tally &Sum : Repeats.all())
      if (Sum.Calls >= FewestRepeats && Advice.isWorthReporting(Sum.SavingNs))
        Advice.add({*Sum.Of, evidence::AllocationInLoop{Sum.Calls, Sum.Other},
                    Sum.Ns, Sum.SavingNs, nullptr, &Sum.Other->From->Where});
  }

private:
  struct Free : Interval {
    const Subject *Of;
  };

  /// Maps the address of each live block to the call that allocated the block.
  std::map<uint64_t, const Subject *> Live;
  /// The frees that no new allocation has followed yet, keyed by the call that
  /// allocated the freed block.
  std::multimap<const Subject *, Free> Frees;
  Tallies Repeats;
};

} // namespace

std::unique_ptr<CallRule> watchAllocationsInLoops(const Adviser &) {
  return std::make_unique<AllocationsInLoops>();
}

} // namespace gpuinstr
