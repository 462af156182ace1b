#include "made_run.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

using Values = std::map<std::string, double>;

Values idleHardware() {
  Values Idle = {{"duration", 1e6}};
  for (const char *Part :
       {"dram", "l2", "l2_input", "l1", "issue_slot", "single_precision_fu",
        "double_precision_fu", "tensor_precision_fu"})
    Idle[Part + std::string("_utilization")] = 1;
  return Idle;
}

/// The rules that fire on ten launches of 1 ms, on a device with 100
/// multiprocessors. The kernel keeps nothing busy, except as given.
std::string adviceOn(uint64_t Blocks, Values Given, bool IsFromProbes = false,
                     std::optional<bool> IsOpenCLGpu = {}) {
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
  Source.CountedWork[1].IsFromProbes = IsFromProbes;
  DeviceLimits &Limits = Source.Limits[1].second;
  Limits.ClockKHz = 1'000'000;
  Limits.Architecture = 90;
  Limits.MemoryBytesPerSecond = 1'000'000'000'000;
  if (IsOpenCLGpu) {
    Source.Operations[Launch].Means.Family = ApiFamily::OpenCL;
    Limits.IsGpu = *IsOpenCLGpu;
    Limits.Architecture = 0;
    Source.Peaks[1] = {1,
                       {std::exchange(Limits.MemoryBytesPerSecond, 0),
                        20'000'000'000'000, 1'000'000'000'000}};
    Given.merge(Values{{"sub_group_size", 64},
                       {"sub_group_operations", 1e6},
                       {"item_operations", 64e6}});
  }
  Given.merge(IsOpenCLGpu    ? Values()
              : IsFromProbes ? Values{{"warp_ptx_instructions", 1e6}}
                             : idleHardware());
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

// A launch has 1e8 cycles of a multiprocessor, and could move 1e9 bytes.
std::string adviceByProbes(const Values &Given) {
  return adviceOn(10'000, Given, true);
}

TEST(KernelAdvice, ProbesFindScatteredAccesses) {
  Values Counted = {{"global_loads", 2e6},
                    {"global_sectors", 8e6},
                    {"global_sectors_ideal", 8e6}};
  EXPECT_EQ(adviceByProbes(Counted), "");
  Counted["global_sectors"] = 64e6;
  EXPECT_EQ(adviceByProbes(Counted), "uncoalesced");
}

TEST(KernelAdvice, ProbesFindLanesThatMeetAtAnAtomic) {
  Values Counted = {{"global_atomics", 1e5},
                    {"atomic_lanes", 32e5},
                    {"atomic_addresses", 32e5}};
  EXPECT_EQ(adviceByProbes(Counted), "");
  Counted["atomic_addresses"] = 1e5;
  EXPECT_EQ(adviceByProbes(Counted), "contended-atomics");
}

TEST(KernelAdvice, ProbesBlameNoArithmeticThatMemoryHides) {
  for (auto [Rule, Counted] : std::map<std::string, Values>{
           {"integer-division", {{"integer_divisions", 15e6}}},
           {"double-precision",
            {{"flop_count_dp", 4e8}, {"double_conversions", 8e8}}}}) {
    EXPECT_EQ(adviceByProbes(Counted), Rule);
    Counted["global_load_bytes"] = 8e8;
    EXPECT_EQ(adviceByProbes(Counted), "") << Rule;
  }
}

TEST(KernelAdvice, ProbesFindRepeatedLoadsOnlyWhereL1IsBusy) {
  Values Counted = {
      {"shared_loads", 3e7},       {"shared_stores", 1e6},
      {"shared_load_bytes", 32e8}, {"shared_store_bytes", 1e8},
      {"shared_wavefronts", 3e7},  {"shared_wavefronts_ideal", 3e7}};
  EXPECT_EQ(adviceByProbes(Counted), "");
  Counted["shared_wavefronts"] = Counted["shared_wavefronts_ideal"] = 8e7;
  EXPECT_EQ(adviceByProbes(Counted), "repeated-loads");
}

TEST(KernelAdvice, OpenCLGetsAdviceThatFitsItsDevice) {
  for (const auto &[Rule, Counted] : std::map<std::string, Values>{
           {"uncoalesced",
            {{"global_loads", 2e6},
             {"global_sectors", 64e6},
             {"global_sectors_ideal", 8e6}}},
           {"bank-conflicts",
            {{"local_rounds", 64e6}, {"local_rounds_ideal", 2e6}}},
           // Half of 64 lanes would be all of a warp's.
           {"divergence",
            {{"sub_group_operations", 2e8},
             {"item_operations", 64e8},
             {"divergent_branches", 1e6}}},
           {"double-precision",
            {{"flop_count_dp", 4e8},
             {"double_instructions", 6e6},
             {"double_conversions", 8e8}}},
           {"contended-atomics",
            {{"global_atomics", 1e5},
             {"atomic_lanes", 64e5},
             {"atomic_addresses", 1e5}}}}) {
    EXPECT_EQ(adviceOn(10'000, Counted, true, true), Rule);
    EXPECT_EQ(adviceOn(10'000, Counted, true, false),
              Rule == "contended-atomics" ? Rule : "");
  }
}

} // namespace
} // namespace gpuinstr
