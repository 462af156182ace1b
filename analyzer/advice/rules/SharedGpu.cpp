#include "advice/Adviser.h"
#include "model/Job.h"

namespace gpuinstr {
namespace {

struct Users {
  std::map<int64_t, uint64_t> DeviceNs;
  /// The line that chose the device, or else the first that used it.
  const Subject *Chooser = nullptr;
};

} // namespace

void findSharedGpus(Adviser &Given) {
  // Separate jobs took their turns.
  std::map<std::pair<std::string, const Device *>, Users> ByDevice;
  for (const auto &[Of, Sum] : Given.run().Rows) {
    if (!Of.Rank || !Of.OnDevice ||
        !(Of.OnDevice->Limits.Flags & format::IsGpu))
      continue;
    Users &Own = ByDevice[{Of.In->RunId, Of.OnDevice}];
    if (Sum.Device.Sum)
      Own.DeviceNs[*Of.Rank] += *Sum.Device.Sum;
    if (!Own.Chooser || Of.Api == "cudaSetDevice")
      Own.Chooser = &Of;
  }
  const Users *Worst = nullptr;
  uint64_t WorstNs = 0;
  size_t Shared = 0;
  for (const auto &[Key, Own] : ByDevice) {
    if (Own.DeviceNs.size() < 2)
      continue;
    ++Shared;
    uint64_t OthersNs = 0;
    for (const auto &[Rank, Ns] : Own.DeviceNs)
      OthersNs += Ns;
    OthersNs -= llvm::max_element(Own.DeviceNs, llvm::less_second())->second;
    if (OthersNs > WorstNs)
      std::tie(Worst, WorstNs) = std::pair(&Own, OthersNs);
  }
  constexpr uint64_t LeastNs = 1'000'000;
  if (!Worst || WorstNs < LeastNs)
    return;
  const auto Ranks = llvm::to_vector(llvm::make_first_range(Worst->DeviceNs));
  const Device &On = *Worst->Chooser->OnDevice;
  Given.say(
      {*Worst->Chooser,
       ranksText(std::vector<int64_t>(Ranks.begin(), Ranks.end())) +
           " share one GPU",
       "They take turns on the " + On.Name + " of " + On.Host +
           ", where the busiest waits for up to " + durationText(WorstNs) +
           " of the others' work." +
           (Shared > 1
                ? " " + countOf(Shared - 1, "other GPU is", "other GPUs are") +
                      " shared too."
                : ""),
       "Choose each rank's device by its number on its host, or start as many "
       "ranks as there are "
       "GPUs. If they have to share, NVIDIA's MPS lets their kernels overlap.",
       WorstNs, std::nullopt, nullptr, nullptr, true});
}

} // namespace gpuinstr
