#include "opencl/ClockOffset.h"

#include <gtest/gtest.h>

namespace gpuinstr::opencl {
namespace {

/// The device's clock is far ahead of the host's.
constexpr uint64_t Ahead = 1'700'000'000'000'000'000;

TEST(ClockOffset, IsKeptWhileItFits) {
  EXPECT_EQ(adjustedOffset(-Ahead, {Ahead + 105, Ahead + 200, 100, 110, 300}),
            -Ahead);
}

TEST(ClockOffset, PutsTheQueueingInsideItsCall) {
  EXPECT_EQ(Ahead + adjustedOffset(0, {Ahead, Ahead + 50, 100, 110, 900}),
            110U);
  EXPECT_EQ(5 + adjustedOffset(0, {5, 55, 100, 110, 900}), 100U);
}

TEST(ClockOffset, LetsNoWorkEndAfterItWasSeenToHave) {
  const CommandTimes Slow{Ahead, Ahead + 7000, 1000, 6000, 8100};
  EXPECT_EQ(Slow.EndNs + adjustedOffset(0, Slow), Slow.SeenEndedNs);
}

TEST(LateStamps, AreToldFromDriftAndFromSlowCalls) {
  constexpr uint64_t Ms = 1'000'000;
  LateStamps Stamps;
  const auto IsLate = [&](uint64_t CallNs, uint64_t ForNs, uint64_t StampNs) {
    return Stamps.isLate({Ahead + StampNs, 0, CallNs, CallNs + ForNs, 0});
  };
  EXPECT_FALSE(IsLate(Ms, 5000, Ms + 2000));
  EXPECT_FALSE(IsLate(2 * Ms, 50 * Ms, 51 * Ms));
  EXPECT_TRUE(IsLate(60 * Ms, 5000, 70 * Ms));
  EXPECT_TRUE(IsLate(61 * Ms, 5000, 70 * Ms));
  EXPECT_FALSE(IsLate(100'000 * Ms, 5000, 100'010 * Ms));
  EXPECT_TRUE(IsLate(100'001 * Ms, 5000, 100'020 * Ms));
}

} // namespace
} // namespace gpuinstr::opencl
