#include "analysis/advice/Timers.h"
#include "analysis/replay/Replay.h"
#include "made_process_test.h"

#include <random>

namespace gpuinstr {
namespace {

using Kind = Change::Kind;

class Replayed : public MadeProcessTest {
protected:
  static Change change(Kind Is, unsigned First, unsigned Last,
                       double Factor = 1) {
    return {Is,
            [=](const Subject &Of) {
              return Of.From->Where.Line >= First &&
                     Of.From->Where.Line <= Last;
            },
            Factor};
  }

  uint64_t msWith(Kind Is, unsigned At, double Factor = 1) {
    return Replay(Made.load()).predict(change(Is, At, At, Factor)).WallNs / Ms;
  }
};

TEST_F(Replayed, AFasterKernelHelpsUntilAnotherPathIsLonger) {
  launch(1, 0, {1, 81});
  launch(2, 1, {2, 52});
  synchronize(0, {2, 81});
  EXPECT_EQ(msWith(Kind::Faster, 1, 1.25), 84U);
  EXPECT_EQ(msWith(Kind::Faster, 1, 100), 71U);
  EXPECT_EQ(msWith(Kind::Faster, 2, 100), 100U);
  EXPECT_EQ(msWith(Kind::Faster, 2, 0.5), 121U);
}

TEST_F(Replayed, ARemovedWaitLetsTheHostWorkMeanwhile) {
  launch(1, 0, {1, 31});
  synchronize(1, {1, 31});
  launch(1, 51, {52, 62});
  synchronize(1, {52, 62});
  EXPECT_EQ(msWith(Kind::Removed, 2), 79U);
  EXPECT_EQ(msWith(Kind::FasterHostCode, 2, 2), 90U);
}

TEST_F(Replayed, AnEventCarriesASavingToAnotherStream) {
  launch(1, 0, {1, 51});
  call(GPUINSTR_KIND_EVENT, 1, {1, 2}, {Trait::GivesEvent}, 7);
  nextCallWaitsFor(7, 2);
  call(GPUINSTR_KIND_SYNC, 2, {2, 3});
  launch(2, 3, {51, 90});
  synchronize(2, {4, 90});
  EXPECT_EQ(msWith(Kind::Faster, 1, 2), 75U);
}

TEST_F(Replayed, TheGapsOfOneLoopAreOneFindingWithoutTheFirstUse) {
  const std::array Lines = {call(GPUINSTR_KIND_KERNEL, 1, {0, 0}),
                            call(GPUINSTR_KIND_KERNEL, 1, {0, 0})};
  constexpr uint64_t Rounds = 50;
  std::array<uint32_t, 2> Totals = {};
  for (const auto [Total, Id] : llvm::zip(Totals, Lines)) {
    Own.Source.CallTotals[Id - 1].Calls = Rounds;
    Total = Own.work(Id, Ms);
  }
  uint64_t Now = 1;
  for (uint64_t Index = 0; Index < 2 * Rounds; ++Index) {
    Own.event(Thread, EventKind::Call, Now * Ms, ++Line, {0, Lines[Index % 2]});
    Own.event(0, EventKind::Work, Now * Ms, Line,
              {Ms, Totals[Index % 2], Thread});
    Now += Index ? 2 : 500;
  }
  Own.Source.Header.EndNs = Now * Ms;
  Own.Source.Devices[1].BusyNs = 2 * Rounds * Ms;
  std::vector<Finding> Gaps = advise(Made.load()).Findings;
  llvm::erase_if(Gaps, [](const Finding &Found) {
    return !std::holds_alternative<evidence::IdleGap>(Found.Facts);
  });
  ASSERT_EQ(Gaps.size(), 1U);
  EXPECT_EQ(Gaps[0].AtStakeNs, (2 * Rounds - 2) * Ms);
  EXPECT_EQ(Gaps[0].AlsoAt.size(), 1U);
}

TEST_F(Replayed, GapsAreHiddenOnlyByTheWorkOfTheirOwnLoop) {
  launch(1, 0, {1, 201});
  const uint32_t InLoop = call(GPUINSTR_KIND_KERNEL, 1, {201, 201});
  constexpr uint64_t Rounds = 20;
  Own.Source.CallTotals[InLoop - 1].Calls = Rounds;
  const uint32_t Totals = Own.work(InLoop, Ms);
  for (uint64_t Round = 0; Round < Rounds; ++Round) {
    const uint64_t NowNs = (201 + 10 * Round) * Ms;
    Own.event(Thread, EventKind::Call, NowNs, ++Line, {0, InLoop});
    Own.event(0, EventKind::Work, NowNs, Line, {Ms, Totals, Thread});
  }
  Own.Source.Header.EndNs = 402 * Ms;
  Own.Source.Devices[1].BusyNs = (200 + Rounds) * Ms;
  std::vector<Finding> Gaps = advise(Made.load()).Findings;
  llvm::erase_if(Gaps, [](const Finding &Found) {
    return !std::holds_alternative<evidence::IdleGap>(Found.Facts);
  });
  ASSERT_EQ(Gaps.size(), 1U);
  EXPECT_EQ(Gaps[0].EstimateNs, (Rounds - 1) * Ms);
}

TEST_F(Replayed, SlowCallsAfterACountedLaunchDoNotHideItsKernel) {
  launch(1, 0, {1, 2});
  synchronize(1, {1, 2});
  const Trace &Events = Made.load();
  Steps Run = findSteps(Events, true);
  const Step Wait = *llvm::find_if(
      Run.All, [](const Step &Next) { return Next.Of->isWait(); });
  const auto WaitAfter = [&](StepId Before, uint64_t HostCodeNs) {
    Step &New = Run.All.emplace_back(Wait);
    New.Previous = Before;
    New.StartNs = New.EndNs = Run.All[Before].EndNs + HostCodeNs;
  };
  Run.Processes[0].Collections = {{0, 1}};
  Run.All[Wait.Previous].IsCounted = true;
  WaitAfter(Wait.Previous, 40'000);
  const TimeGraph Graph(Run);
  const auto Edges = Graph.edgesTo(TimeGraph::startOf(Run.All.size() - 1));
  EXPECT_EQ(Graph.recorded()[*Edges.begin()], 0);
}

class RandomRun : public Replayed,
                  public testing::WithParamInterface<unsigned> {};

TEST_P(RandomRun, ReplaysToItsOwnTimeAndGainsNoMoreThanWasCut) {
  std::mt19937 Random(GetParam());
  std::array<uint64_t, 3> Free = {};
  std::map<unsigned, uint64_t> Lengths;
  uint64_t Now = 0;
  while (Line < 40) {
    const uint32_t Stream = 1 + Random() % 2;
    Now += Random() % 4;
    if (Random() % 4 == 0) {
      const uint64_t End = std::max(Now, Free[Stream]) + 1;
      synchronize(Stream, {std::exchange(Now, End), End});
      continue;
    }
    const uint64_t Start = std::max(Now + 1, Free[Stream]);
    Free[Stream] = Start + 1 + Random() % 9;
    launch(Stream, Now++, {Start, Free[Stream]});
    Lengths[Line] = Free[Stream] - Start;
  }
  const uint64_t End = std::max({Now, Free[1], Free[2]}) + 1;
  synchronize(0, {Now, End});
  Own.Source.Header.EndNs = End * Ms;
  const Replay Again(Made.load());
  ASSERT_EQ(Again.wallNs(), End * Ms);
  for (const auto [At, Length] : Lengths) {
    const uint64_t Ns = Again.predict(change(Kind::Faster, At, At, 2)).WallNs;
    EXPECT_LE(Ns, End * Ms);
    EXPECT_GE(Ns, End * Ms - Length * Ms / 2);
  }
  EXPECT_LT(Again.predict(change(Kind::Faster, 1, Line, 2)).WallNs, End * Ms);
}
INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, testing::Range(0U, 30U));

TEST(Timers, AreSeenJustAfterAWait) {
  for (const char *Clock :
       {"auto End = std::chrono::steady_clock::now();", "clock_gettime(C, &T);",
        "T = omp_get_wtime();", "T = MPI_Wtime();", "sdkStopTimer(&Timer);",
        "gettimeofday(&T, 0);", "end = time.perf_counter()"})
    EXPECT_TRUE(readsClockFrom(std::string("wait();\n") + Clock, 1)) << Clock;
  EXPECT_FALSE(readsClockFrom("T = MPI_Wtime();\nwait();\nnext();\n", 2));
  EXPECT_FALSE(readsClockFrom("  wait();\n}\nT = MPI_Wtime();\n", 1));
  EXPECT_FALSE(readsClockFrom("wait();\n", 9));
}

} // namespace
} // namespace gpuinstr
