#include "contract/ApiName.h"
#include "contract/Metrics.h"
#include "contract/RangeNames.h"
#include "contract/Settings.h"
#include "core/BusyTime.h"
#include "core/Clock.h"
#include "core/HandleCache.h"
#include "core/Hash.h"
#include "core/HashCache.h"
#include "core/Mailboxes.h"
#include "core/OpenLaunches.h"
#include "core/Unwinder.h"
#include "cuda/Driver.h"
#include "opencl/ProfilingFlag.h"
#include "support/CuptiSearch.h"
#include "support/RunFolder.h"

#include <gtest/gtest.h>
#include <random>
#include <thread>

namespace gpuinstr {
namespace {

TEST(BusyTime, EqualsTheUnionOfRandomIntervals) {
  for (unsigned Seed = 0; Seed < 50; ++Seed) {
    std::mt19937 Random(Seed);
    std::vector<bool> Covered(2100);
    BusyTime Busy;
    for (int Round = 0; Round < 20; ++Round) {
      std::vector<BusyTime::Interval> Batch(Random() % 6);
      for (BusyTime::Interval &Next : Batch) {
        Next.Start = Random() % 2000;
        Next.End = Next.Start + Random() % 60;
        for (uint64_t At = Next.Start; At < Next.End; ++At)
          Covered[At] = true;
      }
      Busy.add(Batch);
      ASSERT_EQ(Busy.totalNs(),
                std::count(Covered.begin(), Covered.end(), true))
          << "seed " << Seed;
    }
    EXPECT_EQ(Busy.uncheckedNs(), 0U);
  }
}

TEST(BusyTime, SaysWhatCameTooLateToCheck) {
  BusyTime Busy(1);
  std::vector<BusyTime::Interval> Batch = {{0, 10}, {20, 30}, {40, 50}};
  Busy.add(Batch);
  Batch = {{25, 45}};
  Busy.add(Batch);
  EXPECT_EQ(Busy.totalNs(), 45U);
  EXPECT_EQ(Busy.uncheckedNs(), 5U);
}

TEST(OpenLaunches, AStubTakesTheInnermostThatIsLeft) {
  OpenLaunches Launches;
  const gpuinstr_u64 *Outer = Launches.open("outer", {});
  const gpuinstr_u64 *Inner = Launches.open("inner", {});
  EXPECT_STREQ(Launches.take()->Site, "inner");
  EXPECT_TRUE(*Outer && !*Inner);
  Launches.open("abandoned", {});
  EXPECT_STREQ(Launches.take(Outer)->Site, "outer");
  EXPECT_EQ(Launches.take(), nullptr);
}

TEST(Mailboxes, DeliverEachThreadsItemsInOrder) {
  constexpr int Items = 200'000;
  static Mailboxes<std::pair<int, int>> Boxes;
  std::array<std::thread, 3> Posters;
  for (int Id = 0; Id < 3; ++Id)
    Posters[Id] = std::thread([Id] {
      Mailbox<std::pair<int, int>> *Own = nullptr;
      for (int I = 0; I < Items; ++I)
        Boxes.post(Own, {Id, I});
    });
  std::array<int, 3> Next{};
  int Misplaced = 0;
  while (Next != std::array{Items, Items, Items})
    Boxes.drain(
        [&](auto Item) { Misplaced += Next[Item.first]++ != Item.second; });
  for (std::thread &Poster : Posters)
    Poster.join();
  EXPECT_EQ(Misplaced, 0);
}

TEST(HashCache, AsksAgainOnlyWhenItHasOverflowed) {
  HashCache<uint64_t> Cache;
  uint64_t Asked = 0;
  const auto Visit = [&](uint64_t Keys) {
    for (uint64_t Key = 1; Key <= Keys; ++Key)
      ASSERT_EQ(Cache.get(mixHash(0, Key), [&] { return ++Asked, Key; }), Key);
  };
  Visit(5000);
  Visit(5000);
  EXPECT_EQ(Asked, 5000U);
  Visit(100'000);
  Visit(5000);
  EXPECT_EQ(Asked, 105'000U);
}

TEST(Clock, StaysWithTheSystems) {
  constexpr uint64_t SlackNs = 5000;
  Clock Own;
  uint64_t Last = 0;
  for (int I = 0; I < 300'000; ++I) {
    const uint64_t Before = os::monotonicNs();
    const uint64_t Now = Own.now();
    ASSERT_GE(Now, std::max(Last, Before - SlackNs));
    ASSERT_LE(Now, os::monotonicNs() + SlackNs);
    Last = Now;
  }
}

TEST(SpareStack, IsLeftByUnwindersAndExceptions) {
  os::rememberMainThread();
  os::rememberMainStack();
  const os::AddressRange Own = os::threadStack();
  std::array<uintptr_t, 64> Frames;
  const size_t Outside = os::unwindStack(Frames.data(), Frames.size());
  const auto Visit = [&] {
    EXPECT_FALSE(Own.holds(os::stackPointer()));
    EXPECT_TRUE(Own.holds(os::placeOnProgramStack(os::stackPointer())));
    EXPECT_GT(os::unwindStack(Frames.data(), Frames.size()), Outside);
    os::runOnProgramStack([&] { EXPECT_TRUE(Own.holds(os::stackPointer())); });
    throw std::bad_alloc();
  };
  EXPECT_THROW(os::runOnSpareStack(Visit), std::bad_alloc);
  EXPECT_THROW(os::runOnSpareStack(Visit), std::bad_alloc);
}

TEST(HandleCache, ForgetsWhenItsThreadEnds) {
  static HandleCache<int> Cache;
  int Asked = 0;
  const auto Visit = [&] {
    for (int I = 0; I < 3; ++I)
      Cache.get(8, 1, [&] { return ++Asked; });
  };
  std::thread(Visit).join();
  std::thread(Visit).join();
  EXPECT_EQ(Asked, 2);
}

TEST(ProfilingFlag, ComesOutAsItWentIn) {
  using opencl::PropertyList;
  const std::vector<PropertyList> Lists = {
      {0},
      {CL_QUEUE_PROPERTIES, 0, 0},
      {CL_QUEUE_SIZE, CL_QUEUE_PROPERTIES, 0},
      {CL_QUEUE_SIZE, 8, CL_QUEUE_PROPERTIES, 1, 0}};
  for (const PropertyList &Own : Lists) {
    const cl_queue_properties *Passed = Own.data();
    PropertyList Copy;
    const opencl::AddedFlag Added = opencl::addProfilingFlag(Passed, Copy);
    ASSERT_EQ(Passed, Copy.data());
    EXPECT_TRUE(Copy[Copy.size() - 2] & CL_QUEUE_PROFILING_ENABLE);
    EXPECT_EQ(opencl::withoutProfilingFlag(Copy, Added), Own);
  }
}

TEST(Settings, ABadValueKeepsTheDefault) {
  const std::array<const char *, 6> Environment = {"GPUINSTR_MODE=Profile",
                                                   "GPUINSTR_EXIT_WAIT=5s",
                                                   "GPUINSTR_QUIET=",
                                                   "GPUINSTR_CC_STRICT=1",
                                                   "HOME=/",
                                                   nullptr};
  const Settings Read = readSettings(Environment.data());
  EXPECT_EQ(Read.Mode, format::Mode::Profile);
  EXPECT_EQ(Read.ExitWaitMs, Settings().ExitWaitMs);
  EXPECT_FALSE(Read.Quiet);
  ASSERT_EQ(Read.Problems.size(), 1U);
  EXPECT_TRUE(Read.Problems[0].IsBadValue);
}

TEST(RunFolder, IsNamedByDateProgramAndProcess) {
  EXPECT_EQ(utcStamp(0), "19700101-000000");
  EXPECT_EQ(utcStamp(1709251199), "20240229-235959");
  EXPECT_EQ(utcStamp(4107542400), "21000301-000000");
  EXPECT_EQ(defaultRunFolder("", "/x/my app", 7, 0),
            "gpuinstr.out/19700101-000000-my_app-7");
}

TEST(Format, ZigzagKeepsEveryValue) {
  for (const int64_t Value : {int64_t{0}, int64_t{-1}, INT64_MIN, INT64_MAX})
    EXPECT_EQ(format::unzigzag(format::zigzag(Value)), Value);
  EXPECT_EQ(format::zigzag(-2), 3U);
}

TEST(RangeNames, SplitAndJoinLoseNothing) {
  for (const auto &[Name, Folded] :
       {std::pair{"step 007", "step #"},
        {"fft2d iter12", "fft2d iter#"},
        {"1 2 3 4 5", "# # # # 5"},
        {"#1", "##"},
        {"id 12345678901234567890", "id 12345678901234567890"}}) {
    const format::SplitRangeName Split = format::splitRangeName(Name);
    EXPECT_EQ(format::joinRangeName(Split.Pattern), Folded);
    EXPECT_EQ(format::joinRangeName(Split.Pattern, Split.Numbers), Name);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): it needs a deep stack to unwind
__attribute__((noinline)) void compareUnwinders(Unwinder &Fast, int Depth) {
  // A frame of varying size is found through the frame pointer.
  void *volatile Room = __builtin_alloca(16 * Depth + 1);
  if (Depth) {
    compareUnwinders(Fast, Depth - 1);
    Room = nullptr;
    return;
  }
  std::array<uintptr_t, CallPath::DeepestUnwound> Slow{};
  const size_t Count = os::unwindStack(Slow.data(), Slow.size());
  CallPath Path;
  Fast.unwind(Path);
  // Each has frames of its own at the start, and its own call in this function.
  const size_t Shared = Count - 2;
  ASSERT_GT(Path.Depth, Shared);
  for (size_t Out = 1; Out <= Shared; ++Out)
    EXPECT_EQ(Path.Unwound[Path.Depth - Out],
              withoutSignature(Slow[Count - Out]));
  EXPECT_NE(Room, nullptr);
}

TEST(Unwinder, AgreesWithTheSystems) {
  Unwinder Fast;
  for (const int Depth : {0, 5, 5, 40})
    compareUnwinders(Fast, Depth);
}

__attribute__((noinline)) os::FrameRule callersRule() {
  return os::frameRuleAt(
      reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

__attribute__((noinline)) void alignAndCompare(Unwinder &Fast, size_t Bytes) {
  alignas(128) volatile char Aligned = 0;
  volatile char *volatile Kept = &Aligned;
  void *volatile Room = __builtin_alloca(Bytes);
#ifdef __x86_64__
  EXPECT_NE(callersRule().From, os::FrameRule::Complex);
#endif
  compareUnwinders(Fast, 1);
  EXPECT_NE(Room, Kept);
}

TEST(Unwinder, PassesAFunctionThatAlignsItsStack) {
  Unwinder Fast;
  for (const size_t Bytes : {16, 16, 200, 16})
    alignAndCompare(Fast, Bytes);
}

// Each bit of Turns chooses one of two calls that leave the stack equally deep.
// NOLINTNEXTLINE(misc-no-recursion): it needs a deep stack to unwind
__attribute__((noinline)) void turnAndCompare(Unwinder &Fast, unsigned Turns) {
  volatile int Taken = 0;
  if (Turns < 4) {
    compareUnwinders(Fast, static_cast<int>(Turns));
  } else if (Turns % 2) {
    turnAndCompare(Fast, Turns / 2);
    Taken = Taken + 1;
  } else {
    Taken = Taken + 2;
    turnAndCompare(Fast, Turns / 2);
    Taken = Taken - 2;
  }
  EXPECT_LT(Taken, 2);
}

TEST(Unwinder, TellsKnownStacksOfOneDepthApart) {
  Unwinder Fast;
  for (unsigned Call = 0; Call < 2000; ++Call)
    turnAndCompare(Fast, 256 + Call * 37 % 256);
}

TEST(Settings, ReadSecondsPercentagesAndInstances) {
  const char *Given[] = {"GPUINSTR_DURATION=.25s",
                         "GPUINSTR_KEEP_LAST=90",
                         "GPUINSTR_LIGHT_BUDGET=0.5%",
                         "GPUINSTR_CAPTURE_RANGE=a",
                         "GPUINSTR_CAPTURE_INSTANCES=3,5-7,9-",
                         nullptr};
  const Settings Read = readSettings(Given);
  EXPECT_EQ(std::tie(Read.DurationNs, Read.KeepLastNs, Read.LightBudget),
            std::tuple(250'000'000U, 90'000'000'000U, 5000U));
  EXPECT_EQ(Read.CaptureInstances,
            (std::vector<Instances>{{3, 3}, {5, 7}, {9, UINT32_MAX}}));
  for (const char *Bad :
       {"GPUINSTR_DELAY=-1", "GPUINSTR_DELAY=.", "GPUINSTR_DELAY=1e3",
        "GPUINSTR_DELAY=5ms", "GPUINSTR_DURATION=0",
        "GPUINSTR_LIGHT_BUDGET=101", "GPUINSTR_LIGHT_BUDGET=0",
        "GPUINSTR_CAPTURE_INSTANCES=7-5", "GPUINSTR_CAPTURE_INSTANCES=0",
        "GPUINSTR_CAPTURE_INSTANCES=2"}) {
    const char *One[] = {Bad, nullptr};
    EXPECT_EQ(readSettings(One).Problems.size(), 1U) << Bad;
  }
}

TEST(Cuda, StickyErrorsAreFatal) {
  for (const int Status : {226, 700, 702, 710, 714, 719, 721, 810, 911})
    EXPECT_TRUE(cuda::isFatal(Status)) << Status;
  for (const int Status : {0, 2, 600, 701, 720, 918})
    EXPECT_FALSE(cuda::isFatal(Status)) << Status;
}

TEST(Cuda, NamesAndReleases) {
  EXPECT_EQ(splitApiName("cuMemcpyHtoD_v2_ptds").Base, "cuMemcpyHtoD");
  EXPECT_TRUE(splitApiName("cudaMemcpyAsync_ptsz").PerThreadStream);
  EXPECT_EQ(cuptiRelease(130001), 13000);
  EXPECT_EQ(cuptiRelease(130501), 13050);
  EXPECT_EQ(cuptiRelease(24), 12060);
  EXPECT_EQ(cuptiRelease(26), 12080);
  EXPECT_EQ(cuptiRelease(28), 12090);
  for (const std::string &Name : cuptiCandidates("/cuda/include", 12040))
    EXPECT_EQ(Name.substr(Name.size() - 3), ".12");
}

TEST(Cuda, CountersNeedACuptiThatSuitsTheDriver) {
  for (const int Cupti : {12060, 12090, 13000, 13050})
    EXPECT_EQ(fitOfRelease(Cupti, 13000).WhyNoCounters, "");
  for (const int Cupti : {12050, 13060}) {
    EXPECT_NE(fitOfRelease(Cupti, 13000).WhyNoCounters, "");
    EXPECT_EQ(fitOfRelease(Cupti, 13000).WhyNoTimes, "");
  }
  EXPECT_NE(fitOfRelease(12090, 13000).Caveat, "");
  EXPECT_EQ(fitOfRelease(13050, 13050).Caveat, "");
  EXPECT_NE(fitOfRelease(12090, 12080).WhyNoCounters, "");
  EXPECT_NE(fitOfRelease(13000, 12090).WhyNoTimes, "");
  EXPECT_NE(fitOfRelease(14000, 14000).WhyNoTimes, "");
}

TEST(Cuda, IdleTimeChangesRatesButNotCounts) {
  const auto Depends = [](const char *Name) {
    return metrics::dependsOnElapsedTime(metrics::wantedFor(Name, false));
  };
  for (const char *Name : {"duration", "dram_utilization", "gld_throughput",
                           "lts__cycles_active.avg"})
    EXPECT_TRUE(Depends(Name)) << Name;
  for (const char *Name :
       {"ipc", "achieved_occupancy", "dram_read_bytes", "l2_hit_rate"})
    EXPECT_FALSE(Depends(Name)) << Name;
}

TEST(Cuda, ACuptiThatNeedsTheDriverIsNotCalledWithoutIt) {
  const auto EverySymbolAborts = [](const char *) {
    return reinterpret_cast<void *>(&std::abort);
  };
  for (const int Driver : {0, 12090})
    EXPECT_NE(fitOfLibrary(EverySymbolAborts, Driver).WhyNoTimes, "");
}

} // namespace
} // namespace gpuinstr
