#include "output/Text.h"
#include "profile/Figures.h"
#include "profile/Profile.h"
#include "profile/RecordTotals.h"
#include "recording/Unfinished.h"
#include "symbols/Names.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

std::optional<double> medianOf(std::initializer_list<uint64_t> Times) {
  Row Whole;
  for (const uint64_t Ns : Times) {
    Totals One;
    One.DeviceNs = One.DeviceMinNs = One.DeviceMaxNs = Ns;
    One.DeviceHistogram[llvm::Log2_64(Ns)] = 1;
    Whole.Sum.add(One);
  }
  return figure(FigureId::DeviceMedianNs).numberOf(Whole);
}

TEST(Figures, TheMedianIsNotMovedByAnOutlier) {
  EXPECT_EQ(medianOf({}), std::nullopt);
  EXPECT_EQ(medianOf({700}), 700);
  EXPECT_EQ(medianOf({600, 700, 800}), 700);
  EXPECT_EQ(medianOf({3, 700, 9'000'000}), 768);
  EXPECT_EQ(medianOf({1000, 1000, 1000, 9'000'000}), 1016);
  EXPECT_EQ(medianOf({100, 9000}), 4550);
  EXPECT_EQ(medianOf({520, 520, 520, 520, 1020}), 720);
}

TEST(Text, FiguresHaveThreeDigits) {
  EXPECT_EQ(durationText(999), "999 ns");
  EXPECT_EQ(durationText(612990), "613 us");
  EXPECT_EQ(durationText(999600), "1.00 ms");
  EXPECT_EQ(durationText(7200'000'000'000), "7200 s");
  EXPECT_EQ(durationText(std::nullopt), "-");
  EXPECT_EQ(bytesText(33554432), "33.6 MB");
  EXPECT_EQ(countText(1234567), "1,234,567");
  EXPECT_EQ(extentText(Extent{4, 1, 2}), "4x1x2");
}

TEST(Text, NothingUnprintableGetsThrough) {
  EXPECT_EQ(printable("é\x1b\xc2\x9b\xe2"), "é\\x1b\\xc2\\x9b\\xe2");
}

/// One operation's calls and work, as a recording would hold them.
class Joining : public testing::Test {
protected:
  void calls(const record::CallTotals &Totals) {
    Source.Strings[1] = "HtoD";
    Source.Strings[2] = "DtoH";
    record::Operation &Copy = Source.Operations[1];
    Copy.Kind = GPUINSTR_KIND_COPY;
    Copy.ExpectsWork = Copy.KnowsBytes = true;
    Source.CallTotals = {Totals};
  }

  record::WorkTotals &work(uint32_t Name, uint64_t Timed, uint64_t Bytes) {
    record::WorkTotals &New = Source.WorkTotals[Source.WorkTotals.size() + 1];
    New.Operation = 1;
    New.Name = Name;
    New.Kind = GPUINSTR_KIND_COPY;
    New.Timed = Timed;
    New.Bytes = Bytes;
    New.OnDevice = {10, 1, 5};
    return New;
  }

  Totals named(const std::string &Name) const {
    const auto Run = buildProfile({}, {Source});
    Totals Sum;
    for (const Row &Next : Run->Rows)
      if (Next.Of.Name == Name)
        Sum.add(Next.Sum);
    return Sum;
  }

  Recording Source;
};

TEST_F(Joining, WorkNamesItsCalls) {
  calls({1, 3, 0, 0, 0, 300, 0, record::Times{90, 20, 40}, 3});
  work(1, 3, 300);
  EXPECT_EQ(named("HtoD").Calls, 3U);
  EXPECT_EQ(named("HtoD").HostNs, 90U);
  EXPECT_FALSE(named("HtoD").HostIsEstimate);
  EXPECT_EQ(named("").Calls, 0U);
}

TEST_F(Joining, WhatNoWorkNamesIsStillCounted) {
  calls({1, 5, 1, 0, 0, 350, 2, record::Times{100, 10, 30}, 5});
  work(1, 2, 200);
  work(2, 1, 50);
  EXPECT_EQ(named("HtoD").HostNs, 40U);
  EXPECT_TRUE(named("HtoD").HostIsEstimate);
  EXPECT_EQ(named("DtoH").Bytes, 50U);
  const Totals Rest = named("");
  EXPECT_EQ(std::tie(Rest.Calls, Rest.Failed, Rest.Untimed),
            std::tuple(2U, 1U, 1U));
  EXPECT_EQ(Rest.Bytes, 100U);
  EXPECT_FALSE(Rest.DeviceNs);
}

TEST_F(Joining, ReplaysAreCallsAndTheCaptureIsNot) {
  calls({1, 1, 0, 1, 0, 0, 0, record::Times{7, 7, 7}, 1});
  work(2, 4, 16).CountsAsCall = true;
  const Totals Sum = named("DtoH");
  EXPECT_EQ(std::tie(Sum.Calls, Sum.Timed, Sum.Captured, Sum.Untimed),
            std::tuple(4U, 4U, 1U, 0U));
  EXPECT_EQ(Sum.Bytes, 16U);
}

TEST_F(Joining, SamplesAreScaledToTheCallsThatRan) {
  Source.Header.Mode = format::Mode::Light;
  calls({1, 110, 10, 0, 0, 0, 2, record::Times{100, 1, 3}, 50});
  Source.Operations[1].SamplesHostTime = true;
  work(0, 2, 0);
  Source.WorkTotals[1].OnDevice = {16, 8, 8};
  Source.WorkTotals[1].Weight = 50;
  Source.WorkTotals[1].WeightedNs = 400;
  const Totals Sum = named("");
  EXPECT_EQ(std::tie(Sum.Calls, Sum.Timed, Sum.Inferred, Sum.Untimed),
            std::tuple(110U, 2U, 98U, 0U));
  EXPECT_EQ(Sum.DeviceNs, 800U);
  EXPECT_EQ(Sum.HostNs, 220U);
  EXPECT_TRUE(Sum.DeviceIsEstimate && Sum.HostIsEstimate);
}

TEST_F(Joining, WaitsAndDeviceTimesEachClearLaunches) {
  // Launch N of 20 was made at time N, with ticket N.
  calls({1, 20, 0, 0, 0, 0, 0, record::Times{0, 0, 0}, 20});
  record::Pending &Run =
      Source.Pending.emplace_back(record::Pending{1, 1, 1, 20, 0, {}});
  for (uint64_t Launch = 19; Launch > 12; --Launch)
    Run.Newest.push_back({Launch, Launch});
  const auto Left = [&] {
    const UnfinishedLaunches Found = findUnfinished(Source).get(1);
    return std::to_string(Found.Count) +
           (Found.Count ? " from " + std::to_string(Found.OldestNs) : "");
  };
  EXPECT_EQ(Left(), "20 from 0");
  Source.Streams[1].FinishedTicket = 15;
  EXPECT_EQ(Left(), "5 from 15");
  work(0, 18, 0);
  EXPECT_EQ(Left(), "2 from 18");
  Source.Header.EndNs = 1;
  EXPECT_EQ(Left(), "0");
  Source.Header.DeviceError = 700;
  EXPECT_EQ(Left(), "2 from 18");
  Source.FinishedTickets[1] = 20;
  EXPECT_EQ(Left(), "0");
}

} // namespace
} // namespace gpuinstr
