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

} // namespace
} // namespace gpuinstr::opencl
