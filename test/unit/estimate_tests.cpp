#include "profile/Figures.h"
#include "profile/Profile.h"

#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace gpuinstr {
namespace {

/// Two lines of a library's caller launch one kernel, and a graph is replayed.
class Sampled {
public:
  enum : uint32_t { FirstLine = 1, SecondLine, ByName, Launch, Node };

  Sampled() {
    Source.Header.Mode = format::Mode::Light;
    Source.Sampling[1] = {0.01, 0, true};
    Source.Strings[1] = "gemm";
    for (const uint32_t Id : {FirstLine, SecondLine, ByName, Launch, Node}) {
      record::Operation &Own = Source.Operations[Id];
      Own.Kind = Id == Launch ? GPUINSTR_KIND_GRAPH : GPUINSTR_KIND_KERNEL;
      Own.Site = Id <= ByName ? 1 : Id;
      Own.Name = Id != Launch;
      Own.ExpectsWork = Id != Launch;
      Own.IsUnsampled = Id == ByName;
      // The rows are told apart by their streams.
      Source.Streams[Own.Stream = Id] = {};
      Source.CallTotals.emplace_back().Operation = Id;
    }
  }

  void call(uint32_t Operation, uint64_t Ns, uint64_t Weight, unsigned Group) {
    const bool IsGraph = Operation == Launch;
    ++Source.CallTotals[(Weight || IsGraph ? Operation : ByName) - 1].Calls;
    if (!Weight)
      return;
    record::WorkTotals &Work = Source.WorkTotals[Operation];
    Work.Operation = Work.Stream = IsGraph ? Node : Operation;
    Work.Kind = GPUINSTR_KIND_KERNEL;
    Work.CountsAsCall = IsGraph;
    const record::Times Before =
        Work.OnDevice.value_or(record::Times{0, Ns, Ns});
    Work.OnDevice = {Before.SumNs + Ns, std::min(Before.MinNs, Ns),
                     std::max(Before.MaxNs, Ns)};
    ++Work.Timed;
    ++Work.Durations[llvm::Log2_64(Ns)];
    Work.QueuedNs += 3;
    Work.Weight += Weight;
    Work.WeightedNs += Weight * Ns;
    record::Samples &Samples = Source.Samples[Operation];
    const double Spread = std::sqrt(Weight * (Weight - 1));
    Samples.Issuer = Operation;
    ++Samples.Calls;
    Samples.Weight += Weight;
    Samples.SquaredWeights += static_cast<double>(Weight * Weight);
    Samples.GroupCalls[Group] += Spread;
    Samples.GroupNs[Group] += Spread * static_cast<double>(Ns);
  }

  Totals of(uint32_t Operation) const {
    const auto Run = buildProfile({}, {Source});
    Totals Sum;
    for (const Row &Next : Run->Rows)
      if (Next.Of.OnStream && Next.Of.OnStream->Id == Operation)
        Sum.add(Next.Sum);
    return Sum;
  }

  Recording Source;
};

TEST(Estimates, GiveUnsampledCallsToTheLinesOfRandomSamples) {
  Sampled Run;
  Run.call(Sampled::FirstLine, 9000, 1, 0);
  for (unsigned Call = 0; Call < 1000; ++Call)
    Run.call(Sampled::SecondLine, 50, Call % 100 ? 0 : 100, Call / 100 % 8);
  const Totals Once = Run.of(Sampled::FirstLine);
  EXPECT_EQ(std::tie(Once.Calls, Once.CallsAreEstimate), std::tuple(1U, false));
  EXPECT_EQ(Once.DeviceNs, 9000U);
  EXPECT_EQ(Once.Doubt.ns(), 0U);
  const Totals Usual = Run.of(Sampled::SecondLine);
  EXPECT_EQ(std::tie(Usual.Calls, Usual.CallsAreEstimate, Usual.Untimed),
            std::tuple(1000U, true, 0U));
  EXPECT_EQ(Usual.DeviceNs, 50'000U);
  EXPECT_EQ(Usual.QueuedNs, 3000U);
  EXPECT_EQ(Run.of(Sampled::ByName).Calls, 0U);
}

TEST(Estimates, KeepUnsampledCallsOnTheirOwnStream) {
  Sampled Run;
  Run.Source.Operations[Sampled::ByName].Stream = Sampled::FirstLine;
  for (unsigned Call = 0; Call < 2000; ++Call)
    Run.call(Sampled::FirstLine, 50, Call % 100 ? 0 : 100, Call / 100 % 8);
  for (unsigned Call = 0; Call < 20; ++Call)
    Run.call(Sampled::SecondLine, 50, 100, Call % 8);
  EXPECT_EQ(Run.of(Sampled::FirstLine).Calls, 2000U);
}

TEST(Estimates, WeighTheMedianByTheCallsThatSamplesStandFor) {
  Sampled Run;
  for (unsigned Call = 0; Call < 3000; ++Call)
    Run.call(Sampled::FirstLine, 5000, Call % 100 ? 0 : 100, 0);
  for (unsigned Call = 0; Call < 200; ++Call)
    Run.call(Sampled::SecondLine, 800'000, Call % 2 ? 0 : 2, 0);
  Row Whole{{}, Run.of(Sampled::FirstLine)};
  Whole.Sum.add(Run.of(Sampled::SecondLine));
  EXPECT_LT(figure(FigureId::DeviceMedianNs).numberOf(Whole), 10'000);
}

TEST(Estimates, ShowCallsWithoutAnySampleAsUntimed) {
  Sampled Run;
  Run.call(Sampled::FirstLine, 50, 0, 0);
  EXPECT_EQ(Run.of(Sampled::ByName).Untimed, 1U);
}

TEST(Estimates, ScaleANodeByTheLaunchesOfItsGraph) {
  Sampled Run;
  for (unsigned Call = 0; Call < 777; ++Call)
    Run.call(Sampled::Launch, 10, Call % 200 ? 0 : 150, Call / 200);
  EXPECT_EQ(Run.of(Sampled::Node).Calls, 777U);
  EXPECT_EQ(Run.of(Sampled::Node).DeviceNs, 7770U);
}

TEST(Estimates, DoubtAllOfWhatOneSampleStandsFor) {
  Sampled Run;
  for (unsigned Call = 0; Call < 11; ++Call)
    Run.call(Sampled::FirstLine, 10, Call == 0, 0);
  EXPECT_EQ(Run.of(Sampled::FirstLine).Doubt.ns(), 100U);
}

TEST(Estimates, GetNoSurerFromSamplesThatStandOnlyForThemselves) {
  const auto BarAfter = [](unsigned FirstCalls) {
    Sampled Run;
    for (unsigned Call = 0; Call < FirstCalls; ++Call)
      Run.call(Sampled::FirstLine, 100, 1, 0);
    Run.call(Sampled::FirstLine, 1100, 1, 0);
    for (unsigned Call = 0; Call < 16'000; ++Call)
      Run.call(Sampled::FirstLine, 100, Call % 1000 ? 0 : 1000, Call / 2000);
    return static_cast<double>(
        Run.of(Sampled::FirstLine).Doubt.ns().value_or(0));
  };
  // One more of the 16 samples might have been 1,000 ns longer.
  EXPECT_NEAR(BarAfter(0), 1000 * 1000, 100'000);
  EXPECT_NEAR(BarAfter(60), 1000 * 1000, 100'000);
}

TEST(Estimates, LieWithinErrorBarsThatAreNotFarTooWide) {
  constexpr unsigned Runs = 200;
  constexpr unsigned Length = 10;
  constexpr unsigned Weight = 20;
  std::mt19937 Random(5); // NOLINT(cert-msc32-c, cert-msc51-cpp): seeded
  unsigned Within = 0;
  unsigned WithinAQuarter = 0;
  for (unsigned Done = 0; Done < Runs; ++Done) {
    Sampled Run;
    uint64_t TrueNs = 0;
    for (unsigned Period = 0; Period < 24; ++Period) {
      const unsigned Burst = Random() % Weight;
      for (unsigned Call = 0; Call < Length * Weight; ++Call) {
        const bool IsFirst = Random() % 3 == 0;
        const uint64_t Ns = 1000 + Random() % 1000;
        TrueNs += IsFirst ? Ns : 0;
        Run.call(IsFirst ? Sampled::FirstLine : Sampled::SecondLine, Ns,
                 Call / Length == Burst ? Weight : 0, Period % 8);
      }
    }
    const Totals Sum = Run.of(Sampled::FirstLine);
    const uint64_t Ns = Sum.DeviceNs.value_or(0);
    const uint64_t ErrorNs = std::max(Ns, TrueNs) - std::min(Ns, TrueNs);
    Within += ErrorNs <= Sum.Doubt.ns();
    WithinAQuarter += 4 * ErrorNs <= Sum.Doubt.ns();
  }
  EXPECT_GE(Within, Runs * 9 / 10);
  EXPECT_LT(WithinAQuarter, Runs * 6 / 10);
}

} // namespace
} // namespace gpuinstr
