#include "core/Bursts.h"
#include "cuda/cupti/SampledGraphs.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

/// A program whose clock moves only by its calls, and by tracing them.
class Bursting : public testing::TestWithParam<uint32_t> {
protected:
  static constexpr uint64_t TracedNs = 3000;
  static constexpr uint64_t SwitchNs = 500'000;

  Bursting() {
    NowNs = 1;
    Plan.start([](bool On) {
      IsOn = On;
      NowNs += On ? SwitchNs : 0;
    });
  }

  Bursts::Choice call(uint64_t Ns, bool IsCertain = false) {
    const Bursts::Choice Chosen = Plan.choose(IsCertain);
    EXPECT_EQ(IsOn, Chosen.Weight != 0);
    NowNs += Ns + (IsOn ? TracedNs : 0);
    Cost.add(IsOn ? TracedNs : 0);
    return Chosen;
  }

  static inline uint64_t NowNs = 1;
  static inline bool IsOn = false;
  SamplingCost Cost{nullptr, GetParam()};
  Bursts Plan{Cost, 1, 7, [] { return NowNs; }};
};

TEST_P(Bursting, SpendsMostOfItsBudgetAndNoMore) {
  while (NowNs < 20'000'000'000 / (GetParam() / 2500))
    call(10'000);
  const double Share =
      static_cast<double>(Cost.spentNs()) / static_cast<double>(NowNs);
  EXPECT_LT(Share, 1.2 * Cost.budget());
  EXPECT_GT(Share, 0.7 * Cost.budget());
}

TEST_P(Bursting, WeightsAddUpToTheCalls) {
  constexpr uint64_t Calls = 3'000'000;
  uint64_t Weights = 0;
  for (uint64_t Done = 0; Done < Calls; ++Done)
    Weights += call(Done < Calls / 2 ? 10'000 : 40'000).Weight;
  EXPECT_NEAR(static_cast<double>(Weights) / Calls, 1, 0.03);
}

TEST_P(Bursting, TracesAShortOrSlowProgramInFull) {
  for (int Done = 0; Done < 1000; ++Done)
    ASSERT_EQ(call(5'000).Weight, 1U);
  for (int Done = 0; Done < 20; ++Done)
    call(100'000'000);
  for (int Done = 0; Done < 5000; ++Done)
    ASSERT_EQ(call(2'000'000).Weight, 1U);
}

TEST_P(Bursting, TracesACertainCallBetweenBursts) {
  while (call(5'000).Weight) {
  }
  const Bursts::Choice Chosen = call(5'000, true);
  EXPECT_EQ(Chosen.Weight, 1U);
  EXPECT_TRUE(Chosen.IsFirst);
}

TEST_P(Bursting, NoticesThatCallsHaveSlowedDown) {
  for (int Done = 0; Done < 300'000; ++Done)
    call(4'000);
  while (call(4'000).Weight) {
  }
  int Untraced = 0;
  for (; !call(50'000'000).Weight; ++Untraced)
    Plan.checkPace();
  EXPECT_LT(Untraced, 1000);
}

INSTANTIATE_TEST_SUITE_P(Budgets, Bursting, testing::Values(2500, 10'000));

TEST(SampledGraphs, TracesOneMoreLaunchAfterEachGraphsSamples) {
  cuda::SampledGraphs Graphs;
  const int One = 0;
  const int Other = 0;
  EXPECT_FALSE(Graphs.needsTrace(&One, false));
  EXPECT_TRUE(Graphs.needsTrace(&One, true));
  EXPECT_TRUE(Graphs.needsTrace(&One, true));
  EXPECT_FALSE(Graphs.needsTrace(&Other, false));
  EXPECT_TRUE(Graphs.needsTrace(&One, false));
  EXPECT_FALSE(Graphs.needsTrace(&One, false));
}

TEST(DriverCost, IsNotMisledByCallsThatWait) {
  DriverCost Cost(50'000);
  uint64_t LastNs = 0;
  for (uint64_t Call = 0; Call < 200; ++Call) {
    Cost.addUnsampled(Call % 7 ? 4'000 : 9'000'000);
    LastNs = Cost.addSampled(Call % 5 ? 6'000 : 9'000'000);
  }
  EXPECT_EQ(LastNs, 2'000U);
}

} // namespace
} // namespace gpuinstr
