#include "counting/Schedule.h"
#include "cuda/twins/Figures.h"

#include <gtest/gtest.h>

namespace gpuinstr::cuda {
namespace {

twins::Manifest twoLoads() {
  twins::Manifest Made;
  Made.Parameters = 2;
  Made.Counters = 3;
  Made.Texts = {"/a b/$_\xc3\xa9.cu", "global_load_sectors", "from_later"};
  Made.Places = {{0, 7, 0}, {0, 9, 1}};
  Made.Terms = {{1, 1, 1, 1}, {1, 2, 2, 4}, {2, 1, 1, 1}};
  return Made;
}

TEST(Twins, AManifestIsPartOfAName) {
  const std::string Text = twoLoads().write();
  EXPECT_TRUE(std::all_of(Text.begin(), Text.end(), [](unsigned char Next) {
    return std::isalnum(Next) || Next == '_' || Next == '$';
  }));
  const twins::Manifest Read =
      twins::Manifest::read(Text).value_or(twins::Manifest());
  EXPECT_EQ(Read.Texts, twoLoads().Texts);
  EXPECT_EQ(Read.write(), Text);
  for (size_t Length = 0; Length < Text.size(); ++Length)
    EXPECT_FALSE(twins::Manifest::read(Text.substr(0, Length))) << Length;
}

TEST(Twins, AManifestMayNotPointOutsideItsTable) {
  twins::Manifest Made = twoLoads();
  Made.Counters = 2;
  EXPECT_FALSE(twins::Manifest::read(Made.write()));
}

// Programs that are already built hold this text, and this name.
TEST(Twins, TheFirstFormOfManifestIsStillRead) {
  const twins::Manifest Read =
      twins::Manifest::read(
          "1_2_2_0_2_1_1__a$2ecu_global$5floads_0_7_0_1_1_1_4_")
          .value_or(twins::Manifest());
  EXPECT_EQ(Read.nameOfTwin("k"), "k__gpuinstr_twin_1454634688");
  const uint64_t Counts[] = {1, 5};
  EXPECT_EQ(figuresFrom(Read, Counts, 1).at({1, "global_loads"}).Value, 20);
}

TEST(Twins, CountsAreScaledToAllBlocksAndAddedUp) {
  const uint64_t Counts[] = {4, 10, 100};
  const ProbeFigures Found = figuresFrom(twoLoads(), Counts, 12);
  EXPECT_EQ(Found.at({1, "global_load_sectors"}).Value, 30);
  EXPECT_EQ(Found.at({2, "global_sectors"}).Value, 1200);
  EXPECT_EQ(Found.at({0, "global_sectors"}).Value, 1230);
  EXPECT_EQ(Found.at({0, "shared_wavefronts"}).Value, 0);
  EXPECT_FALSE(Found.count({0, "from_later"}));
}

std::vector<int> launchesTaken(Schedule &Due, uint64_t Blocks) {
  std::vector<int> Taken;
  for (int Launch = 1; Launch <= 100; ++Launch)
    if (Due.consider(1, Blocks, 32 * Blocks))
      Taken.push_back(Launch);
  return Taken;
}

TEST(Twins, AFewLaunchesOfEachShapeAreTaken) {
  Schedule Usual(0);
  for (uint64_t Blocks = 1; Blocks <= 8; ++Blocks)
    EXPECT_EQ(launchesTaken(Usual, Blocks), (std::vector{1, 4, 16}));
  EXPECT_FALSE(Usual.hasSkippedShapes());
  EXPECT_TRUE(launchesTaken(Usual, 9).empty());
  EXPECT_TRUE(Usual.hasSkippedShapes());
  EXPECT_FALSE(launchesTaken(Usual, 16).empty());
  Schedule InARow(2);
  EXPECT_EQ(launchesTaken(InARow, 1), (std::vector{1, 2}));
}

} // namespace
} // namespace gpuinstr::cuda
