#include "profile/Estimates.h"

#include "profile/RecordTotals.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numeric>

namespace gpuinstr {
namespace {

/// Shares out a whole number so that the rounded shares add up to it.
class Sharer {
public:
  Sharer(uint64_t Amount, uint64_t AllParts)
      : Amount(Amount), AllParts(AllParts) {}

  uint64_t take(uint64_t Parts) {
    const uint64_t Before = scaled(Taken, Amount, AllParts);
    return minus(scaled(Taken += Parts, Amount, AllParts), Before);
  }

private:
  uint64_t Amount;
  uint64_t AllParts;
  uint64_t Taken = 0;
};

} // namespace

Estimates::Estimates(const Recording &Source, const ById<uint64_t> &WithWork)
    : Source(Source) {
  const std::set<StratumKey> Pooled = keysThatPoolStreams();
  const auto KeyOf = [&](const record::Operation &Own) {
    return keyOf(Own, Pooled.count(keyOf(Own, 0)) ? 0 : Own.Stream);
  };
  for (const auto &[Id, Own] : Source.Operations)
    if (Own.IsUnsampled)
      Strata[KeyOf(Own)].ByName.push_back(Id);
  const auto StratumOf = [&](uint32_t Id) -> Stratum & {
    const auto Shared = Strata.find(KeyOf(Source.Operations.get(Id)));
    return Shared == Strata.end() ? Strata[{Id}] : Shared->second;
  };
  for (const uint32_t Id : llvm::make_first_range(Source.WorkTotals)) {
    const record::Samples Own = samplesOf(Id);
    Issuer &From = Issuers[Own.Issuer];
    Stratum &In = StratumOf(Own.Issuer);
    if (!std::exchange(From.In, &In))
      In.Sampled.push_back(Own.Issuer);
    From.Samples += Own.Calls;
    From.Weight += Own.Weight;
    From.SquaredWeights += Own.SquaredWeights;
    for (auto [Sum, Calls] : llvm::zip(In.GroupCalls, Own.GroupCalls))
      Sum += Calls;
  }
  for (Stratum &Own : llvm::make_second_range(Strata))
    shareOut(Own, WithWork);
  std::map<uint32_t, Sharer> Sharers;
  for (const auto &[Id, Work] : Source.WorkTotals) {
    const uint32_t Operation = samplesOf(Id).Issuer;
    const Issuer &From = Issuers.get(Operation);
    InferredWork[Id] =
        Sharers.try_emplace(Operation, From.Inferred, From.represented())
            .first->second.take(From.Weight > From.Samples
                                    ? minus(Work.Weight, Work.Timed)
                                    : Work.Timed);
  }
}

Estimates::StratumKey Estimates::keyOf(const record::Operation &Own,
                                       uint32_t Stream) {
  return {0U, Own.Site, Own.Name, Own.Device, Own.Likeness, Stream};
}

std::set<Estimates::StratumKey> Estimates::keysThatPoolStreams() const {
  constexpr size_t FewestGroups = 4;
  // Only random samples fall into a group.
  std::map<StratumKey, std::set<size_t>> Groups;
  for (const record::Samples &Own : llvm::make_second_range(Source.Samples)) {
    const record::Operation &Issuer = Source.Operations.get(Own.Issuer);
    for (const auto [Group, Calls] : llvm::enumerate(Own.GroupCalls))
      if (Calls > 0)
        Groups[keyOf(Issuer, Issuer.Stream)].insert(Group);
  }
  std::set<StratumKey> Pooled;
  for (const record::Operation &Own :
       llvm::make_second_range(Source.Operations))
    if (Own.IsUnsampled && Groups[keyOf(Own, Own.Stream)].size() < FewestGroups)
      Pooled.insert(keyOf(Own, 0));
  return Pooled;
}

record::Samples Estimates::samplesOf(uint32_t WorkId) const {
  const record::WorkTotals &Work = Source.WorkTotals.get(WorkId);
  return Source.Samples.count(WorkId)
             ? Source.Samples.get(WorkId)
             : record::Samples{Work.Operation, Work.Timed, Work.Weight};
}

void Estimates::shareOut(Stratum &Own, const ById<uint64_t> &WithWork) {
  // A call that was traced for certain, such as a first one, says nothing about
  // which lines make the usual calls.
  const bool HasRandomSamples = llvm::any_of(Own.Sampled, [&](uint32_t Id) {
    return Issuers[Id].Weight > Issuers[Id].Samples;
  });
  const auto PartsOf = [&](const Issuer &From) {
    return HasRandomSamples ? minus(From.Weight, From.Samples) : From.Samples;
  };
  for (const uint32_t Id : Own.Sampled)
    Own.Represented += PartsOf(Issuers[Id]);
  uint64_t Unsampled = 0;
  for (const uint32_t Id :
       Own.Represented ? Own.ByName : std::vector<uint32_t>()) {
    Unsampled += WithWork.get(Id);
    Issuers[Id].Moved = static_cast<int64_t>(0 - WithWork.get(Id));
  }
  Sharer Shares(Unsampled, Own.Represented);
  for (const uint32_t Id : Own.Sampled) {
    Issuer &From = Issuers[Id];
    const uint64_t Share = Shares.take(PartsOf(From));
    From.Moved = static_cast<int64_t>(Share);
    From.Inferred =
        From.Samples ? minus(WithWork.get(Id) + Share, From.Samples) : 0;
  }
}

Uncertainty Estimates::doubtOf(uint32_t WorkId, double InferredNs) const {
  // Student's t at 95%, for 2 groups and more.
  constexpr std::array Quantiles = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36};
  const record::WorkTotals &Work = Source.WorkTotals.get(WorkId);
  const record::Samples Own = samplesOf(WorkId);
  const Issuer &From = Issuers.get(Own.Issuer);
  const record::Times &Times = *Work.OnDevice;
  Uncertainty Found;
  Found.IsUnknown = Source.Sampling.empty();
  Found.OtherNs = static_cast<double>(Own.TimerDoubtNs) *
                  static_cast<double>(Work.Timed + InferredWork.get(WorkId));
  const format::SampleGroups &Calls = From.In->GroupCalls;
  const auto Groups = llvm::count_if(Calls, [](double Sum) { return Sum > 0; });
  if (Groups < 2 || From.Weight <= From.Samples) {
    // Without groups to compare, the other calls may lie anywhere among the
    // samples. With one sample, or several lines, even that is unknown.
    const bool HasSpread = Work.Timed > 1 && From.In->Sampled.size() == 1;
    Found.OtherNs += HasSpread
                         ? static_cast<double>(Times.MaxNs - Times.MinNs) *
                               static_cast<double>(InferredWork.get(WorkId))
                         : InferredNs;
    return Found;
  }
  // Times are skewed, and a sample that has missed the rare long ones also
  // seems too steady. So allow for one more sample as long as the longest.
  const auto Timed = static_cast<double>(std::max<uint64_t>(Work.Timed, 1));
  // That sample would stand for as many calls as the heavy ones do, so this
  // takes Kish's effective sample size and not the number of samples.
  const double ShareOfOne =
      std::max(1 / Timed, From.SquaredWeights /
                              std::pow(static_cast<double>(From.Weight), 2));
  Found.OtherNs += std::max(static_cast<double>(Times.MaxNs) -
                                static_cast<double>(Times.SumNs) / Timed,
                            0.0) *
                   static_cast<double>(InferredWork.get(WorkId)) * ShareOfOne;
  const auto Many = static_cast<double>(Groups);
  const double Scale = Quantiles[Groups - 2] * std::sqrt(Many / (Many - 1)) *
                       static_cast<double>(From.Inferred) /
                       static_cast<double>(From.represented());
  const double NsOfCall =
      std::accumulate(Own.GroupNs.begin(), Own.GroupNs.end(), 0.0) /
      std::accumulate(Calls.begin(), Calls.end(), 0.0);
  for (size_t Group = 0; Group < Calls.size(); ++Group)
    Found.GroupNs[Group] =
        Scale * (Own.GroupNs[Group] - NsOfCall * Calls[Group]);
  return Found;
}

void Estimates::scale(uint32_t WorkId, Totals &Sum) const {
  const record::WorkTotals &Work = Source.WorkTotals.get(WorkId);
  if (!Sum.DeviceNs || !Work.OnDevice)
    return;
  const Issuer &From = Issuers.get(samplesOf(WorkId).Issuer);
  const uint64_t InferredNs =
      scaled(From.Weight > From.Samples ? minus(Work.WeightedNs, *Sum.DeviceNs)
                                        : *Sum.DeviceNs,
             From.Inferred, From.represented());
  const uint64_t All = Work.Timed + InferredWork.get(WorkId);
  // A recording from before there were error bars keeps the figure that it had.
  Sum.DeviceNs = Sum.DeviceNsByKind[Work.Kind] =
      Source.Sampling.empty() ? scaled(Work.WeightedNs, All, Work.Weight)
                              : *Sum.DeviceNs + InferredNs;
  Sum.DeviceIsEstimate = Sum.IsSampled = true;
  Sum.Doubt = doubtOf(WorkId, static_cast<double>(InferredNs));
  Sum.Inferred = InferredWork.get(WorkId);
  Sum.Calls += Sum.Inferred;
  Sum.CallsAreEstimate = Sum.Inferred && Work.CountsAsCall;
  for (auto &[Launch, Part] : Sum.Launches)
    Part = {Sum.Calls, *Sum.DeviceNs};
  // Short calls are sampled less often, so samples alone would not add up.
  for (auto &[Bucket, Times] : Sum.DeviceHistogram)
    Times = std::max(Times, scaled(Times, All, Work.Timed));
  for (Count *Amount : {&Sum.QueuedNs, &Sum.Bytes})
    if (*Amount)
      *Amount = scaled(**Amount, All, Work.Timed);
}

} // namespace gpuinstr
