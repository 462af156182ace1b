// Figures whose exact value only a constructed run can show.
#include "made_run.h"

#include "analysis/diff/Comparison.h"
#include "profile/Grouping.h"
#include "profile/RecordTotals.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

TEST(Totals, KeepTheShortestAndLongestCall) {
  const Totals Sum =
      callTotals({1, 3, 0, 0, 0, 0, 0, record::Times{90, 20, 40}, 3}, {});
  EXPECT_EQ(Sum.HostMinNs, 20U);
  EXPECT_EQ(Sum.HostMaxNs, 40U);
}

TEST(Totals, LostRecordsCountAgainstHavingEnoughTimes) {
  Totals Sum;
  Sum.Timed = 1000;
  EXPECT_TRUE(Sum.hasEnoughDeviceTimes(5));
  EXPECT_FALSE(Sum.hasEnoughDeviceTimes(50));
}

TEST(Spread, ARankThatNeverReachesALineHasSpentNothingThere) {
  MadeRun Run;
  for (const unsigned Line : {1, 1, 2}) {
    MadeProcess &Rank = Run.addRank();
    Rank.device("a");
    Rank.work(Rank.operation(Line, "", GPUINSTR_KIND_KERNEL, {}, 1), 300);
  }
  const Spread Found = groupRows(Run.load().profile(), Grouping::Line)
                           .front()
                           .Sum.DeviceSpread.value_or(Spread());
  EXPECT_EQ(Found.MinNs, 0U);
  EXPECT_EQ(Found.MeanNs, 200U);
  EXPECT_EQ(Found.MaxNs, 300U);
}

Side sideWithHostTime(uint64_t Ns) {
  MadeRun Run;
  MadeProcess &Only = Run.addProcess();
  Only.device("a");
  Only.work(Only.operation(1, "", GPUINSTR_KIND_KERNEL, {}, 1), 300);
  Only.Source.CallTotals[0].Host = {Ns, Ns, Ns};
  Side Made;
  Made.add(Run.load().profile(), "run");
  return Made;
}

TEST(Gate, JudgesALinesHostTimeOnlyOnRequest) {
  const Side Before = sideWithHostTime(10'000'000);
  const Side After = sideWithHostTime(90'000'000);
  EXPECT_FALSE(compare(Before, After, {0.1, false}).fails());
  EXPECT_TRUE(compare(Before, After, {0.1, true}).fails());
}

/// Rank 0 sends two messages, and rank 1 records so many receives.
size_t messagesMatched(uint64_t Receives) {
  MadeRun Run;
  for (const bool Sends : {true, false}) {
    MadeProcess &Rank = Run.addRank();
    Rank.Source.Communicators[1].Key = 7;
    const uint64_t Calls = Sends ? 2 : Receives;
    const uint32_t Call =
        Rank.operation(1, "", GPUINSTR_KIND_MPI, {}, Calls, 0);
    const auto Role =
        Sends ? format::MessageRole::Send : format::MessageRole::Receive;
    const uint64_t Channel =
        1 << format::MessageRoleBits | static_cast<unsigned>(Role);
    for (uint64_t I = 1; I <= Calls; ++I)
      Rank.event(1, format::EventKind::Call, 1000 * I, I,
                 {500, Call, 8, 0, 0, Channel, Sends});
  }
  size_t Matched = 0;
  Run.load().forEachMessage([&](const Message &) { ++Matched; });
  return Matched;
}

TEST(Messages, AreNotPairedByGuessWhenAReceiveWasNotSeen) {
  EXPECT_EQ(messagesMatched(2), 2U);
  EXPECT_EQ(messagesMatched(1), 0U);
}

} // namespace
} // namespace gpuinstr
