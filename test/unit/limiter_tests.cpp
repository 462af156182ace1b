#include "analysis/Limiter.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

using Values = std::map<std::string, double>;

/// The counters of a long kernel that keeps nothing busy, except as given.
CounterSet counted(Values Given) {
  for (const char *Part :
       {"dram", "l2", "l2_input", "l1", "issue_slot", "single_precision_fu",
        "double_precision_fu", "tensor_precision_fu"})
    Given.try_emplace(Part + std::string("_utilization"), 5);
  Given.try_emplace("duration", 1e6);
  CounterSet Set;
  for (const auto &[Name, Value] : Given)
    Set.Whole[Name] = {"", 1, Value, Value, Value};
  return Set;
}

std::string nameOf(const CounterSet &Set) {
  const std::optional<Bound> Limit = boundOf(Set);
  return Limit ? Limit->name() : "unknown";
}

TEST(Limiter, IsTheBusiestPartIfThatIsBusy) {
  EXPECT_EQ(nameOf(counted({{"dram_utilization", 91}, {"l2_utilization", 70}})),
            "dram");
  EXPECT_EQ(nameOf(counted({{"l2_request_utilization", 65}})), "l2");
  EXPECT_EQ(nameOf(counted({{"l1_utilization", 97}, {"stall_barrier", 60}})),
            "l1");
  EXPECT_EQ(nameOf(counted({{"tensor_precision_fu_utilization", 75}})),
            "compute");
}

TEST(Limiter, IsOtherwiseWhatTheKernelWaitsFor) {
  EXPECT_EQ(nameOf(counted({{"l1_utilization", 29}})), "latency");
  EXPECT_EQ(
      nameOf(counted({{"stall_barrier", 70}, {"stall_memory_dependency", 10}})),
      "barriers");
  EXPECT_EQ(
      nameOf(counted({{"global_atomics", 1e6}, {"l2_atomic_utilization", 50}})),
      "atomics");
  EXPECT_EQ(nameOf(counted({{"sm_efficiency", 30}})), "tail-wave");
  EXPECT_EQ(nameOf(counted({{"duration", 3000}})), "launch-overhead");
}

TEST(Limiter, IsATailOnlyIfSomeMultiprocessorsWorkLongerThanOthers) {
  EXPECT_EQ(
      nameOf(counted({{"sm_efficiency", 54}, {"busiest_sm_efficiency", 97}})),
      "tail-wave");
  EXPECT_EQ(
      nameOf(counted({{"sm_efficiency", 54}, {"busiest_sm_efficiency", 57}})),
      "latency");
}

TEST(Limiter, GoesByTheCallPathThatHoldsTheTime) {
  CounterSet Check = counted({{"dram_utilization", 14}});
  CounterSet Loop = counted({{"dram_utilization", 65}});
  Check.HeldNs = 10;
  Loop.HeldNs = 200;
  Loop.Source.second = 1;
  const auto First = std::make_shared<CounterSet>(Check);
  const auto Second = std::make_shared<CounterSet>(Loop);
  EXPECT_EQ(nameOf(joinAlike({First, Second}).front()), "dram");
  EXPECT_EQ(nameOf(joinAlike({Second, First}).front()), "dram");
}

TEST(Limiter, IsUnknownIfPassesAreMissingOrMixed) {
  CounterSet Set = counted({{"dram_utilization", 65}});
  Set.LacksPasses = true;
  EXPECT_EQ(nameOf(Set), "unknown");
  Set = counted({{"dram_utilization", 95}});
  Set.LacksPasses = true;
  EXPECT_EQ(nameOf(Set), "dram");
  Set.IsMixed = true;
  EXPECT_EQ(nameOf(Set), "unknown");
  Set = counted({});
  Set.Whole.erase("l2_input_utilization");
  EXPECT_EQ(nameOf(Set), "unknown");
}

} // namespace
} // namespace gpuinstr
