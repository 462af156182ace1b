#include "profile/Job.h"
#include "trace/Clocks.h"
#include "trace/Drift.h"

#include <gtest/gtest.h>

#include <random>

namespace gpuinstr {
namespace {

TEST(Ranks, AreNamedInRuns) {
  EXPECT_EQ(ranksText({4}), "rank 4");
  EXPECT_EQ(ranksText({0, 1, 2, 5, 7, 8}), "ranks 0-2, 5, 7-8");
}

Message passing(uint32_t From, uint64_t SentNs, uint32_t To,
                uint64_t ReceivedNs) {
  return {{SentNs, SentNs, 0, 0, 1, From},
          {ReceivedNs, ReceivedNs, 0, 0, 1, To},
          0,
          0};
}

Drift driftOf(size_t Ranks, const std::vector<Message> &Messages) {
  MessageStore Store;
  Store.add({}, Messages);
  Store.finish(Ranks);
  return findDrift(Store, std::vector<int64_t>(Ranks));
}

bool arrivesAfterItsSend(const Message &Passed, const Drift &Found) {
  size_t ReceiversHint = 0;
  size_t SendersHint = 0;
  return Found.Steps[Passed.Receive.ProcessIndex].apply(Passed.Receive.EndNs,
                                                        ReceiversHint) >
         Found.Steps[Passed.Send.ProcessIndex].apply(Passed.Send.StartNs,
                                                     SendersHint);
}

TEST(Clocks, OnlyTheOneThatIsWrongMoves) {
  constexpr int64_t Skew = 7'000'000'000;
  ClockBounds Bounds;
  for (uint32_t From = 0; From < 5; ++From)
    for (const uint32_t To : {(From + 1) % 5, (From + 4) % 5})
      Bounds.add(From, To,
                 (From == 3 ? Skew : 0) - (To == 3 ? Skew : 0) - 2000);
  EXPECT_EQ(findShifts(5, Bounds), (std::vector<int64_t>{0, 0, 0, -Skew, 0}));
}

TEST(Clocks, NoMessageArrivesEarlyHoweverTheyDrift) {
  std::mt19937_64 Random(1);
  for (int Job = 0; Job < 200; ++Job) {
    const uint32_t Ranks = 2 + Random() % 8;
    std::vector<std::pair<uint64_t, uint64_t>> Errors(Ranks);
    for (auto &[Offset, PartsPerThousand] : Errors)
      std::tie(Offset, PartsPerThousand) =
          std::pair(Random() % 100'000, Random() % 50);
    const auto Read = [&](uint32_t Rank, uint64_t Ns) {
      return Errors[Rank].first + Ns + Ns * Errors[Rank].second / 1000;
    };
    std::vector<Message> Messages;
    for (int I = 0; I < 300; ++I) {
      const uint32_t From = Random() % Ranks;
      const uint32_t To = Random() % Ranks;
      const uint64_t Ns = Random() % 1'000'000;
      Messages.push_back(passing(From, Read(From, Ns), To,
                                 Read(To, Ns + 1 + Random() % 3000)));
    }
    const Drift Found = driftOf(Ranks, Messages);
    EXPECT_TRUE(Found.Dropped.empty());
    for (const Message &Passed : Messages)
      ASSERT_TRUE(arrivesAfterItsSend(Passed, Found));
  }
}

TEST(Clocks, MessagesThatWaitForEachOtherAreNotBothKept) {
  std::vector<Message> Messages = {passing(0, 20, 1, 10),
                                   passing(1, 20, 0, 10)};
  const Drift Found = driftOf(2, Messages);
  ASSERT_EQ(Found.Dropped.size(), 1U);
  EXPECT_TRUE(arrivesAfterItsSend(Messages[1 - Found.Dropped[0]], Found));
}

} // namespace
} // namespace gpuinstr
