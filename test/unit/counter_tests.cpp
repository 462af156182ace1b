#include "contract/Metrics.h"
#include "contract/Settings.h"
#include "contract/SiteText.h"
#include "counting/KernelChoice.h"
#include "cuda/counters/Gate.h"

#include <atomic>
#include <gtest/gtest.h>
#include <thread>
#include <utility>

namespace gpuinstr::cuda {
namespace {

using namespace std::chrono_literals;

TEST(Metrics, OpensSetsAndKeepsEachNameOnce) {
  const std::vector<metrics::Wanted> List =
      metrics::expand(" ipc, occupancy:sm_efficiency,,ipc:stalls ");
  std::string Names;
  for (const metrics::Wanted &Next : List)
    Names += Next.Name + (Next.IsOptional ? "? " : " ");
  EXPECT_EQ(Names, "ipc achieved_occupancy? sm_efficiency "
                   "eligible_warps_per_cycle? stalls ");
  EXPECT_EQ(List[1].Terms.at(0).Factor, 0.01);
  EXPECT_TRUE(List.back().Terms.empty());
}

TEST(Metrics, EverySetHoldsOnlyOurOwnNames) {
  for (const metrics::Set &Group : metrics::Sets)
    for (const metrics::Wanted &Next : metrics::expand(Group.Name))
      EXPECT_TRUE(Next.Terms.empty() ||
                  metrics::find(metrics::ShortNames, Next.Name))
          << Next.Name;
}

TEST(Metrics, ComeFromTausListWhereOursIsUnset) {
  std::array<const char *, 4> Variables = {
      "TAU_METRICS=TIME:CUDA.Tesla_K20.domain_d.inst_executed:PAPI_FP_OPS,CUDA."
      "H100.dram__bytes_read.sum:ipc:CUDA.",
      "TAU_CUPTI_API=driver"};
  EXPECT_EQ(readSettings(Variables.data()).Metrics,
            "inst_executed,dram__bytes_read.sum,ipc");
  EXPECT_TRUE(readSettings(Variables.data()).Apis.Driver);
  Variables[2] = std::exchange(Variables[0], "GPUINSTR_METRICS=memory");
  EXPECT_EQ(readSettings(Variables.data()).Metrics, "memory");
}

TEST(KernelChoice, TakesNamesAndLines) {
  const std::string Site =
      site::make(1, site::field(site::Tag::Line, "50") +
                        site::field(site::Tag::File, "src/a.cu") +
                        site::field(site::Tag::Directory, "/home/app"));
  const auto Takes = [&](const char *List) {
    // void space::scale<int, 2>(int*)
    return KernelChoice(List).includes("_ZN5space5scaleIiLi2EEEvPT_", Site);
  };
  for (const char *List :
       {"", "scale", "x, space::scale", "scale<int, 2>", "a.cu:50",
        "app/src/a.cu:50", "/home/app/src/a.cu:50"})
    EXPECT_TRUE(Takes(List)) << List;
  for (const char *List : {"other", "scale<int, 3>", "a.cu:5", "a.cu:500",
                           ".cu:50", "lib/a.cu:50"})
    EXPECT_FALSE(Takes(List)) << List;
}

TEST(Gate, KeepsOthersOutWhileClosed) {
  Gate Tested(60s);
  std::atomic<int> Inside{0};
  std::atomic<int> Clashes{0};
  std::vector<std::thread> Threads(4);
  for (std::thread &Next : Threads)
    Next = std::thread([&] {
      for (int I = 0; I < 2000; ++I) {
        const bool Closes = I % 10 == 0 && Tested.close();
        if (!Closes)
          Tested.enter();
        Clashes += ++Inside > 1 && Closes;
        --Inside;
        Closes ? Tested.open() : Tested.leave();
      }
    });
  for (std::thread &Next : Threads)
    Next.join();
  EXPECT_EQ(Clashes, 0);
}

TEST(Gate, NeverWaitsForEver) {
  Gate Tested(1ms);
  Tested.enter();
  EXPECT_FALSE(Tested.close());
  Tested.leave();
  ASSERT_TRUE(Tested.close());
  EXPECT_TRUE(Tested.hasHeld());
  EXPECT_TRUE(Tested.enter());
  EXPECT_FALSE(Tested.hasHeld());
}

} // namespace
} // namespace gpuinstr::cuda
