#include "analysis/Limiter.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

using Kind = Bound::Kind;

struct Part {
  const char *Counter;
  double Load::*Of;
  Kind Is;
  const char *Resource;
  /// Without it, only a part that is near its peak can be called the limit.
  bool IsNeeded = false;
};

// clang-format off
constexpr Part Parts[] = {
    {"dram_utilization", &Load::Dram, Kind::Dram, "device memory's bandwidth", true},
    {"l2_utilization", &Load::L2, Kind::L2, "the L2 cache's bandwidth", true},
    {"l2_request_utilization", &Load::L2, Kind::L2, "the L2 cache's rate of requests"},
    {"l2_data_utilization", &Load::L2, Kind::L2, "the L2 cache's bandwidth"},
    {"l2_input_utilization", &Load::L2, Kind::L2, "the bandwidth into the L2 cache"},
    {"l2_output_utilization", &Load::L2, Kind::L2, "the bandwidth out of the L2 cache"},
    {"l2_link_utilization", &Load::L2, Kind::L2, "the bandwidth between the L2 cache's partitions"},
    {"l1_miss_utilization", &Load::L2, Kind::L1, "the rate at which L1 sends requests to L2"},
    {"l1_fill_utilization", &Load::L2, Kind::L1, "the rate at which L1 is filled"},
    {"l1_utilization", &Load::L1, Kind::L1, "the bandwidth of L1 and shared memory", true},
    {"ldst_fu_utilization", &Load::LoadsAndStores, Kind::L1, "the rate of loads and stores in L1 and shared memory"},
    {"issue_slot_utilization", &Load::Compute, Kind::Compute, "the rate of instructions", true},
    {"single_precision_fu_utilization", &Load::Compute, Kind::Compute, "the single-precision rate", true},
    {"double_precision_fu_utilization", &Load::Compute, Kind::Compute, "the double-precision rate", true},
    {"tensor_precision_fu_utilization", &Load::Compute, Kind::Compute, "the tensor cores' rate", true},
    {"alu_fu_utilization", &Load::Compute, Kind::Compute, "the rate of integer and logic operations"},
    {"multiply_fu_utilization", &Load::Compute, Kind::Compute, "the rate of multiplications"},
    {"special_fu_utilization", &Load::Compute, Kind::Compute, "the rate of special functions and conversions"},
    {"address_fu_utilization", &Load::Compute, Kind::Compute, "the rate of the unit for constants, jumps and barriers"}};
// clang-format on

double shareOf(const Counters &Counted, const char *Name) {
  return Counted.mean(Name).value_or(0) / 100;
}

/// Atomics on a few addresses keep one of L2's units busy while the others
/// idle. In shared memory they show as rounds that no load or store explains.
bool isHeldByAtomics(const Counters &Counted, const Bound &Busiest) {
  const auto Of = [&](const char *Name) {
    return Counted.mean(Name).value_or(0);
  };
  const double Unit = shareOf(Counted, "l2_atomic_utilization");
  if (Of("global_atomics") > 0 && Unit >= BusyShare / 2 &&
      Unit > 2 * Busiest.Share)
    return true;
  const double Plain = Of("shared_loads") + Of("shared_stores");
  return Busiest.Is == Kind::L1 && Of("shared_atomics") > 0 &&
         Of("shared_atomics") >= Plain / 2 &&
         Of("shared_rounds") > 4 * (Of("shared_atomics") + Plain);
}

/// For a kernel that keeps no part of the device busy.
void explainWaiting(const CounterSet &Counted, Bound &Found) {
  // A kernel needs about this long to reach every multiprocessor and to end.
  constexpr double StartAndEndNs = 2500;
  static constexpr std::pair<const char *, const char *> Waits[] = {
      {"stall_memory_dependency", "waiting for global memory"},
      {"stall_global_queue", "queueing for global memory"},
      {"stall_shared_queue", "queueing for shared memory or special functions"},
      {"stall_barrier", "waiting at barriers"}};
  const auto *Worst = llvm::max_element(Waits, [&](auto &A, auto &B) {
    return shareOf(Counted, A.first) < shareOf(Counted, B.first);
  });
  const double Ns = Counted.mean("duration").value_or(0);
  const double Working = Counted.mean("sm_efficiency").value_or(100) / 100;
  // A tail keeps one multiprocessor at work to the end. If all are idle alike,
  // a replay has met a warmer cache than the pass that gave the duration.
  const double Longest =
      Counted.mean("busiest_sm_efficiency").value_or(100) / 100;
  Found.Is = Kind::Latency;
  if (Ns > 0 && Ns < 2 * StartAndEndNs) {
    Found.Is = Kind::LaunchOverhead;
  } else if (Working < BusyShare && Ns * (1 - Working) < 2 * StartAndEndNs) {
    Found.Is = Kind::LaunchOverhead;
    Found.CauseShare = Working;
  } else if (Working < BusyShare * Longest) {
    Found.Is = Kind::TailWave;
    Found.CauseShare = Working;
  } else if (const double Share = shareOf(Counted, Worst->first);
             Share >= 0.25) {
    std::tie(Found.CauseShare, Found.Reason) = std::pair(Share, Worst->second);
    if (Worst == std::end(Waits) - 1)
      Found.Is = Kind::Barriers;
  }
}

} // namespace

const char *Bound::name() const {
  static constexpr std::array Names = {
      "dram",     "l2",      "l1",        "compute",        "latency",
      "barriers", "atomics", "tail-wave", "launch-overhead"};
  return Names[static_cast<size_t>(Is)];
}

std::optional<Bound> boundOf(const CounterSet &Counted) {
  Bound Found{Kind::Latency, nullptr, -1};
  bool IsWhole = !Counted.LacksPasses;
  for (const Part &Next : Parts) {
    const double Share = shareOf(Counted, Next.Counter);
    IsWhole &= !Next.IsNeeded || Counted.mean(Next.Counter);
    Found.Loads.*Next.Of = std::max(Found.Loads.*Next.Of, Share);
    if (Share > Found.Share)
      std::tie(Found.Is, Found.Resource, Found.Share, Found.Counter) =
          std::tuple(Next.Is, Next.Resource, Share, Next.Counter);
  }
  // A part that was not counted could be no more than a little busier.
  if (Counted.IsMixed || Counted.IsFromProbes ||
      (!IsWhole && Found.Share < NearPeakShare))
    return std::nullopt;
  if (isHeldByAtomics(Counted, Found)) {
    Found.Is = Kind::Atomics;
  } else if (Found.Share < BusyShare) {
    // The set roofline alone leaves out parts that are often the busy ones.
    if (!Counted.mean("l2_input_utilization"))
      return std::nullopt;
    explainWaiting(Counted, Found);
  }
  return Found;
}

} // namespace gpuinstr
