#include "core/Bursts.h"

#include "core/Hash.h"

#include <utility>

namespace gpuinstr {

void Bursts::start(void (*Given)(bool)) {
  const std::lock_guard Guard(Lock);
  Switch = Given;
  Cost.markBursts();
  IsOn = true;
  Switch(true);
  IsActive = true;
}

bool Bursts::switchTo(bool On) {
  if (IsOn.exchange(On) == On)
    return false;
  const uint64_t BeforeNs = Now();
  Switch(On);
  Cost.add(Now() - BeforeNs);
  return true;
}

Bursts::Choice Bursts::choose(bool IsCertain) {
  // New kernels tend to come together, and then share one switch.
  constexpr int64_t CertainRun = 16;
  // A program that makes new kernels without end must keep to the budget too.
  constexpr double DeepestDebtNs = 100e6;
  if (!IsCertain && skip())
    return {};
  // Not waited for, because its holder may be in the driver.
  const std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard)
    return IsCertain ? Choice{1, 0, false, false, true} : aside();
  if (IsCertain &&
      CreditNs + Cost.budget() * static_cast<double>(Now() - PlannedNs) -
              static_cast<double>(Cost.spentNs() - SpentAtPlanNs) >
          -DeepestDebtNs) {
    const bool IsFirst = switchTo(true);
    CertainLeft = IsFirst || CertainLeft ? CertainRun : 0;
    // While every call is traced anyway, this one is part of the burst.
    BurstLeft -= Weight == 1 && GapLeft <= 0 && BurstLeft > 1 ? 1 : 0;
    return {1, 0, false, IsFirst, true};
  }
  if (CertainLeft > 0) {
    --CertainLeft;
    return {1};
  }
  if (BurstLeft == 0 || isBurstTooDear())
    planPeriod();
  if (GapLeft > 0) {
    const bool WasOn = switchTo(false);
    SpentAtBurstNs = Cost.spentNs();
    return {0, 0, --GapLeft < Controls && !WasOn};
  }
  --BurstLeft;
  return {Weight, Group, false, switchTo(true)};
}

// Its length was planned from earlier calls, and a graph's launch can cost as
// much as a hundred of those.
bool Bursts::isBurstTooDear() const {
  return Length - BurstLeft >= ShortestBurst &&
         static_cast<double>(Cost.spentNs() - SpentAtBurstNs) >
             2 * WantedBurstNs;
}

void Bursts::planPeriod() {
  // Savings from a quiet time must not be spent in one long slowdown.
  constexpr double MostCreditNs = 10e6;
  constexpr double HighestWeight = 1 << 20;
  const uint64_t NowNs = Now();
  const auto PassedNs =
      static_cast<double>(NowNs - std::exchange(PlannedNs, NowNs));
  const uint64_t SpentNs = SpentAtBurstNs = Cost.spentNs();
  const auto LastNs =
      static_cast<double>(SpentNs - std::exchange(SpentAtPlanNs, SpentNs));
  const int64_t Traced = Length - BurstLeft;
  const double CallNs =
      PassedNs /
      std::max<double>(Gap - std::max<int64_t>(GapLeft, 0) + Traced, 1);
  CreditNs =
      std::min(CreditNs + Cost.budget() * PassedNs - LastNs, MostCreditNs);
  if (Traced) {
    const double EachNs = std::max(LastNs / static_cast<double>(Traced), 1.0);
    Length = std::clamp(static_cast<int64_t>(WantedBurstNs / EachNs),
                        ShortestBurst, LongestBurst);
    BurstNs = EachNs * static_cast<double>(Length);
  }
  // A period must earn its burst, and repay some of any debt.
  const double NeededNs =
      CreditNs >= BurstNs ? 0
                          : BurstNs + std::clamp(-CreditNs / 4, 0.0, BurstNs);
  const double EarnedNs = Cost.budget() * CallNs * static_cast<double>(Length);
  Weight = 1 + static_cast<uint32_t>(
                   std::min(NeededNs / std::max(EarnedNs, 1.0), HighestWeight));
  const int64_t Untraced = (Weight - 1) * Length;
  Random = mixHash(Random, NowNs);
  const auto Lead = static_cast<int64_t>(Random % (Untraced + 1));
  GapLeft = Gap = std::exchange(Rest, Untraced - Lead) + Lead;
  BurstLeft = Length;
  ExpectedNs = CallNs * static_cast<double>(Gap);
  Group = (Group + 1) % format::SampleGroupCount;
}

void Bursts::checkPace() {
  constexpr double SlackNs = 200e6;
  const std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard || GapLeft <= Controls ||
      static_cast<double>(Now() - PlannedNs) < 3 * ExpectedNs + SlackNs)
    return;
  Rest = 0;
  planPeriod();
}

} // namespace gpuinstr
