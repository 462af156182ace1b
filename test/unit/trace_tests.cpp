#include "made_run.h"
#include "trace/Activity.h"
#include "trace/BusyBins.h"
#include "trace/Tracks.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace gpuinstr {
namespace {

using format::EventKind;

TEST(PackedRows, GiveBackAnyValues) {
  std::mt19937_64 Random(1);
  std::vector<PackedRows<9>::Values> Rows(1000);
  for (auto &Row : Rows)
    for (uint64_t &Value : Row)
      Value = Random() % 2 ? 0 : Random() >> Random() % 64;
  const PackedRows<9> Packed(Rows.size(), [&](size_t I) { return Rows[I]; });
  std::vector<PackedRows<9>::Values> Read;
  for (PackedRows<9>::Reader Reader(Packed); Reader.advance();)
    Read.push_back(Reader.row());
  EXPECT_EQ(Read, Rows);
}

/// Three threads launch kernels, which start after a random delay and may
/// overlap.
class RandomLaunches : public testing::Test, public ActivityVisitor {
protected:
  static constexpr uint64_t CallsPerThread = 300;

  void SetUp() override {
    std::mt19937_64 Random(2);
    MadeProcess &Own = Made.addProcess();
    Own.device("a");
    const uint32_t Launch = Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {},
                                          3 * CallsPerThread);
    const uint32_t Work = Own.work(Launch, 1);
    for (uint32_t Thread = 1; Thread <= 3; ++Thread)
      for (uint64_t Sequence = 1, Now = 100; Sequence <= CallsPerThread;
           ++Sequence) {
        const uint64_t CallNs = 1 + Random() % 40;
        // A device's clock may be a little ahead, so work can seem to come
        // first.
        const uint64_t StartNs = Now - 10 + Random() % 200;
        const Span Ran =
            Spans[{Thread, Sequence}] = {StartNs, StartNs + 1 + Random() % 20};
        Own.event(Thread, EventKind::Call, Now, Sequence, {CallNs, Launch});
        Own.event(0, EventKind::Work, Ran.StartNs, Sequence,
                  {Ran.ns(), Work, Thread});
        Now += CallNs + Random() % 40;
      }
  }

  uint64_t idleBefore(uint64_t Ns) const {
    std::vector<bool> IsBusy(Ns);
    for (const auto &[Call, Ran] : Spans)
      for (uint64_t At = Ran.StartNs; At < std::min(Ran.EndNs, Ns); ++At)
        IsBusy[At] = true;
    return llvm::count(IsBusy, false);
  }

  void call(const HostCall &Call) override {
    ++Visited;
    EXPECT_EQ(Call.Start.IdleNs, idleBefore(Call.Start.Ns));
    EXPECT_EQ(Call.End.IdleNs, idleBefore(Call.End.Ns));
    const HostCall *First = &Call;
    const HostCall *Last = &Call;
    for (size_t Step = 0; Step < HostCall::Reach; ++Step) {
      First = First->Previous ? First->Previous : First;
      Last = Last->Next ? Last->Next : Last;
    }
    EXPECT_EQ(First->Id.Sequence,
              minus(Call.Id.Sequence - 1, HostCall::Reach) + 1);
    EXPECT_EQ(Last->Id.Sequence,
              std::min(Call.Id.Sequence + HostCall::Reach, CallsPerThread));
    ASSERT_TRUE(Call.Work);
    const Span Own = Spans.at(Call.Id);
    EXPECT_EQ(Call.Work->Start.Ns, Own.StartNs);
    EXPECT_EQ(Call.Work->End.IdleNs, idleBefore(Own.EndNs));
    EXPECT_EQ(Call.Work->Overlaps,
              llvm::count_if(Spans, [&](const auto &Other) {
                return Other.second.StartNs < Own.EndNs &&
                       Own.StartNs < Other.second.EndNs;
              }) > 1);
  }

  MadeRun Made;
  std::map<CallId, Span> Spans;
  uint64_t Visited = 0;
};

TEST_F(RandomLaunches, ASmallWindowSeesWhatTheWholeTraceHas) {
  for (const size_t Window : {size_t{40}, ActivityWindow})
    EXPECT_EQ(visitActivity(Made.load(), 0, *this, Window), 0U);
  EXPECT_EQ(Visited, 2 * Spans.size());
}

TEST_F(RandomLaunches, EventsComeInOrderHoweverFewAreHeld) {
  const Trace &Events = Made.load();
  std::vector<uint64_t> Starts;
  Events.forEachWork(
      [&](const TimedWork &Done) { Starts.push_back(Done.StartNs); });
  EXPECT_EQ(Starts.size(), Spans.size());
  EXPECT_TRUE(llvm::is_sorted(Starts));
  const Recording &Source = Made.Loaded->Recordings[0];
  const ChunkSpan WorkChunk{&Source.Chunks[0], 0, 0, Spans.size()};
  EventOrder Sparing(Source, WorkChunk, Selection::Work, 1);
  for (const uint64_t StartNs : Starts)
    ASSERT_EQ(Sparing.next()->StartNs, StartNs);
  EXPECT_FALSE(Sparing.next());
}

TEST_F(RandomLaunches, BusyBinsCountOverlappingWorkOnce) {
  BusyBins Bins(0);
  Made.load().forEachWork(
      [&](const TimedWork &Done) { Bins.add(*Done.Of, Done); });
  constexpr uint64_t LongAfter = 100'000;
  EXPECT_GT(Bins.stepNs(), 1U);
  EXPECT_EQ(
      std::accumulate(Bins.busyNs().begin(), Bins.busyNs().end(), uint64_t{0}),
      LongAfter - idleBefore(LongAfter));
}

TEST(Activity, WorkThatComesAfterItsCallHasLeftIsCounted) {
  MadeRun Made;
  MadeProcess &Own = Made.addProcess();
  const uint32_t Launch =
      Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {}, 100);
  for (uint64_t Sequence = 1; Sequence <= 100; ++Sequence)
    Own.event(1, EventKind::Call, Sequence, Sequence, {1, Launch});
  Own.event(0, EventKind::Work, 1000, 1, {1, Own.work(Launch, 1), 1});
  ActivityVisitor Nobody;
  EXPECT_EQ(visitActivity(Made.load(), 0, Nobody, 10), 1U);
  EXPECT_EQ(visitActivity(Made.load(), 0, Nobody, 100), 0U);
}

TEST(Tracks, MemoryIsNamedForTheDeviceThatTheReportShows) {
  struct Names : TrackVisitor {
    void addTrack(const Track &New) override { All += New.Name + "; "; }
    void begin(const Slice &) override {}
    void setMemory(const Track &, uint64_t, uint64_t) override {}
    std::string All;
  } Found;
  MadeRun Made;
  for (const char *Uuid : {"a", "b"}) {
    MadeProcess &Own = Made.addRank();
    Own.Source.MemoryPools[1].Device = Own.device(Uuid);
    Own.event(0, EventKind::Memory, 5, 0, {0, 1, 4096});
  }
  walkTracks(Made.load(), Found);
  EXPECT_EQ(Found.All, "memory of GPU 0; memory of GPU 1; ");
}

TEST(Trace, MovesSuspectsWithTheirClockAndLeavesTheProfileAlone) {
  constexpr uint64_t AheadNs = 5'000'000'000;
  MadeRun Made;
  // Rank 0's clock is ahead. It launches at 100 ns and sends at 200 ns. Rank 1
  // receives at 300 ns, and launches at 400 ns.
  for (const uint32_t Rank : {0, 1}) {
    MadeProcess &Own = Made.addRank();
    record::Header &Header = Own.Source.Header;
    Header.EndNs = 0;
    Header.Host = std::to_string(Rank);
    Header.StartUnixNs = Rank ? 0 : AheadNs;
    Own.Source.Communicators[1] = {};
    const uint32_t Launch =
        Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {}, 1);
    Own.Source.Pending.push_back({Launch, 0, 0, 1, Rank ? 400U : 100U, {}});
    const uint64_t Channel = 1 << format::MessageRoleBits | (Rank + 1);
    Own.event(1, EventKind::Call, Rank ? 300 : 200, 1,
              {1, Own.operation(2, "MPI", GPUINSTR_KIND_MPI, {}, 1), 0, 0, 0,
               Channel, 1 - Rank});
  }
  const Trace &Events = Made.load();
  EXPECT_EQ(Events.unfinishedLines().front().Of.Rank, 0);
  EXPECT_LT(Events.unfinishedLines().back().OldestNs, 1000U);
  EXPECT_EQ(Made.Loaded->Processes[0].StartUnixNs, AheadNs);
  EXPECT_GT(Events.clockShiftNs(1) - Events.clockShiftNs(0), AheadNs - 1000);
}

} // namespace
} // namespace gpuinstr
