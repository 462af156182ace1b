#include "advice/Ranks.h"
#include "contract/Metrics.h"
#include "model/Job.h"

namespace gpuinstr {
namespace {

using ByRank = std::map<int64_t, uint64_t>;

/// How one rank's time at some place stands to the other ranks' median.
struct Comparison {
  uint64_t OwnNs = 0;
  uint64_t UsualNs = 0;
  const Subject *Of = nullptr;
  /// Set for the host's code between two calls.
  const Subject *Until = nullptr;

  uint64_t excess() const { return minus(OwnNs, UsualNs); }
};

/// Ranks has every rank to be compared, and Times may lack some.
Comparison compare(const ByRank &Times, const ByRank &Ranks, int64_t Slow) {
  Comparison Result;
  std::vector<uint64_t> Others;
  for (const int64_t Rank : llvm::make_first_range(Ranks)) {
    const auto Known = Times.find(Rank);
    (Rank == Slow ? Result.OwnNs : Others.emplace_back()) =
        Known == Times.end() ? 0 : Known->second;
  }
  llvm::sort(Others);
  Result.UsualNs = Others[(Others.size() - 1) / 2];
  return Result;
}

bool waitsForRanks(const Subject &Of) {
  return Of.Kind == GPUINSTR_KIND_MPI ? !startsJob(Of)
                                      : Of.Kind == GPUINSTR_KIND_KERNEL &&
                                            metrics::waitsForOthers(Of.Name);
}

ByRank timesOf(const Row &Line) {
  ByRank Times;
  for (const auto &[Rank, Own] : Line.Sum.ByRank)
    Times[Rank] = Line.Sum.Device.Sum ? Own.DeviceNs : Own.HostNs;
  return Times;
}

Comparison slowestLine(const Adviser &Given, const ByRank &Ranks,
                       int64_t Slow) {
  Comparison Worst;
  for (const Row &Line : Given.lines()) {
    if (Line.Of.Kind == GPUINSTR_KIND_MPI ||
        Line.Of.Kind == GPUINSTR_KIND_RANGE ||
        Line.Of.Kind == GPUINSTR_KIND_SYNC || waitsForRanks(Line.Of))
      continue;
    if (const Comparison Next = compare(timesOf(Line), Ranks, Slow);
        Next.excess() > Worst.excess())
      Worst = {Next.OwnNs, Next.UsualNs, &Line.Of};
  }
  return Worst;
}

Comparison slowestHostCode(const Adviser &Given, const ByRank &Ranks,
                           int64_t Slow) {
  Tallies Gaps;
  std::map<const Tally *, ByRank> Times;
  for (const Activity &Done : Given.activities())
    for (const HostCall &Call : Done.calls())
      if (Call.Next && Call.Of->Rank)
        Times[&Gaps.add(Call.Of, Call.Next->Of)][*Call.Of->Rank] +=
            minus(Call.Next->StartNs, Call.EndNs);
  Comparison Worst;
  for (const auto &[Key, Gap] : Gaps.all())
    if (const Comparison Next = compare(Times[&Gap], Ranks, Slow);
        Next.excess() > Worst.excess())
      Worst = {Next.OwnNs, Next.UsualNs, Gap.Of, Gap.Other};
  return Worst;
}

/// Of the ranks that finished: another's last wait has no time.
ByRank waitsOf(const Adviser &Given) {
  ByRank Waits;
  for (const Process &Next : Given.run().Processes)
    if (Next.Rank && Next.Complete)
      Waits[*Next.Rank] = 0;
  for (const Process &Next : Given.run().Processes)
    if (Next.Rank && !Next.Complete)
      Waits.erase(*Next.Rank);
  for (const Row &Line : Given.lines())
    if (waitsForRanks(Line.Of))
      for (const auto &[Rank, Ns] : timesOf(Line))
        if (const auto Own = Waits.find(Rank); Own != Waits.end())
          Own->second += Ns;
  return Waits;
}

const Subject &longestWait(const Adviser &Given, const ByRank &Ranks,
                           int64_t Slow) {
  const auto Lag = [&](const Row &Line) {
    const Comparison Times = waitsForRanks(Line.Of)
                                 ? compare(timesOf(Line), Ranks, Slow)
                                 : Comparison();
    return minus(Times.UsualNs, Times.OwnNs);
  };
  return llvm::max_element(
             Given.lines(),
             [&](const Row &A, const Row &B) { return Lag(A) < Lag(B); })
      ->Of;
}

} // namespace

// The rank that everyone waits for is the one that waits least.
void findImbalance(Adviser &Given) {
  const ByRank Waits = waitsOf(Given);
  if (Waits.size() < 2)
    return;
  const auto [Slow, LeastNs] = *llvm::min_element(Waits, llvm::less_second());
  const uint64_t LagNs = compare(Waits, Waits, Slow).UsualNs - LeastNs;
  if (!mattersToJob(LagNs, Given))
    return;
  const Subject &Wait = longestWait(Given, Waits, Slow);
  if (!Wait.From)
    return;
  Comparison Cause = slowestLine(Given, Waits, Slow);
  // While the host is between calls, a slow kernel may be what it polls for.
  if (const Comparison Host = slowestHostCode(Given, Waits, Slow);
      Cause.excess() < LagNs / 2 && Host.excess() > Cause.excess())
    Cause = Host;
  uint64_t AllNs = 0;
  for (const uint64_t Ns : llvm::make_second_range(Waits))
    AllNs += Ns;
  const std::string Who = "rank " + std::to_string(Slow);
  Advice Found{
      Wait,
      "the other ranks wait here for " + Who,
      "The other ranks typically waited " + durationText(LagNs) +
          " longer than " + Who + ", most of all in " + nameOf(Wait) + " at " +
          Given.place(Wait) + ".",
      "Share the work more evenly among the ranks. If " + Who +
          " has no more than the others, look at its host and its GPU.",
      AllNs - LeastNs * Waits.size(),
      AllNs / Waits.size() - LeastNs};
  if (Cause.excess() >= LagNs / 3) {
    Found.Of = *Cause.Of;
    Found.Related = &Wait.From->Where;
    Found.Summary =
        "the other ranks wait for " + Who + ", which takes longer in " +
        (Cause.Until ? "the host code after this line" : nameOf(*Cause.Of));
    Found.Evidence =
        "It took " + durationText(Cause.OwnNs) +
        (Cause.Until ? " from here to " + Given.place(*Cause.Until) : " here") +
        ", and the others " + durationText(Cause.UsualNs) + ". " +
        Found.Evidence;
  }
  std::vector<int64_t> Alike;
  for (const auto &[Rank, Ns] : Waits)
    if (Rank != Slow && Ns - LeastNs < LagNs / 10)
      Alike.push_back(Rank);
  if (!Alike.empty())
    Found.Evidence += " They wait nearly as long for " + ranksText(Alike) + ".";
  Found.IsOfRanks = true;
  Given.say(std::move(Found));
}

} // namespace gpuinstr
