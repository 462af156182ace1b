#include "core/SamplePlan.h"
#include "cuda/EventBias.h"

#include <functional>
#include <gtest/gtest.h>
#include <random>

namespace gpuinstr {
namespace {

struct Outcome {
  double Error;
  uint64_t Samples;
};

Outcome sample(uint32_t Phase, uint64_t Calls,
               const std::function<uint64_t(uint64_t)> &NsOf) {
  SamplePlan Plan(Phase);
  double Total = 0;
  double WeightedNs = 0;
  double Weights = 0;
  uint64_t Samples = 0;
  for (uint64_t Call = 0; Call < Calls; ++Call) {
    const uint64_t Ns = NsOf(Call);
    Total += Ns;
    if (const uint32_t Weight = Plan.next()) {
      Plan.observe(Ns);
      WeightedNs += Weight * Ns;
      Weights += Weight;
      ++Samples;
    }
  }
  return {std::abs(WeightedNs / Weights * Calls / Total - 1), Samples};
}

TEST(SamplePlan, NoPeriodFoolsIt) {
  std::mt19937 Random(1);
  for (uint64_t Period = 2; Period <= 260; ++Period) {
    // One call in each period takes five times as long as the rest.
    const auto NsOf = [&](uint64_t Call) {
      return Call % Period ? 10'000 : 50'000;
    };
    EXPECT_LT(sample(Random(), 100'000, NsOf).Error, 0.05) << Period;
  }
}

TEST(SamplePlan, FollowsATrend) {
  EXPECT_LT(
      sample(7, 100'000, [](uint64_t Call) { return 10'000 + Call; }).Error,
      0.02);
}

TEST(SamplePlan, SamplesWhatItCanAfford) {
  const auto Lasting = [](uint64_t Ns) {
    return [Ns](uint64_t) { return Ns; };
  };
  EXPECT_EQ(sample(7, 8, Lasting(10'000)).Samples, 8U);
  EXPECT_EQ(sample(7, 1000, Lasting(5'000'000)).Samples, 1000U);
  EXPECT_LT(sample(7, 1'000'000, Lasting(10'000)).Samples, 5000U);
  EXPECT_LT(sample(7, 1'000'000, Lasting(1'000)).Samples, 300U);
}

TEST(EventBias, DependsOnWhoWaitedForWhom) {
  using cuda::withoutBias;
  // Two medians from an H100, for a kernel that CUPTI gives 10.05 us.
  EXPECT_NEAR(*withoutBias(13183, 1279, {12266, 11968, false, true, false}),
              10050, 200);
  EXPECT_NEAR(*withoutBias(15391, 1247, {3978, 2800, true, false, false}),
              10050, 200);
  EXPECT_EQ(withoutBias(1000, 1247, {3978, 2800, true, false, false}), 0U);
}

TEST(EventBias, ASlowCallSpoilsOnlyShortWork) {
  const cuda::Bracketing LoadsItsModule{1'000'000, 3000, true, false, false};
  EXPECT_FALSE(cuda::withoutBias(1'020'000, 1250, LoadsItsModule));
  EXPECT_NEAR(*cuda::withoutBias(2'000'000, 1250, LoadsItsModule), 1'000'000,
              2000);
}

} // namespace
} // namespace gpuinstr
