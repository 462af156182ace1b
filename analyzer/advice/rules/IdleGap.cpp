#include "advice/Adviser.h"

namespace gpuinstr {
namespace {

/// Setting up before the first kernel, and checking after the last, are no
/// gaps.
Span kernelsSpan(const Activity &Done) {
  Span All{UINT64_MAX, 0};
  for (const DeviceWork &Next : Done.work())
    if (Next.Of->Kind == GPUINSTR_KIND_KERNEL)
      All = {std::min(All.StartNs, Next.EndNs),
             std::max(All.EndNs, Next.StartNs)};
  return All;
}

} // namespace

void findIdleGaps(Adviser &Given) {
  // Below this it is only the way from one call to the next.
  constexpr uint64_t ShortestGapNs = 20'000;
  constexpr uint64_t ShortestLoneGapNs = 100'000'000;
  constexpr uint64_t FewestGaps = 3;
  Tallies Gaps;
  for (const Activity &Done : Given.activities()) {
    const Span Active = kernelsSpan(Done);
    const auto Add = [&](const HostCall &From, const HostCall &To, Span Gap) {
      const uint64_t Idle = Done.idleNs({std::max(Gap.StartNs, Active.StartNs),
                                         std::min(Gap.EndNs, Active.EndNs)});
      // The thread that the GPU is waiting for is the one that feeds it next.
      const DeviceWork *Next = Idle ? Done.workFrom(Gap.EndNs) : nullptr;
      if (!Next || Next->Thread != From.Thread)
        return;
      Tally &Sum = Gaps.add(From.Of, &From == &To ? nullptr : To.Of);
      Sum.Ns += Idle >= ShortestGapNs ? Idle : 0;
      Sum.Amount += Idle >= ShortestGapNs;
    };
    for (const HostCall &Call : Done.calls()) {
      if (Call.Next)
        Add(Call, *Call.Next, {Call.EndNs, Call.Next->StartNs});
      if (Call.Of->Kind == GPUINSTR_KIND_BUILD)
        Add(Call, Call, Call);
    }
  }
  const uint64_t BusyNs = Given.run().busyNs().value_or(0);
  for (const auto &[Key, Sum] : Gaps.all()) {
    // Host work can hide behind no more GPU work than there is.
    const uint64_t SavingNs = Sum.Other ? std::min(Sum.Ns, BusyNs) : Sum.Ns;
    // A few long gaps among many short ones are the system's doing.
    constexpr uint64_t LeastNs = 1'000'000;
    const bool IsRegular =
        Sum.Ns >= LeastNs && Sum.Amount >= std::max(FewestGaps, Sum.Calls / 4);
    if ((!IsRegular &&
         Sum.Ns < ShortestLoneGapNs * std::max<uint64_t>(Sum.Amount, 1)) ||
        Sum.Ns < BusyNs / 5 || !Given.matters(SavingNs))
      continue;
    const std::string Idle = "The GPU was idle for " + durationText(Sum.Ns) +
                             ", in " + countOf(Sum.Amount, "gap", "gaps");
    if (Sum.Other)
      Given.say(
          {*Sum.Of, "the GPU is idle while the host works after this line",
           Idle + ", between this " + Sum.Of->Api +
               " and the next GPU call at " + Given.place(*Sum.Other) + ".",
           "Give the GPU its next work before that host code, and wait only "
           "where a result is needed; or move "
           "that code to the GPU.",
           Sum.Ns, SavingNs, nullptr, &Sum.Other->From->Where});
    else
      Given.say({*Sum.Of, "the GPU is idle during this " + Sum.Of->Api,
                 Idle + ", with kernels before and after.",
                 "Build each program once, before its first use, and keep it.",
                 Sum.Ns, SavingNs});
  }
}

} // namespace gpuinstr
