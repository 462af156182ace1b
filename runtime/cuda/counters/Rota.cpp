#include "cuda/counters/Rota.h"

namespace gpuinstr::cuda {

std::unique_ptr<Rota> Rota::plan(const ProfilerApi &Api,
                                 const metrics::Catalog &Chip, unsigned Ordinal,
                                 const Settings &Options,
                                 std::string &Failure) {
  std::vector<metrics::Wanted> Asked = metrics::expand(Options.Metrics);
  std::vector<metrics::Wanted> OfKernels;
  for (metrics::Wanted &Next : Asked) {
    const auto IsSame = [&](const metrics::Wanted &W) {
      return W.Name == Next.Name;
    };
    const bool Exists = Chip.resolve(Next);
    if (!Exists && !Next.IsOptional) {
      Failure = "in GPUINSTR_METRICS, " + Chip.whyUnknown(Next.Name);
      return nullptr;
    }
    if (Exists && !Next.Terms.empty() &&
        std::none_of(OfKernels.begin(), OfKernels.end(), IsSame)) {
      OfKernels.push_back(Next);
    }
  }
  auto New = std::make_unique<Rota>();
  if (!OfKernels.empty())
    New->Groups = metrics::formGroups(Chip, OfKernels, Options.MetricsReplay);
  // Collectors come in the order of the list, for kernels that run only once.
  for (const metrics::Wanted &Next : Asked) {
    if (Next.Name == metrics::Stalls) {
      New->Stalls = makeStallCollector(Api);
      New->Turns.push_back({New->Stalls.get(), nullptr});
    } else if (Next.Name == metrics::Accesses) {
      New->Accesses = makeAccessCollector(Api, Chip.chip(), Ordinal);
      New->Turns.push_back({New->Accesses.get(), nullptr});
    } else if (!New->Ranges) {
      New->Ranges = makeRangeCollector(Api, New->Groups.size() == 1);
      for (const metrics::Group &Metrics : New->Groups)
        New->Turns.push_back({New->Ranges.get(), &Metrics});
    }
  }
  // CUPTI cannot place samples in code that was patched before it was sampled.
  const auto TurnOf = [&](const std::unique_ptr<Collector> &Which) {
    return std::find_if(New->Turns.begin(), New->Turns.end(),
                        [&](const Turn &T) { return T.By == Which.get(); });
  };
  if (New->Stalls && TurnOf(New->Accesses) < TurnOf(New->Stalls))
    std::rotate(TurnOf(New->Accesses), TurnOf(New->Stalls),
                TurnOf(New->Stalls) + 1);
  if (New->Turns.empty() || New->Groups.empty() != OfKernels.empty()) {
    Failure = "GPUINSTR_METRICS names nothing that " + Chip.chip() +
              " can count together; see 'gpuinstr counters'";
    return nullptr;
  }
  for (const Turn &Next : New->Turns)
    New->Launches +=
        Next.Metrics && !Options.MetricsReplay ? Next.Metrics->Setup.Passes : 1;
  constexpr size_t FewestLaunches = 3;
  New->Rounds = Options.MetricsSamples
                    ? Options.MetricsSamples
                    : (FewestLaunches + New->Launches - 1) / New->Launches;
  return New;
}

} // namespace gpuinstr::cuda
