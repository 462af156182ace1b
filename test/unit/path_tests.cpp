#include "analysis/CriticalPath.h"
#include "made_run.h"

#include <gtest/gtest.h>

#include <random>

namespace gpuinstr {
namespace {

using format::EventKind;

/// A CUDA process that lives for 100 ms. Each call has a line of its own, and
/// all times are in milliseconds.
class Path : public testing::Test {
protected:
  static constexpr uint64_t Ms = 1'000'000;
  static constexpr uint32_t DefaultStream = 3;

  Path() {
    Own.device("a");
    Own.Source.Header.EndNs = 100 * Ms;
    Own.Source.Streams[1] = Own.Source.Streams[2] = {};
    Own.Source.Streams[DefaultStream] = {format::StreamRole::Default};
  }

  uint32_t call(unsigned Kind, uint32_t Stream, Span When,
                std::initializer_list<Trait> Traits = {}, uint64_t Event = 0) {
    Meaning Means{ApiFamily::Cuda};
    for (const Trait Which : Traits)
      Means.set(Which);
    const uint32_t Id = Own.operation(++Line, "api", Kind, Means, 1);
    Own.Source.Operations[Id].Stream = Stream;
    Own.event(Thread, EventKind::Call, When.StartNs * Ms, Line,
              {When.ns() * Ms, Id, 0, 0, Event});
    return Id;
  }

  /// The work of the latest call.
  void ran(Span When, uint64_t Node = 0) {
    const uint32_t Id = Own.work(Line, When.ns() * Ms);
    Own.Source.WorkTotals[Id].Kind = GPUINSTR_KIND_KERNEL;
    Own.Source.WorkTotals[Id].Name = Own.text("k" + std::to_string(Node));
    Own.event(0, EventKind::Work, When.StartNs * Ms, Line,
              {When.ns() * Ms, Id, Thread, 0, 0, 0, Node ? 1U : 0U, Node});
  }

  void launch(uint32_t Stream, uint64_t At, Span Runs) {
    call(GPUINSTR_KIND_KERNEL, Stream, {At, At + 1});
    ran(Runs);
  }

  void synchronize(uint32_t Stream, Span When) {
    call(GPUINSTR_KIND_SYNC, Stream, When, {Trait::Blocks});
  }

  void nextCallWaitsFor(uint64_t Event, uint64_t At) {
    Own.event(Thread, EventKind::Wait, At * Ms, Line + 1, {0, Event});
  }

  /// Maps "kind line" to milliseconds.
  using Shares = std::map<std::string, uint64_t>;
  Shares shares() {
    Shares Found;
    for (const PathShare &Share : findCriticalPath(Made.load()).Shares)
      Found[Share.kindName().str() + " " +
            std::to_string(Share.Of ? Share.Of->From->Where.Line : 0)] +=
          Share.WallNs / Ms;
    return Found;
  }

  MadeRun Made;
  MadeProcess &Own = Made.addProcess();
  uint32_t Thread = 1;
  unsigned Line = 0;
};

TEST_F(Path, LeavesOutWorkThatNobodyWaitsFor) {
  launch(1, 10, {12, 68});
  launch(2, 60, {62, 70});
  launch(2, 61, {70, 80});
  synchronize(2, {62, 81});
  EXPECT_EQ(shares(), (Shares{{"host 0", 10},
                              {"call 1", 1},
                              {"host 1", 49},
                              {"call 2", 1},
                              {"latency 2", 1},
                              {"kernel 2", 8},
                              {"kernel 3", 10},
                              {"call 4", 1},
                              {"host 4", 19}}));
}

TEST_F(Path, FollowsAnEventToAnotherStream) {
  launch(1, 0, {1, 50});
  call(GPUINSTR_KIND_EVENT, 1, {1, 2}, {Trait::GivesEvent}, 7);
  launch(1, 2, {50, 51});
  nextCallWaitsFor(7, 3);
  call(GPUINSTR_KIND_SYNC, 2, {3, 4});
  launch(2, 4, {52, 90});
  synchronize(0, {5, 100});
  EXPECT_EQ(shares(), (Shares{{"call 1", 1},
                              {"kernel 1", 49},
                              {"latency 5", 2},
                              {"kernel 5", 38},
                              {"call 6", 10}}));
}

TEST_F(Path, AWaitForAnEventIgnoresLaterWork) {
  launch(1, 0, {1, 50});
  call(GPUINSTR_KIND_EVENT, 1, {1, 2}, {Trait::GivesEvent}, 7);
  launch(1, 2, {50, 51});
  nextCallWaitsFor(7, 3);
  synchronize(0, {3, 52});
  EXPECT_EQ(shares().count("kernel 3"), 0U);
  EXPECT_EQ(shares()["kernel 1"], 49U);
}

TEST_F(Path, TheDefaultStreamWaitsForTheOthers) {
  launch(1, 0, {1, 40});
  launch(DefaultStream, 1, {40, 50});
  launch(2, 2, {50, 70});
  synchronize(DefaultStream, {3, 70});
  EXPECT_EQ(shares(), (Shares{{"call 1", 1},
                              {"kernel 1", 39},
                              {"kernel 2", 10},
                              {"kernel 3", 20},
                              {"host 4", 30}}));
}

TEST_F(Path, FollowsAGraphsEdges) {
  constexpr uint64_t Graph = uint64_t{1} << 32;
  Own.event(Thread, EventKind::GraphEdge, 0, 0, {0, Graph + 1, Graph + 3});
  call(GPUINSTR_KIND_GRAPH, 1, {0, 1});
  ran({1, 30}, 1);
  ran({2, 80}, 2);
  ran({31, 90}, 3);
  synchronize(1, {1, 100});
  EXPECT_EQ(shares(), (Shares{{"call 1", 1},
                              {"kernel 1", 29 + 59},
                              {"latency 1", 1},
                              {"call 2", 10}}));
}

TEST_F(Path, PassesToAThreadThatIsJoined) {
  call(GPUINSTR_KIND_ALLOC, 0, {0, 10});
  Thread = 2;
  launch(1, 11, {12, 88});
  synchronize(1, {12, 88});
  Thread = 1;
  call(GPUINSTR_KIND_ALLOC, 0, {90, 100});
  EXPECT_EQ(shares(), (Shares{{"call 1", 10},
                              {"host 1", 1},
                              {"call 2", 1},
                              {"kernel 2", 76},
                              {"host 3", 2},
                              {"call 4", 10}}));
  EXPECT_EQ(findCriticalPath(Made.load()).Notes.size(), 1U);
}

TEST_F(Path, StaysOffAThreadThatPollsInTheBackground) {
  call(GPUINSTR_KIND_ALLOC, 0, {0, 10});
  call(GPUINSTR_KIND_ALLOC, 0, {90, 100});
  Thread = 2;
  for (uint64_t At = 11; At < 97; At += 3)
    call(GPUINSTR_KIND_OTHER, 0, {At, At + 1});
  EXPECT_EQ(shares(), (Shares{{"call 1", 10}, {"host 1", 80}, {"call 2", 10}}));
}

TEST_F(Path, TimeWithoutEventsIsUnknown) {
  call(GPUINSTR_KIND_ALLOC, 0, {0, 10});
  Own.Source.Header.EventsStoppedNs = 20 * Ms;
  EXPECT_EQ(shares(), (Shares{{"call 1", 10}, {"unknown 0", 90}}));
}

TEST_F(Path, AddsUpToTheWallTimeWhateverTheEvents) {
  std::mt19937 Random(3);
  for (int Round = 0; Round < 60; ++Round) {
    Thread = 1 + Random() % 3;
    const uint64_t At = Random() % 90;
    const uint64_t Start = Random() % 90;
    if (Random() % 2)
      launch(1 + Random() % 3, At, {Start, Start + Random() % 10});
    else
      synchronize(Random() % 4, {At, At + Random() % 10});
    uint64_t Sum = 0;
    for (const auto &[Name, Time] : shares())
      Sum += Time;
    ASSERT_EQ(Sum, 100U) << Round;
  }
}

} // namespace
} // namespace gpuinstr
