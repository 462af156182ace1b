#include "analysis/advice/Adviser.h"
#include "profile/Figures.h"

namespace gpuinstr {

void findPageableCopies(Adviser &Advice) {
  // The time of a smaller copy is mostly fixed overhead, which pinning does not
  // remove.
  constexpr uint64_t SmallestBytes = 256 << 10;
  // If the link's bandwidth is unknown, assume PCIe 3 with 16 lanes, the
  // slowest link in common use.
  constexpr double AssumedLink = 15.75e9;
  // The share of the link's bandwidth that pinned copies reach.
  constexpr double PinnedShare = 0.8;
  // The rate at which memory is pinned, not counting the cost of first touching
  // it. The saving allows for pinning the buffer once.
  constexpr uint64_t PinnedBytesPerNs = 10;
  for (const auto &[Of, Sum] : Advice.linesByModel()) {
    if (Of.Kind != GPUINSTR_KIND_COPY || !Sum.Timed ||
        Sum.TimedBytes / Sum.Timed < SmallestBytes ||
        (Of.OnDevice && Of.OnDevice->Limits.SharesHostMemory))
      continue;
    // OpenCL does not report whether host memory is pinned, so infer that from
    // the copy's speed.
    const bool IsInferred =
        Of.isOpenCL() && linkShare(Of, Sum).value_or(1) < PinnedShare / 2;
    const uint64_t Bytes =
        IsInferred ? Sum.TimedBytes : Sum.PageableBytes.value_or(0);
    const uint64_t Ns = IsInferred ? Sum.TimedBytesNs : Sum.PageableNs;
    const std::optional<double> Link = linkBandwidth(Of, Sum);
    const double PinnedRate = PinnedShare * Link.value_or(AssumedLink) / 1e9;
    const uint64_t SavingNs =
        minus(Ns, wholeNumber(static_cast<double>(Bytes) / PinnedRate) +
                      Sum.TimedBytes / Sum.Timed / PinnedBytesPerNs);
    if (SavingNs >= Ns / 4 && Advice.isWorthReporting(SavingNs))
      Advice.add({Of,
                  evidence::PageableCopy{Bytes, PinnedRate, Link.has_value(),
                                         IsInferred},
                  Ns, SavingNs});
  }
}

} // namespace gpuinstr
