#include "core/BusyTime.h"

#include <algorithm>

namespace gpuinstr {

void BusyTime::add(std::vector<Interval> &Batch) {
  if (Batch.empty())
    return;
  for (Interval &New : Batch) {
    if (New.Start >= ForgottenUntil)
      continue;
    const uint64_t Late = std::min(New.End, ForgottenUntil) - New.Start;
    Total += Late;
    Unchecked += Late;
    New = {ForgottenUntil, std::max(New.End, ForgottenUntil)};
  }
  const auto ByStart = [](Interval A, Interval B) { return A.Start < B.Start; };
  std::sort(Batch.begin(), Batch.end(), ByStart);

  // Take back the intervals that the batch can touch, and merge them anew.
  const auto Touched =
      std::partition_point(Recent.begin(), Recent.end(), [&](Interval Old) {
        return Old.End < Batch.front().Start;
      });
  const auto NewCount = static_cast<ptrdiff_t>(Batch.size());
  Batch.insert(Batch.end(), Touched, Recent.end());
  for (auto Old = Touched; Old != Recent.end(); ++Old)
    Total -= Old->End - Old->Start;
  Recent.erase(Touched, Recent.end());
  std::inplace_merge(Batch.begin(), Batch.begin() + NewCount, Batch.end(),
                     ByStart);
  for (const Interval Next : Batch) {
    if (Recent.empty() || Next.Start > Recent.back().End)
      Recent.push_back({Next.Start, Next.Start});
    if (Next.End > Recent.back().End) {
      Total += Next.End - Recent.back().End;
      Recent.back().End = Next.End;
    }
  }
  Batch.clear();

  if (Recent.size() > 2 * Window) {
    const auto FirstKept = Recent.end() - static_cast<ptrdiff_t>(Window);
    ForgottenUntil = std::prev(FirstKept)->End;
    Recent.erase(Recent.begin(), FirstKept);
  }
}

} // namespace gpuinstr
