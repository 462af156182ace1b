#include "advice/Advice.h"
#include "model/Clocks.h"
#include "model/Grouping.h"
#include "model/Job.h"
#include "model/RowBuilder.h"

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
    for (const ClockSteps &Own : findSteps(Ranks, Messages))
      EXPECT_TRUE(llvm::is_sorted(
          Own.List, [](auto A, auto B) { return A.AddedNs < B.AddedNs; }));
    EXPECT_EQ(Messages.size(), 300U);
    for (const Message &Next : Messages)
      ASSERT_GT(Next.Receive.EndNs, Next.Send.StartNs);
  }
}

TEST(Clocks, MessagesThatWaitForEachOtherAreNotBothKept) {
  std::vector<Message> Messages = {passing(0, 20, 1, 10),
                                   passing(1, 20, 0, 10)};
  findSteps(2, Messages);
  ASSERT_EQ(Messages.size(), 1U);
  EXPECT_GT(Messages[0].Receive.EndNs, Messages[0].Send.StartNs);
}

/// Recordings as ranks on a host with two GPUs would write them.
class TwoGpus : public testing::Test {
protected:
  /// Each of Gpus is the first byte of a UUID, in the order that the rank sees.
  Recording &addRank(std::initializer_list<uint8_t> Gpus) {
    Recording &New = Run.Recordings.emplace_back();
    New.Header.Rank = static_cast<int64_t>(Run.Recordings.size() - 1);
    New.Strings[1] = "GPU";
    New.Strings[2] = "PtoP";
    for (const uint8_t Uuid : Gpus) {
      const auto Id = static_cast<uint32_t>(New.Devices.size() + 1);
      New.Devices[Id] = {Id, GPUINSTR_BACKEND_CUDA, Id - 1, 1, {Uuid}, 0, 0};
      New.DeviceLimits[Id].Device = Id;
      New.DeviceLimits[Id].Flags = format::IsGpu;
    }
    return New;
  }

  /// One call on the first device, whose work takes 10 ms.
  static void addCopy(Recording &Into, format::Route Between,
                      uint16_t WorkFlags, uint64_t WorkBytes) {
    Into.Operations[1] = {1,
                          0,
                          0,
                          2,
                          0,
                          1,
                          0,
                          GPUINSTR_KIND_COPY,
                          format::ExpectsWork | format::KnowsBytes,
                          Between,
                          {},
                          0};
    Into.CallTotals = {{1, 1, 1, 0, 0, 0, 100'000'000, 9, 9, 9, 0, 1}};
    format::WorkTotalsRecord &Work = Into.WorkTotals[1];
    Work.Id = Work.Operation = Work.Device = Work.Timed = 1;
    Work.WorkKind = GPUINSTR_KIND_COPY;
    Work.Flags = WorkFlags;
    Work.Bytes = WorkBytes;
    Work.DeviceNs = 10'000'000;
  }

  /// Returns the rules that find something.
  std::string load() {
    Symbols Lines("", {});
    Locator Places({}, Lines);
    for (const Recording &Source : Run.Recordings)
      addRows(Source, Run.Processes.emplace_back(processOf(Source)), Places,
              Run);
    findRanks(Run);
    settleDeviceNumbers(Run);
    std::string Rules;
    for (const Advice &Next : advise(Run).Findings)
      Rules += Next.By->Name;
    return Rules;
  }

  Profile Run;
};

TEST_F(TwoGpus, RanksThatEachSeeOneAsDeviceZeroAreApart) {
  addCopy(addRank({0xa}), {}, 0, 1);
  addCopy(addRank({0xb}), {}, 0, 1);
  EXPECT_EQ(load(), "");
  ASSERT_EQ(groupRows(Run, Grouping::Device).size(), 2U);
  EXPECT_NE(Run.Devices[0].Ordinal, Run.Devices[1].Ordinal);
}

TEST_F(TwoGpus, RanksOnOneAreToldSo) {
  addCopy(addRank({0xa, 0xb}), {}, 0, 1);
  addCopy(addRank({0xa}), {}, 0, 1);
  EXPECT_EQ(load(), "shared-gpu");
  EXPECT_EQ(groupRows(Run, Grouping::Device).size(), 1U);
}

TEST_F(TwoGpus, ADirectCopyHasItsEnds) {
  Recording &Own = addRank({0xa, 0xb});
  addCopy(Own, {}, 0, 100'000'000);
  Own.WorkTotals[1].Between = {2, 1};
  EXPECT_EQ(load(), "");
  const Row Copy = peerCopies(Run).at(0);
  EXPECT_EQ(std::pair(Copy.Of.Source->Ordinal, Copy.Of.Destination->Ordinal),
            std::pair(1U, 0U));
  EXPECT_EQ(Copy.Sum.bandwidth(), 10);
  EXPECT_EQ(groupRows(Run, Grouping::Line).at(0).Sum.Calls, 1U);
}

TEST_F(TwoGpus, ACopyThroughTheHostCountsItsBytesOnce) {
  addCopy(addRank({0xa, 0xb}), {1, 2}, format::TouchesHost, 200'000'000);
  EXPECT_EQ(load(), "staged-peer-copy");
  const Row Copy = peerCopies(Run).at(0);
  EXPECT_EQ(Copy.Sum.Bytes, 100'000'000U);
  EXPECT_EQ(Copy.Sum.StagedBytes, 100'000'000U);
  EXPECT_EQ(Copy.Sum.bandwidth(), 10);
}

} // namespace
} // namespace gpuinstr
