#include "made_run.h"
#include "output/advice/AdviceReport.h"
#include "profile/Grouping.h"

#include <gtest/gtest.h>

// Last, because it leaves the table's short macro names defined.
#include "contract/ApiMeanings.h"

namespace gpuinstr {
namespace {

TEST(Sarif, AFindingWithoutALineHasALocation) {
  Origin From;
  WordedVerdict Said;
  Said.Findings.emplace_back().Of.From = &From;
  const auto Has = [&](const char *Part) {
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    printAdviceSarif(Said, Out);
    return Text.find(Part) != std::string::npos;
  };
  EXPECT_FALSE(Has(R"("locations": [])"));
  From.Where.Module = "libclosed.so";
  EXPECT_TRUE(Has(R"("uri": "libclosed.so")"));
  Location Caller;
  From.Path.Frames.push_back(&Caller);
  Caller.Source = "main.c";
  Caller.Line = 7;
  EXPECT_TRUE(Has(R"("startLine": 7)"));
}

/// A loop of a kernel and a copy, after each of which the GPU is idle for 50
/// us.
std::string adviceOnLoopWith(const char *CopyApi,
                             gpuinstr_direction Direction) {
  constexpr uint64_t Rounds = 20;
  constexpr uint64_t Us = 1000;
  MadeRun Made;
  MadeProcess &Own = Made.addProcess();
  Own.device("a");
  Meaning Means = meaningOfApi(CopyApi);
  Means.Direction = Direction;
  const uint32_t Launch =
      Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {}, Rounds);
  const uint32_t Copy =
      Own.operation(2, CopyApi, GPUINSTR_KIND_COPY, Means, Rounds);
  const uint32_t Kernels = Own.work(Launch, 20 * Us);
  const uint32_t Copies = Own.work(Copy, Us);
  for (uint64_t Round = 0; Round < Rounds; ++Round) {
    const uint64_t Now = 100 * Us * Round;
    Own.event(1, format::EventKind::Call, Now, 2 * Round + 1, {Us, Launch});
    Own.event(1, format::EventKind::Call, Now + Us, 2 * Round + 2,
              {99 * Us, Copy});
    Own.event(0, format::EventKind::Work, Now + Us, 2 * Round + 1,
              {20 * Us, Kernels, 1});
    Own.event(0, format::EventKind::Work, Now + 50 * Us, 2 * Round + 2,
              {Us, Copies, 1});
  }
  return Made.rulesFound();
}

TEST(Advice, OnlyACopyThatBlocksIsAWait) {
  EXPECT_EQ(adviceOnLoopWith("cudaMemcpy", GPUINSTR_DIRECTION_HTOD),
            "sync-in-loop");
  EXPECT_EQ(adviceOnLoopWith("cudaMemcpyAsync", GPUINSTR_DIRECTION_HTOD), "");
  EXPECT_EQ(adviceOnLoopWith("cudaMemcpyPeer", GPUINSTR_DIRECTION_NONE), "");
  EXPECT_EQ(adviceOnLoopWith("cudaMemcpy", GPUINSTR_DIRECTION_DTOD), "");
}

TEST(Advice, JudgesEachDeviceByItsOwnLimits) {
  MadeRun Made;
  MadeProcess &Own = Made.addProcess();
  Own.Source.Header.Mode = format::Mode::Profile;
  Own.Source.Shapes[1].Grid = {40, 1, 1};
  Own.Source.Shapes[1].Block = {256, 1, 1};
  for (const uint32_t Device :
       {Own.device("a", "Small", 20), Own.device("b", "Large", 132)}) {
    const uint32_t Launch =
        Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {}, 10, Device);
    Own.Source.WorkTotals[Own.work(Launch, 1'000'000)].Shape = 1;
    Own.Source.Devices[Device].BusyNs = 10'000'000;
  }
  const Trace &Events = Made.load();
  const WordedVerdict Said = putIntoWords(advise(Events), Events);
  ASSERT_EQ(Said.Findings.size(), 1U);
  EXPECT_EQ(Said.Findings[0].Summary,
            "<<<>>> has too few blocks to fill the device, on the Large");
  EXPECT_EQ(Said.Findings[0].AtStakeNs, 10'000'000U);
}

/// Recordings as ranks on a host with two GPUs would write them.
class TwoGpus : public testing::Test, public MadeRun {
protected:
  /// It makes one copy on its first device, whose work takes 10 ms.
  Recording &addRankThatSees(std::initializer_list<const char *> Uuids) {
    MadeProcess &Own = addRank();
    for (const char *Uuid : Uuids)
      Own.device(Uuid);
    Own.work(Own.operation(1, "cudaMemcpy", GPUINSTR_KIND_COPY, {}, 1),
             10'000'000);
    Own.Source.Operations[1].KnowsBytes = true;
    Own.Source.CallTotals[0].Bytes = Own.Source.WorkTotals[1].Bytes =
        100'000'000;
    return Own.Source;
  }
};

TEST_F(TwoGpus, RanksThatEachSeeOneAsDeviceZeroAreApart) {
  addRankThatSees({"a"});
  addRankThatSees({"b"});
  EXPECT_EQ(rulesFound(), "");
  ASSERT_EQ(groupRows(*Loaded, Grouping::Device).size(), 2U);
  EXPECT_NE(Loaded->Devices[0].Ordinal, Loaded->Devices[1].Ordinal);
}

TEST_F(TwoGpus, RanksOnOneAreToldSo) {
  addRankThatSees({"a", "b"});
  addRankThatSees({"a"});
  EXPECT_EQ(rulesFound(), "shared-gpu");
  EXPECT_EQ(groupRows(*Loaded, Grouping::Device).size(), 1U);
}

TEST_F(TwoGpus, ADirectCopyHasItsEnds) {
  addRankThatSees({"a", "b"}).WorkTotals[1].Between = {2, 1};
  EXPECT_EQ(rulesFound(), "");
  const Row Copy = peerCopies(*Loaded).at(0);
  EXPECT_EQ(std::pair(Copy.Of.Source->Ordinal, Copy.Of.Destination->Ordinal),
            std::pair(1U, 0U));
  EXPECT_EQ(Copy.Sum.bandwidth(), 10);
  EXPECT_EQ(groupRows(*Loaded, Grouping::Line).at(0).Sum.Calls, 1U);
}

TEST_F(TwoGpus, ACopyThroughTheHostCountsItsBytesOnce) {
  Recording &Own = addRankThatSees({"a", "b"});
  Own.Operations[1].Between = {1, 2};
  Own.WorkTotals[1].TouchesHost = true;
  Own.WorkTotals[1].Bytes *= 2;
  EXPECT_EQ(rulesFound(), "staged-peer-copy");
  const Row Copy = peerCopies(*Loaded).at(0);
  EXPECT_EQ(Copy.Sum.Bytes, 100'000'000U);
  EXPECT_EQ(Copy.Sum.StagedBytes, 100'000'000U);
  EXPECT_EQ(Copy.Sum.bandwidth(), 10);
}

} // namespace
} // namespace gpuinstr
