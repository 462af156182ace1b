#include "analysis/advice/Adviser.h"

namespace gpuinstr {
namespace {

struct Users {
  /// Each rank's time on the device.
  std::map<int64_t, uint64_t> DeviceNs;
  /// The call that selected the device, or else the first call that used the
  /// device.
  const Subject *Chooser = nullptr;
};

} // namespace

void findSharedGpus(Adviser &Advice) {
  constexpr uint64_t LeastNs = 1'000'000;
  // The key includes the run id, because separate jobs that use a device one
  // after another do not share it.
  std::map<std::pair<std::string, const Device *>, Users> ByDevice;
  for (const auto &[Of, Sum] : Advice.run().Rows) {
    if (!Of.Rank || !Of.OnDevice || !Of.OnDevice->Limits.IsGpu)
      continue;
    Users &Own = ByDevice[{Of.In->RunId, Of.OnDevice}];
    if (Sum.DeviceNs)
      Own.DeviceNs[*Of.Rank] += *Sum.DeviceNs;
    if (!Own.Chooser || Of.Means.has(Trait::SelectsDevice))
      Own.Chooser = &Of;
  }
  const Users *Worst = nullptr;
  uint64_t WorstNs = 0;
  uint64_t SharedGpus = 0;
  for (const auto &[Key, Own] : ByDevice) {
    if (Own.DeviceNs.size() < 2)
      continue;
    ++SharedGpus;
    uint64_t OthersNs = 0;
    for (const auto &[Rank, Ns] : Own.DeviceNs)
      OthersNs += Ns;
    OthersNs -= llvm::max_element(Own.DeviceNs, llvm::less_second())->second;
    if (OthersNs > WorstNs)
      std::tie(Worst, WorstNs) = std::pair(&Own, OthersNs);
  }
  if (!Worst || WorstNs < LeastNs)
    return;
  evidence::SharedGpu Facts{{}, SharedGpus - 1};
  llvm::append_range(Facts.Ranks, llvm::make_first_range(Worst->DeviceNs));
  Advice.add({*Worst->Chooser, Facts, WorstNs});
}

} // namespace gpuinstr
