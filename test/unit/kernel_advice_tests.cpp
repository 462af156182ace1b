#include "made_run.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

using Values = std::map<std::string, double>;

/// The rules that fire on ten launches of 1 ms, on a device with 100
/// multiprocessors. The kernel keeps nothing busy, except as given.
std::string adviceOn(uint64_t Blocks, Values Given) {
  MadeRun Made;
  MadeProcess &Own = Made.addProcess();
  Recording &Source = Own.Source;
  Source.Header.Mode = format::Mode::Profile;
  Source.Shapes[1].Grid = {Blocks, 1, 1};
  Source.Shapes[1].Block = {256, 1, 1};
  Source.Devices[Own.device("a")].BusyNs = 10'000'000;
  const uint32_t Kernel = Own.text("k");
  const uint32_t Launch =
      Own.operation(1, "<<<>>>", GPUINSTR_KIND_KERNEL, {}, 10);
  Source.Operations[Launch].Name = Kernel;
  Source.WorkTotals[Own.work(Launch, 1'000'000)].Shape = 1;
  Source.WorkTotals[1].Durations[19] = 10;
  Source.CountedWork[1].Shape = 1;
  for (const char *Part :
       {"dram", "l2", "l2_input", "l1", "issue_slot", "single_precision_fu",
        "double_precision_fu", "tensor_precision_fu"})
    Given.try_emplace(Part + std::string("_utilization"), 1);
  Given.try_emplace("duration", 1e6);
  uint32_t Id = 0;
  for (const auto &[Name, Value] : Given)
    Source.Counters[++Id] = {Launch, Kernel, Own.text(Name), 0,     0,
                             1,      Value,  Value,          Value, 1};
  return Made.rulesFound();
}

TEST(KernelAdvice, AThreadForEachRowIsOneFinding) {
  Values Counted = {{"sm_efficiency", 8},
                    {"l1_utilization", 7},
                    {"global_loads", 1e5},
                    {"global_load_bytes", 128e5},
                    {"global_load_sectors", 4e5}};
  EXPECT_EQ(adviceOn(8, Counted), "small-grid");
  Counted["global_load_sectors"] = 32e5;
  EXPECT_EQ(adviceOn(8, Counted), "uncoalesced");
}

TEST(KernelAdvice, RepeatedLoadsExplainWaitsForMemory) {
  Values Counted = {
      {"issue_slot_utilization", 45},  {"l1_utilization", 45},
      {"stall_memory_dependency", 60}, {"global_loads", 1e6},
      {"global_load_bytes", 128e6},    {"global_load_sectors", 4e6},
      {"l1_fill_sectors", 4e6}};
  EXPECT_EQ(adviceOn(10'000, Counted), "below-peak");
  Counted["l1_fill_sectors"] = 2e5;
  EXPECT_EQ(adviceOn(10'000, Counted), "repeated-loads");
}

} // namespace
} // namespace gpuinstr
